"""Read one predictor alike in two tables, which may store the same values in different types."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask

MOST_LABELS = 200
_NUMBERS = {"boolean", "integer", "floating", "mixed-integer-float", "decimal"}
# As Python writes a code that was held as an integer or as a float.
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.0)?")
# What a few steps of arithmetic leave in the last digits, as in 0.1 + 0.2.
_ROUNDING = 8 * np.finfo(float).eps


@dataclass(frozen=True)
class Predictor:
    """Its values in the training rows and in the new ones. Labels are codes from 0."""

    known: Floats | Integers
    new: Floats | Integers
    # The new rows that no distance describes: a label that training lacks, or a constant changed.
    is_unmet: Mask
    labels: int = 0


def paired(known: "pd.Series[Any]", new: "pd.Series[Any]") -> Predictor:
    """Neither may have a gap. The type of `known` says whether they hold labels or amounts."""
    if isinstance(known.dtype, pd.CategoricalDtype) or not _holds_numbers(np.asarray(known)):
        return _labels(known, new)
    if not _holds_numbers(values := np.asarray(new)):
        raise ValueError(
            f"{known.name!r} holds numbers in X, but not in new. Make it numbers in new or, if "
            "they are codes for classes, text in X."
        )
    return _amounts(str(known.name), np.asarray(known), values)


def _holds_numbers(values: Any) -> bool:
    return pd.api.types.infer_dtype(values) in _NUMBERS


def _rounded(values: Floats, precision: Any) -> Floats:
    with np.errstate(over="ignore"):
        rounded = values.astype(precision)
    return np.where(np.isfinite(rounded), rounded, values)


def _is_same(values: Floats, value: Floats) -> Mask:
    """Equal but for rounding, or for one of the two having once been stored as float32."""
    is_close = np.isclose(values, value, rtol=_ROUNDING, atol=0)
    was_single = (_rounded(values, np.float32) == value) | (values == _rounded(value, np.float32))
    # Whole numbers are counts or codes, and one apart is another value however large they are.
    is_same: Mask = is_close | (was_single & (value % 1 != 0))
    return is_same


def _amounts(name: str, *columns: Any) -> Predictor:
    known, new = (np.asarray(column, dtype=float) for column in columns)
    if np.isinf(known).any() or np.isinf(new).any():
        raise ValueError(f"{name!r} has an infinite value.")
    for precision in (c.dtype for c in columns if c.dtype.kind == "f" and c.dtype.itemsize < 8):
        known, new = _rounded(known, precision), _rounded(new, precision)
    if _is_same(known, known[:1]).all():
        return Predictor(np.zeros(len(known)), new, ~_is_same(new, known[:1]))
    return Predictor(known, new, np.zeros(len(new), dtype=bool))


def _meaning(label: Any, beside_numbers: bool) -> Hashable:
    """The same for 11, 11.0, "11" and "11.0". "011" is that too, but only beside numbers."""
    text = str(int(label) if isinstance(label, bool | np.bool_) else label)
    if beside_numbers or _WHOLE_NUMBER.fullmatch(text):
        try:
            return number if (number := Decimal(text)).is_finite() else text
        except InvalidOperation:
            pass
    return text


def _labels(known: "pd.Series[Any]", new: "pd.Series[Any]") -> Predictor:
    (known_codes, known_labels), (new_codes, new_labels) = pd.factorize(known), pd.factorize(new)
    if known.dtype.kind in "mM" or len(known_labels) > MOST_LABELS:
        raise ValueError(
            f"{known.name!r} holds dates, or over {MOST_LABELS} labels. Give it as numbers, or "
            "leave it out."
        )
    sides = np.asarray(known_labels), np.asarray(new_labels)
    beside_numbers = any(map(_holds_numbers, sides))
    met, asked = ([_meaning(label, beside_numbers) for label in side] for side in sides)
    if beside_numbers and not all(any(isinstance(m, Decimal) for m in s) for s in (met, asked)):
        raise ValueError(
            f"{known.name!r} has labels such as {sides[0][0]} in X, but {sides[1][0]} in new. "
            "Use the same names or codes in both."
        )
    code_of = {meaning: code for code, meaning in enumerate(dict.fromkeys(met))}
    codes = np.array([code_of.get(meaning, -1) for meaning in asked])[new_codes]
    return Predictor(
        np.array([code_of[m] for m in met])[known_codes], codes, codes < 0, len(code_of)
    )
