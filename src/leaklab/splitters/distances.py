"""Nearest distances, and folds that match them to a map's (kNNDM; Linnenbrink et al. 2024)."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.stats import ks_2samp, wasserstein_distance

from ..arrays import Floats, Integers
from .fold_numbers import check_fold_count, random_folds

# Ward's method needs memory for every pair of sites, so it sees at most this many.
_CLUSTERED = 2000
# Enough points to describe a distribution of distances.
_PROBES = 2000
_CANDIDATES = 20
# Up to this many pairs, one table of distances is quicker than a tree for each fold.
_PAIRS = 250_000


def _tree(points: Floats) -> KDTree:
    return KDTree(points, balanced_tree=False)


def nearest_distances(sites: Floats, places: Floats) -> Floats:
    """The straight-line distance from each of `places` to the nearest of `sites`."""
    distances: Floats = _tree(sites).query(places)[0]
    return distances


def nearest_site(sites: Floats, places: Floats) -> Integers:
    positions: Integers = _tree(sites).query(places)[1]
    return positions


def fold_distances(sites: ArrayLike, folds: ArrayLike, rows: Integers | None = None) -> Floats:
    """The distance from each site to the nearest site in another fold.

    Folds suit a map if these are like the distances from its cells to their nearest site, which
    `leaklab.nearest_distances(sites, cells)` gives.

    Args:
        sites: Projected coordinates, with a row for each site. Degrees are not converted.
        folds: Each site's fold.
        rows: The positions of the sites to measure from. By default, all.

    Examples:
        >>> from leaklab import fold_distances
        >>> print(fold_distances([[0, 0], [3, 4], [6, 8]], [1, 2, 2]))
        [ 5.  5. 10.]
    """
    sites, folds = np.asarray(sites, dtype=float), np.asarray(folds)
    rows = np.arange(len(sites)) if rows is None else rows
    distances = np.empty(len(rows))
    for fold in np.unique(folds[rows]):
        test = folds[rows] == fold
        distances[test] = nearest_distances(sites[folds != fold], sites[rows[test]])
    return distances


def matched_folds(rng: np.random.Generator, points: Floats, places: Floats, k: int) -> Integers:
    """Folds whose held-out points lie about as far from training as `places` do from all."""
    folds = matched_or_none(rng, points, places, k)
    return random_folds(rng, len(points), k) if folds is None else folds


def matched_or_none(
    rng: np.random.Generator, points: Floats, places: Floats, k: int
) -> Integers | None:
    """`matched_folds`; None if the points are not clustered, so that random folds match."""
    check_fold_count(k, len(points), "sites")
    sites, site, visits = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    site = site.reshape(-1)
    probes, tree = site[_some(rng, len(points), _PROBES)], _tree(sites)
    wanted = np.sort(tree.query(places[_some(rng, len(places), _PROBES)])[0])
    apart = np.where(visits[probes] > 1, 0, tree.query(sites[probes], 2)[0][:, 1])
    if ks_2samp(apart, wanted, alternative="greater", method="asymp").pvalue >= 0.05:
        return None
    check_fold_count(k, len(sites), "different locations")
    # A fold that holds most of the rows would leave little to train on.
    largest = max(0.5, 1.5 / k, visits.max() / len(points) + 1 / k) * len(points)
    layouts = [_merge(rng, clusters, visits, k) for clusters in _clusterings(rng, sites, k)]
    sizes = [np.bincount(folds, visits, minlength=k) for folds in layouts]
    allowed = [
        folds
        for folds, size in zip(layouts, sizes, strict=True)
        if size.min() > 0 and size.max() <= largest
    ]
    reach = _fold_distances_for(sites, probes)
    best = min(allowed or layouts[-1:], key=lambda one: wasserstein_distance(reach(one), wanted))
    folds: Integers = best[site]
    return folds


def _fold_distances_for(sites: Floats, rows: Integers) -> Callable[[Integers], Floats]:
    """`fold_distances`, for trying many sets of folds on the same sites."""
    if len(rows) * len(sites) > _PAIRS:
        return lambda folds: fold_distances(sites, folds, rows)
    apart = cdist(sites[rows], sites)
    return lambda folds: np.where(folds[rows, None] == folds, np.inf, apart).min(axis=1)


def _some(rng: np.random.Generator, rows: int, most: int) -> Integers:
    return np.arange(rows) if rows <= most else rng.choice(rows, most, replace=False)


def _clusterings(rng: np.random.Generator, sites: Floats, k: int) -> Iterator[Integers]:
    """From `k` large clusters to one for each site."""
    sample = sites[_some(rng, len(sites), _CLUSTERED)]
    linkage, nearest = ward(sample), _tree(sample).query(sites)[1]
    for count in np.unique(np.geomspace(k, len(sites), _CANDIDATES).round().astype(int))[:-1]:
        if count <= len(sample):
            yield fcluster(linkage, count, "maxclust")[nearest] - 1
        else:
            yield _tree(sites[_some(rng, len(sites), count)]).query(sites)[1]
    yield np.arange(len(sites))


def _merge(rng: np.random.Generator, clusters: Integers, visits: Integers, k: int) -> Integers:
    """Deal clusters to folds from the largest down, back and forth, to even out their sizes."""
    sizes = np.bincount(clusters, visits)
    rank = np.argsort(-sizes - rng.random(len(sizes))).argsort() % (2 * k)
    folds: Integers = np.minimum(rank, 2 * k - 1 - rank)[clusters]
    return folds
