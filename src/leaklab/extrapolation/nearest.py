"""Distances to the nearest training row: from new rows, and from rows that are held out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from ..arrays import Floats, Integers

# Only speed depends on these. A tree is slower than comparing every pair in many dimensions.
_MOST_FOR_A_TREE = 8
_FIRST_NEIGHBOURS = 12


def search_among(points: Floats) -> NearestNeighbors:
    algorithm = "brute" if points.shape[1] > _MOST_FOR_A_TREE else "kd_tree"
    return NearestNeighbors(n_neighbors=1, algorithm=algorithm).fit(points)


def nearest(search: NearestNeighbors, places: Floats) -> Floats:
    distances: Floats = search.kneighbors(places)[0][:, 0]
    return distances


def from_training(points: Floats, splits: Iterable[tuple[Integers, Integers]]) -> Floats:
    """A row that several folds hold out gets its mean."""
    total, tests = np.zeros(len(points)), np.zeros(len(points))
    for train, test in splits:
        total[test] += nearest(search_among(points[train]), points[test])
        tests[test] += 1
    if not tests.any():
        raise ValueError("cv holds no folds. If it is a generator, it may have been used up.")
    return total / np.where(tests > 0, tests, np.nan)


def from_other_groups(points: Floats, groups: Integers, copy_of: Integers) -> Floats:
    """As if each group were held out in turn, but without a search for each.

    `copy_of` numbers the distinct rows from 0.
    """
    first = np.unique(copy_of, return_index=True)[1]
    is_shared = np.bincount(copy_of, groups != groups[first][copy_of]) > 0
    # A point in several groups is there whichever is held out, like one in a group of its own.
    distances = _to_another(points[first], np.where(is_shared, -1 - first, groups[first]))
    return np.where(is_shared, 0, distances)[copy_of]


def _to_another(points: Floats, groups: Integers) -> Floats:
    near, which = search_among(points).kneighbors(points, min(_FIRST_NEIGHBOURS, len(points)))
    distances: Floats = np.where(groups[which] != groups[:, None], near, np.inf).min(axis=1)
    is_open = np.isinf(distances)
    # Number the groups of the rows that found only their own. Any other group's number differs in
    # some bit, so a search across each bit meets them all.
    numbers = pd.Index(np.unique(groups[is_open])).get_indexer(pd.Index(groups)) + 1
    for bit in range(int(numbers.max()).bit_length()):
        is_set = (numbers >> bit) % 2 == 1
        for side in (is_set, ~is_set):
            if (rows := is_open & side).any():
                across = nearest(search_among(points[~side]), points[rows])
                distances[rows] = np.minimum(distances[rows], across)
    return distances
