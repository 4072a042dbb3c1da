"""Folds that are matched to the distances of a map."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import complete, fcluster
from scipy.spatial import KDTree

from ...arrays import Floats, Integers, Mask
from ...notes import Note
from ...scoring.intervals import Units
from ...splitters.distances import fold_distances, matched_folds, nearest_distances
from ...splitters.fold_numbers import fold_numbers
from ...splitters.searches import TARGET_GROUP_FOLDS, search_folds
from ...study.study import Study
from .scheme import FOLDS, Scheme, from_folds, nearby

MAP = Note("the_map")
# For each kind of search, the rows whose distances are matched.
_MATCHED = {None: "site", "even": "background point", "uneven": "presence", "target-group": "site"}
_SAMPLED = 2000
# Folds fall short of a map that is this many times as far from the sites as they reach.
_OUT_OF_REACH = 2
# Folds that reach less than this many times as far as random ones are random ones.
_FURTHER = 1.25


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
    sites, noun = points[matched], _MATCHED[search]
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
    probes = np.arange(min(len(sites), _SAMPLED))
    reached = fold_distances(sites, first, probes)
    at_random = fold_distances(sites, np.arange(len(sites)) % k, probes)
    wanted = nearest_distances(sites, places[:: 1 + len(places) // _SAMPLED])
    falls_short = bool(np.median(wanted) > _OUT_OF_REACH * np.median(reached))
    site = np.unique(points, axis=0, return_inverse=True)[1].ravel()
    neighbours, units = None, Units(Note("sites"), site)
    if reached.mean() > _FURTHER * at_random.mean():
        neighbours = nearby(points)
        units = Units(Note("clusters"), _clusters(sites, points, float(np.median(reached))))
    design = Note(f"{search.replace('-', '_')}_method") if search else None
    method = Note("matched_method", folds=k, noun=noun, design=design, falls_short=falls_short)
    distances = {"Random folds": at_random, "Spatial folds": reached, "Mapped places": wanted}
    return Scheme(
        "space",
        study.coord_names,
        MAP,
        splits,
        method,
        (units,),
        neighbours,
        distances=distances,
        doubts=[Note("out_of_reach", noun=noun)] * falls_short,
    )


def _clusters(sites: Floats, points: Floats, held_out_distance: float) -> Integers:
    """Each point's cluster of `sites`. A cluster is as wide as the folds keep sites apart."""
    sample = sites[:_SAMPLED]
    cluster = fcluster(complete(sample), held_out_distance, "distance")
    numbers: Integers = pd.factorize(cluster[KDTree(sample).query(points)[1]])[0]
    return numbers
