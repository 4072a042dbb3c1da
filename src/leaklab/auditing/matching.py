"""Folds that are matched to the distances of a map."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import complete, fcluster
from scipy.spatial import KDTree

from ..arrays import Floats, Integers, Mask
from ..splitters.distances import fold_distances, matched_folds, nearest_distances
from ..splitters.fold_numbers import fold_numbers
from ..splitters.searches import TARGET_GROUP_FOLDS, search_folds
from .schemes import FOLDS, Scheme, Units, from_folds, neighbours
from .study import Study

MAP = "the places that you will predict"
_OUT_OF_REACH = (
    "The space score may still flatter, and no folds can give the true one: the places that you "
    "will predict are typically much further from a {0} than any fold can reach. Map only the "
    "area near your {0}s, and check that both use the same coordinate system."
)
# For each kind of search: the rows whose distances are matched, and what becomes of the others.
_METHODS = {
    None: ("site", ""),
    "even": ("background point", ", for records from an even search"),
    "uneven": (
        "presence",
        ", for records from an uneven search, with half of the background points in their "
        "nearest presence's fold and half dealt at random",
    ),
    "target-group": ("site", ", for records with a target group as background"),
}


def matched_scheme(
    study: Study,
    points: Floats,
    places: Floats,
    seed: int,
    search: str | None = None,
    present: Mask | None = None,
) -> Scheme:
    """`search` and `present` go together, for records with background points."""
    matched = np.ones(len(points), dtype=bool)
    if present is not None and search != "target-group":
        matched = present if search == "uneven" else ~present
    sites, (noun, others) = points[matched], _METHODS[search]
    most = TARGET_GROUP_FOLDS if search == "target-group" else FOLDS
    k = min(most, max(2, len(np.unique(sites, axis=0))))
    # Sorted, so that the sample drawn from them does not depend on their order in the file.
    places = places[np.lexsort(places.T)]

    def folds(rng: np.random.Generator) -> Integers:
        if search is None or present is None:
            return matched_folds(rng, points, places, k)
        return search_folds(rng, search, points, present, places, k)

    splits = from_folds(folds, seed)
    first = fold_numbers(splits(0), len(points))[matched]
    probes = np.arange(min(len(sites), 2000))
    reached = fold_distances(sites, first, probes)
    at_random = fold_distances(sites, np.arange(len(sites)) % k, probes)
    wanted = nearest_distances(sites, places[:: 1 + len(places) // 2000])
    falls_short = bool(np.median(wanted) > 2 * np.median(reached))
    bunches, units = None, Units("sites", np.unique(points, axis=0, return_inverse=True)[1].ravel())
    # Otherwise the matching chose random folds, and any gap is chance.
    if reached.mean() > 1.25 * at_random.mean():
        bunches = neighbours(points)
        units = Units("clusters of sites", _clusters(sites, points, float(np.median(reached))))
    method = (
        f"{k} folds chosen to put held-out {noun}s about as far from training ones as the mapped "
        f"places are (after Linnenbrink et al. 2024){others}"
    )
    method += " (the mapped places still lay much further away)" * falls_short
    distances = {"Random folds": at_random, "Spatial folds": reached, "Mapped places": wanted}
    return Scheme(
        "space",
        study.coord_names,
        MAP,
        splits,
        method,
        (units,),
        bunches,
        distances=distances,
        doubts=[_OUT_OF_REACH.format(noun)] * falls_short,
    )


def _clusters(sites: Floats, points: Floats, held_out_distance: float) -> Integers:
    """Each point's cluster of `sites`. A cluster is as wide as the folds keep sites apart."""
    sample = sites[:2000]
    cluster = fcluster(complete(sample), held_out_distance, "distance")
    numbers: Integers = pd.factorize(cluster[KDTree(sample).query(points)[1]])[0]
    return numbers
