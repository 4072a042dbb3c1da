"""Find rows that SMOTE made. Each lies on the line between two others of its class."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.neighbors import NearestNeighbors

from ..arrays import Floats, Integers, Mask
from .study import Study

# Neighbours to try. The wider search is only for a class in which the first has found some.
_NEAR, _WIDER = 40, 300
# The chance that any two neighbours line up with a row by accident. It sets the widest bend.
_BY_ACCIDENT = 1e-3
_WIDEST_BEND = 0.02
_SCREENED = 300
_FEWEST = 5
# One value of its own could be luck, or the one column that was not rounded.
_OWN_VALUES = 2
# SMOTE leaves the largest class alone. Another must have this many times its share of such rows.
_MARGIN = 10
_CELLS_AT_ONCE = 2_000_000


def synthetic_rows(study: Study) -> Mask:
    made = np.zeros(len(study.y), dtype=bool)
    if not study.classes or (numbers := _measurements(study)).shape[1] < 2:
        return made
    # A made-up row has values of its own. On a grid of rounded values, real rows line up too.
    is_new = sum(~numbers[name].duplicated(keep=False) for name in numbers) >= _OWN_VALUES
    classes = [np.flatnonzero(study.y == at) for at in range(len(study.classes))]
    classes = [rows for rows in classes if len(rows) > _FEWEST]

    def search(rows: Integers, most: int, neighbours: int) -> None:
        # SMOTE may have chosen its neighbours with the columns scaled, or as they are.
        for units in (numbers.std().to_numpy(), 1):
            asked = np.flatnonzero((np.asarray(is_new) & ~made)[rows[:most]])
            made[rows[asked]] = _lie_between(numbers.to_numpy()[rows], units, asked, neighbours)

    for rows in classes:
        search(rows, _SCREENED, _NEAR)
    screened = [made[rows[:_SCREENED]] for rows in classes]
    # One more in each, since a small class can have none by chance.
    usual = min(((found.sum() + 1) / len(found) for found in screened), default=0)
    for rows, found in zip(classes, screened, strict=True):
        if found.sum() < _FEWEST or found.mean() <= _MARGIN * usual:
            made[rows] = False
            continue
        for neighbours in (_NEAR, _WIDER):
            search(rows, len(rows), neighbours)
    return made


def _measurements(study: Study) -> pd.DataFrame:
    """Columns with fractions and no gaps, without any that was worked out from an earlier one."""
    numbers = study.columns.drop(columns=study.response).select_dtypes(float).dropna(axis="columns")
    distinct: dict[bytes, str] = {}
    for name in numbers.columns[(numbers % 1).any() & (numbers.std() > 0)]:
        rising, falling = (rankdata(sign * numbers[name]).tobytes() for sign in (1, -1))
        distinct.setdefault(min(rising, falling), name)
    return numbers[list(distinct.values())]


def _lie_between(points: Floats, units: Floats | float, asked: Integers, neighbours: int) -> Mask:
    """For each point `asked`: whether two of its neighbours lie in exactly opposite directions."""
    count, columns = min(neighbours, len(points)), points.shape[1]
    bend = min((2 * _BY_ACCIDENT / count**2) ** (1 / (columns - 1)), _WIDEST_BEND)
    points = points - points.mean(axis=0)
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(points / units)
    scaled, found = points / np.maximum(points.std(axis=0), 1e-300), [np.empty(0, dtype=bool)]
    at_once = 1 + _CELLS_AT_ONCE // (count * max(count, columns))
    for rows in (asked[start : start + at_once] for start in range(0, len(asked), at_once)):
        near = search.kneighbors(points[rows] / units, return_distance=False)
        steps = scaled[near] - scaled[rows, None]
        steps /= np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1e-300)
        found.append((steps @ steps.mT).min(axis=(1, 2)) < -np.cos(bend))
    return np.concatenate(found)
