"""Orders of the columns and the rows that depend only on what was measured.

Folds and trees draw their random numbers row by row, and column by column. With these orders the
same data give the same report, however they were sorted, named, spelled or scaled.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array

from ..arrays import Integers
from ..reading.parsing import Column

# A label is known by the rows that carry it. Each round tells more labels apart.
_ROUNDS = 3


def distinct_columns(table: pd.DataFrame, response: Column) -> pd.DataFrame:
    """The columns in a neutral order, without any that only repeats an earlier one.

    Labels are as they were, and numbers become their ranks from 0. So a count and its logarithm,
    or a depth and a height, are one column.
    """
    is_classes = response.dtype == object
    # A class is known by its size, since its label could be spelled in any way.
    known = response.groupby(response).transform("size") if is_classes else _ranks(response)
    y = hash_array(np.asarray(known, dtype=np.uint64))
    distinct: dict[tuple[bool, bytes], tuple[int, str, Column]] = {}
    for name in table.columns:
        column = table[name]
        if is_label := column.dtype == object:
            codes = pd.factorize(column)[0]
            key = _with_label(y, codes).sum()
        else:
            codes = _ranks(column)
            falling = np.where(codes < 0, codes, codes.max() - codes)
            key, codes = min(((_mix(y, c).sum(), c) for c in (codes, falling)), key=lambda c: c[0])
            column = pd.Series(np.where(codes < 0, np.nan, codes), table.index)
        distinct.setdefault((is_label, codes.tobytes()), (int(key), name, column))
    in_order = sorted(distinct.values(), key=lambda each: each[:2])
    return pd.DataFrame({name: column for _, name, column in in_order}, table.index)


def neutral_order(columns: Iterable[Column], rows: int, seed: int) -> Integers:
    """Sort the rows by a digest of their values, and then shuffle them."""
    digest, labels = np.zeros(rows, dtype=np.uint64), []
    for column in columns:
        if column.dtype == object:
            labels.append(pd.factorize(column)[0])
        else:
            digest = _mix(digest, _ranks(column))
    for codes in labels * _ROUNDS:
        digest = _with_label(digest, codes)
    return np.random.default_rng([seed, 2]).permutation(np.argsort(digest, kind="stable"))


def _ranks(column: Column) -> Integers:
    return pd.factorize(column, sort=True)[0]


def _with_label(digest: Any, codes: Integers) -> Any:
    """Each row's digest, mixed with those of all the rows that share its label."""
    of_label = np.zeros(codes.max() + 2, dtype=np.uint64)
    np.add.at(of_label, codes, hash_array(digest + np.uint64(1)))
    return _mix(digest, np.where(codes < 0, 0, of_label[codes]))


def _mix(digest: Any, values: Any) -> Any:
    return hash_array(digest * np.uint64(3) + hash_array(values.astype(np.uint64) + np.uint64(1)))
