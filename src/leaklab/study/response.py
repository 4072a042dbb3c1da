"""Decide whether the response is a quantity or classes, and ask when the values cannot tell."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.stats import chi2

from ..arrays import Floats
from ..notes import Note
from ..reading.parsing import Column
from ..wording import listed

# A class with fewer rows cannot be in every fold.
COMMON = 5
# Beyond this many classes the rare ones are pooled, and numbers are never taken for codes.
MANY_CLASSES = 30
MOST_CLASSES = 100
POOLED = "(rare classes)"
# Numbers could be codes only if this share of the rows have a common value.
_MOSTLY_COMMON = 0.8
# Means zigzag if that is this unlikely by chance, and holds this share of their variation.
_ZIGZAG_CHANCE, _ZIGZAG_SHARE = 1e-4, 0.15
# More values than this in even steps are a scale, such as percentages, even without a zero.
_MANY_STEPS = 10
# Values that usually have fewer rows than this are thinly spread counts, and not classes.
_USUAL_CLASS = 2 * COMMON


def is_classes(column: Column, task: str | None) -> bool:
    """Text and two values are classes, and other numbers a quantity, unless `task` says so."""
    if (count := column.nunique()) < 2:
        raise ValueError(f"The response {column.name!r} has the same value in every row.")
    if column.dtype.kind == "M":
        raise ValueError(f"The response {column.name!r} is a date. Give it as a day of the year.")
    if column.dtype.kind != "f" and task == "regression":
        raise ValueError(f"Regression needs numbers, but {column.name!r} has {column.iloc[0]!r}.")
    return task == "classification" or (not task and (column.dtype.kind != "f" or count == 2))


def scored_classes(column: Column) -> tuple[Column, list[Note]]:
    """Refuses classes that cannot be cross-validated, and pools the rare ones among very many."""
    counts, notes = column.value_counts(), []
    if counts.iloc[1] < COMMON:
        raise ValueError(
            f"The class {class_name(counts.index[1])!r} of {column.name!r} has only "
            f"{counts.iloc[1]} of the rows. Cross-validation needs two classes with at least "
            f"{COMMON} rows each."
        )
    if (common := (counts >= COMMON).sum()) > MOST_CLASSES:
        raise ValueError(
            f"The response {column.name!r} has {common:,} classes of {COMMON} rows or more, such "
            f"as {class_name(counts.index[0])!r}. The limit is {MOST_CLASSES}."
        )
    if len(counts) > MANY_CLASSES and len(rare := counts.index[counts < COMMON]):
        column = column.astype(object).mask(column.isin(rare), POOLED)
        notes.append(Note("pooled_classes", count=len(rare), fewest=COMMON, name=POOLED))
    return column, notes


def class_name(label: Any) -> Any:
    """A whole number as such, however the file typed it."""
    return int(float(label)) if re.fullmatch(r"(0|-?[1-9]\d*)(\.0)?", str(label)) else label


def check_quantity(column: Column, X: pd.DataFrame) -> list[Note]:
    """Stops, and asks, if a few whole numbers could as well be codes for classes."""
    counts = column.value_counts().sort_index()
    values, sizes = counts.index.to_numpy(float), counts.to_numpy()
    is_common = sizes[sizes >= COMMON].sum() >= _MOSTLY_COMMON * len(column)
    if len(values) > MANY_CLASSES or (values % 1).any() or not is_common:
        return []
    if _skips_values(values) or _order_is_meaningless(column, X):
        raise ValueError(
            f"The response {column.name!r} has {len(values)} different values, "
            f"{listed(map('{:g}'.format, values), 8)}, which could be codes for classes. Say which "
            "with --task classification or --task regression (task= in Python)."
        )
    return [Note("a_quantity", column=column.name, count=len(values))] * int(sizes.min() >= COMMON)


def _skips_values(values: Floats) -> bool:
    """Counts start from 0, or mostly go up by one. So do percentages, in steps of their own."""
    step = np.diff(values).min()
    is_scaled = not (values % step).any() and (0 in values or len(values) > _MANY_STEPS)
    return not (is_scaled or np.median(np.diff(values)) == 1 or {1, 2, 3} <= set(values))


def _order_is_meaningless(column: Column, X: pd.DataFrame) -> bool:
    """Whether the predictors' means zigzag from one value of the response to the next."""
    ranks = X.select_dtypes(float).rank().set_axis(column.index)
    scaled = ((ranks - ranks.mean()) / ranks.std()).dropna(axis="columns", how="all").fillna(0)
    by_value = scaled.groupby(column)
    means, sizes = by_value.mean().to_numpy(), by_value.size().to_numpy()
    # Counts thin out into a tail of rare values, and classes do not.
    if not means.size or np.median(sizes) < _USUAL_CLASS or sizes[-1] < COMMON:
        return False
    between = sizes @ means**2
    telling = between > chi2.isf(_ZIGZAG_CHANCE / means.shape[1], len(sizes) - 1)
    zigzag = sum(
        min(
            sizes @ (line - isotonic_regression(line, weights=sizes, increasing=up).x) ** 2
            for up in (True, False)
        )
        for line in means.T[telling]
    )
    by_chance = chi2.isf(_ZIGZAG_CHANCE, max(1, telling.sum() * (len(sizes) - 2)))
    return bool(zigzag > max(by_chance, _ZIGZAG_SHARE * between[telling].sum()))
