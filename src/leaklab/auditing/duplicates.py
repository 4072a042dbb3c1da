"""Find rows that are copies of each other, and not merely ties."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from .study import Study

# A response is coarse, like counts or classes, if two rows tie more often than this.
_COARSE = 0.02


def number_rows(codes: Integers) -> Integers:
    """Give identical rows of a table of codes the same number."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(codes), index=False)
    return pd.factorize(hashes)[0]


def code_columns(table: pd.DataFrame) -> Integers:
    """Each column's values numbered from 0, with missing as a value of its own."""
    codes = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in table.items()]
    return np.array(codes, dtype=np.intp).reshape(table.shape[::-1]).T


def chance_of_a_tie(codes: Integers) -> float:
    """The chance that two different rows have the same code."""
    return _pairs(codes) / max(1, len(codes) * (len(codes) - 1) // 2)


def _pairs(codes: Integers) -> int:
    counts = np.bincount(codes)
    return int((counts * (counts - 1) // 2).sum())


def find_copies(study: Study) -> Integers:
    """A number for each row, shared only by rows whose likeness is too close for chance."""
    rows, y = len(study.y), pd.factorize(study.y, sort=True)[0]
    predictors = code_columns(study.X)
    alike = number_rows(predictors)
    same = number_rows(np.column_stack([alike, y]))
    expected = np.exp(_log_expected([*predictors.T, y], same))
    rare, tied = expected < 0.5, _sharing(same) > 1
    if (rare & tied).sum() <= 2.5 * expected[rare].sum():
        return np.arange(rows)
    surprising, chance = rare & tied, chance_of_a_tie(y)
    # Common patterns, such as all zeros, tie in any table and say nothing either way.
    telling = (_log_expected(list(predictors.T), alike) < 0) | np.isin(alike, alike[surprising])
    if _tie_by_nature(alike[telling], y[telling], chance):
        return np.arange(rows)
    if chance > _COARSE:
        # Setting aside only the rows that agree would leave those that disagree to mislead.
        surprising, same = np.isin(alike, alike[surprising]), alike
    return pd.factorize(np.where(surprising, same, rows + np.arange(rows)))[0]


def _sharing(codes: Integers) -> Integers:
    return np.bincount(codes)[codes]


def _log_expected(columns: list[Integers], pattern: Integers) -> Floats:
    """How many more rows like each to expect, were the columns independent, as a logarithm."""
    rows, own = len(pattern), _sharing(pattern)
    expected = np.full(rows, np.log(rows))
    for column in columns:
        expected += np.log((_sharing(column) - own + 0.1) / rows)
    return expected


def _tie_by_nature(alike: Integers, y: Integers, chance: float) -> bool:
    """Whether rows with the same predictors, as at one site, also differ in their responses.

    `y` holds ranks. Natural ties come with near misses, and copies do not.
    """
    cells, counts = np.unique(alike * (y.max() + 2) + y, return_counts=True)
    ties = (counts * (counts - 1) // 2).sum()
    near_misses = (counts[1:] * counts[:-1])[np.diff(cells) == 1].sum()
    is_coarse = chance > _COARSE and ties < _pairs(alike) * (chance + 0.6 * (1 - chance))
    return bool(ties < 2 * near_misses or is_coarse)
