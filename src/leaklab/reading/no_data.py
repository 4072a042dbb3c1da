"""Numbers that stand for a missing value."""

from typing import Any

import numpy as np
import pandas as pd

_TYPED = [-99, -999, -999.9, -9999, -99999, 9999, 99999]
# Rasters mark empty cells with a number at one end of what their type can store.
_LOWEST = [-(2**15), 1 - 2**15, -(2**31), -(2.0**63)]
_LOWEST_FLOAT = -1e38
# These could well be real, as a count of 255 or a sensor at its limit. The last is netCDF's.
_PLAUSIBLE = [-128, -127, 127, 255, 2**15 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1, 2.0**63, 2.0**64]
_PLAUSIBLE += [3.4e38, float(np.finfo("f4").max), float(np.finfo("f8").max), 9.96921e36]
# Large codes are often written with only seven digits.
_PRECISION = 1e-6


def is_missing_code(numbers: "pd.Series[Any]") -> "pd.Series[Any]":
    """The codes that are suspect in any table."""
    return numbers.isin(_TYPED) | _is_among(numbers, _LOWEST) | (numbers < _LOWEST_FLOAT)


def is_no_data(cells: "pd.Series[Any]", sampled: "pd.Series[Any]") -> "pd.Series[Any]":
    """Marks a raster's empty `cells`, given the values of the same layer at the `sampled` sites.

    A code is real if a site has it, or if it carries on from the other values. It marks an empty
    cell if it lies beyond them all, by more than any step between them.
    """
    is_code = is_missing_code(cells) | _is_among(cells, _PLAUSIBLE)
    others = np.unique(np.r_[cells[~is_code].dropna(), sampled.dropna()])
    if not len(others):
        return is_code
    step = np.diff(others).max(initial=0)
    return is_code & ~cells.between(others[0] - step, others[-1] + step)


def _is_among(numbers: "pd.Series[Any]", codes: list[float]) -> "pd.Series[Any]":
    found = pd.Series(False, numbers.index)
    for code in codes:
        found |= (numbers / code - 1).abs() < _PRECISION
    return found
