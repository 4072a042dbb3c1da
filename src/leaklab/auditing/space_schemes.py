"""The ways of splitting a study that has coordinates."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import complete, fcluster
from scipy.spatial import KDTree

from ..arrays import Floats, Integers, Mask
from ..plotting.placing import Placing
from ..splitters.coordinates import Sites
from ..splitters.distances import fold_distances, matched_folds, nearest_distances, presence_folds
from ..splitters.fold_numbers import fold_numbers
from ..splitters.presences import are_bunched, find_presences
from ..splitters.spatial import DistanceMatchedFolds
from ..wording import roughly
from .options import Options
from .schemes import BUNCH, FOLDS, Scheme, Units, from_folds, whole_groups
from .study import Study

BACKGROUND = "_background"
_MAP = "the places that you will predict"


def space_schemes(study: Study, options: Options, predict_at: pd.DataFrame | None) -> list[Scheme]:
    """One scheme; or two, if the rows could be either a survey or presences with a background."""
    assert study.coords is not None
    if predict_at is None:
        sites, places = Sites.from_frame(study.coords, options.lonlat), None
        if options.lonlat is None:
            sites.check_flat()
    else:
        matcher = DistanceMatchedFolds(predict_at, lonlat=options.lonlat)
        sites, mapped = matcher.sites_and_places(None, study.coords)
        places = mapped.points()
    if len(np.unique(sites.xy, axis=0)) < 2:
        raise ValueError("Every row has the same coordinates, so no place can be held out.")
    points, labels = sites.points(), np.array(study.classes or [], dtype=object)
    present = find_presences(points, labels[study.y.astype(int)]) if study.classes else None
    if options.background and present is None:
        raise ValueError("With background points, the response must have two classes.")

    schemes, notes = [], []
    if options.lonlat is None and (np.abs(sites.xy) <= 360).all():
        unit, other = ("degrees", "--no-lonlat") if sites.lonlat else ("a flat map", "--lonlat")
        notes.append(f"The coordinates were taken as {unit}. If that is wrong, give {other}.")
    if not options.background:
        seed = options.seed
        schemes.append(
            _blocks(study, sites, seed) if places is None else _matched(study, points, places, seed)
        )
    if present is not None and options.background is not False:
        absent = repr(labels[int(study.y[~present][0])])
        if options.background or are_bunched(points, present):
            # Background points are themselves a sample of the map.
            places = points[~present] if places is None else places
            found = _matched(study, points, places, options.seed, present)
            question = f"{_MAP}, if the rows of {absent} are background points"
            schemes.append(replace(found, question=question, suffix=BACKGROUND * bool(schemes)))
        else:
            notes.append(
                f"The rows of {absent} were taken as surveyed. If they are background points, "
                "give --background."
            )
        if len(schemes) == 2:
            question = f"{schemes[0].question}, if the rows of {absent} were surveyed"
            schemes[0] = replace(schemes[0], question=question, notes=[])
    if len(schemes) == 1 and places is not None:
        notes.insert(0, f"For {_MAP}, quote the space score.")
    schemes[0] = replace(schemes[0], notes=notes + schemes[0].notes)
    placing = Placing(len(points), np.arange(len(points)), position=sites.unwrapped())
    return [replace(scheme, placing=placing) for scheme in schemes]


def _columns(study: Study) -> list[str]:
    return [] if study.coords is None else list(study.coords.columns)


def _blocks(study: Study, sites: Sites, seed: int) -> Scheme:
    extent = np.ptp(sites.points(), axis=0).max()
    wanted = min(2 * FOLDS, len(np.unique(sites.xy, axis=0)))
    # From a quarter of the extent down, until there are two blocks for each fold.
    size = extent / 3.9
    while sites.blocks(size).max() + 1 < wanted and size > extent / 50:
        size /= 1.3
    shown = f"{roughly(size)} {'km' if sites.lonlat else 'map units'}"
    note = (
        "The random and the spatial score answer two questions, and a gap between them is not "
        "a finding: for a map of evenly scattered sites, random folds are right. Give the "
        "places to predict with --predict-at to learn which score to quote."
    )
    block = pd.factorize(sites.blocks(size))[0]
    count = block.max() + 1
    return Scheme(
        "space",
        _columns(study),
        f"a new region (blocks of {shown})",
        whole_groups(study, block, seed),
        f"{min(FOLDS, count)} folds that kept each of {count:,} square blocks of {shown} whole",
        (Units("blocks", block),),
        notes=[note],
    )


def _matched(
    study: Study, points: Floats, places: Floats, seed: int, present: Mask | None = None
) -> Scheme:
    sites = points if present is None else points[present]
    k = min(FOLDS, max(2, len(np.unique(sites, axis=0))))
    # Sorted, so that the sample drawn from them does not depend on their order in the file.
    places = places[np.lexsort(places.T)]

    def folds(rng: np.random.Generator) -> Integers:
        if present is None:
            return matched_folds(rng, points, places, k)
        return presence_folds(rng, points, present, places, k)

    splits = from_folds(folds, seed)
    first = fold_numbers(splits(0), len(points))[slice(None) if present is None else present]
    probes = np.arange(min(len(sites), 2000))
    reached = fold_distances(sites, first, probes)
    at_random = fold_distances(sites, np.arange(len(sites)) % k, probes)
    wanted = nearest_distances(sites, places[:: 1 + len(places) // 2000])
    notes, falls_short = [], bool(np.median(wanted) > 2 * np.median(reached))
    if falls_short:
        notes.append(
            "The space score may still flatter: those places are typically much further from a "
            "site than any fold can reach. Check that both use the same coordinate system."
        )
    bunches, units = None, Units("sites", np.unique(points, axis=0, return_inverse=True)[1].ravel())
    # Otherwise the matching chose random folds, and any gap is chance.
    if reached.mean() > 1.25 * at_random.mean():
        nearest = KDTree(points[: len(points) // BUNCH]).query(points)[1]
        bunches = pd.factorize(nearest)[0]
        units = Units("clusters of sites", _clusters(sites, points, float(np.median(reached))))
    method = (
        f"{k} folds chosen to put held-out {'sites' if present is None else 'presences'} about as "
        "far from training ones as the mapped places are (after Linnenbrink et al. 2024)"
    )
    method += ", with each background point in its nearest presence's fold" * (present is not None)
    method += " (the mapped places still lay much further away)" * falls_short
    distances = {"Random folds": at_random, "Spatial folds": reached, "Mapped places": wanted}
    return Scheme(
        "space",
        _columns(study),
        _MAP,
        splits,
        method,
        (units,),
        bunches,
        notes,
        distances=distances,
    )


def _clusters(sites: Floats, points: Floats, held_out_distance: float) -> Integers:
    """Each point's cluster of `sites`. A cluster is as wide as the folds keep sites apart."""
    sample = sites[:2000]
    cluster = fcluster(complete(sample), held_out_distance, "distance")
    numbers: Integers = pd.factorize(cluster[KDTree(sample).query(points)[1]])[0]
    return numbers
