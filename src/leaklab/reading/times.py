"""Put a column of times in order, and refuse dates that only look like numbers."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from .dates import FIX, UnclearDateError, read_dates
from .zones import without_zone

YEARS = 1800, 2100
_MISORDERED = f"As plain numbers, such dates fall in the wrong order. {FIX}."


def as_times(column: "pd.Series[Any]") -> tuple[Floats, bool]:
    """Numbers as they are, or dates as days since 1970; and which of the two it was."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    elif isinstance(column.dtype, pd.CategoricalDtype | pd.ArrowDtype):
        column = column.astype(object)
    column = column.infer_objects()
    try:
        if pd.api.types.is_numeric_dtype(column):
            if not np.isfinite(column).all():
                raise ValueError("Some dates are infinite.")
            column = numbers_or_dates(column.astype(float))
        elif column.dtype.kind != "M":
            codes, values = pd.factorize(column)
            texts = [re.sub(r"^(\d{4})(\d\d)(\d\d)$|^(\d{4})$", _iso, str(v)) for v in values]
            dates, _ = read_dates(texts)
            column = pd.Series(pd.to_datetime([dates[text] for text in texts])[codes])
    except UnclearDateError as error:
        raise ValueError("The dates include {!r}, {}".format(*error.args)) from None
    if column.dtype.kind == "f":
        return np.asarray(column, dtype=float), False
    return np.floor(days(without_zone(column)).to_numpy()), True


def _iso(found: re.Match[str]) -> str:
    return f"{found[4]}-01-01" if found[4] else "-".join(found.groups()[:3])


def days(dates: "pd.Series[Any]") -> "pd.Series[Any]":
    """Days since 1970, with their fractions."""
    return (dates - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)


def numbers_or_dates(numbers: "pd.Series[Any]") -> "pd.Series[Any]":
    """20050301, 200503 and 03.2005 become dates. Any other date in digits is refused."""
    distinct = np.unique(numbers.dropna())
    # Years and steps of a series, which a splitter meets thousands of times in a simulation.
    if len(distinct) < 2 or (distinct[-1] < 10_101 and not (distinct % 1).any()):
        return numbers
    values = pd.Series(distinct)
    whole, fraction = values // 1, (values % 1 * 10_000).round(4)
    if form := _year_first(values):
        return _from_digits(numbers, form)
    if fraction.isin(range(*YEARS)).all():
        if whole.between(1, 12).all():
            return _from_digits((numbers % 1 * 10_000).round() * 100 + numbers // 1, "%Y%m")
        looks_like = "a date with the year last"
    elif not fraction.any():
        looks_like = _date_without_marks(values)
    else:
        looks_like = _date_with_a_point(whole, fraction / 100)
    if looks_like:
        example = np.format_float_positional(values.iloc[0], trim="-")
        raise UnclearDateError(example, f"which looks like {looks_like}. {_MISORDERED}")
    return numbers


def check_typed_numbers(texts: list[str]) -> None:
    """Refuse dates that show themselves only by their zeros, which numbers lose."""
    tenths = any(re.fullmatch(r"\d+\.[1-9]", text) for text in texts)
    # A day and a month, or a month and anything; a time of day is neither.
    forms = r"[0-3]\d\.?(0[1-9]|1[0-2])", r"(0[1-9]|1[0-2])\.?\d\d"
    padded = any(all(re.fullmatch(form, text) for text in texts) for form in forms)
    for text in texts:
        if (tenths and re.fullmatch(r"\d{4}\.[1-5]0", text)) or (
            padded and text[0] == "0" and not any(other[:2] == "00" for other in texts)
        ):
            raise UnclearDateError(text, f"which looks like part of a date. {_MISORDERED}")


def _from_digits(numbers: "pd.Series[Any]", form: str) -> "pd.Series[Any]":
    width = len(pd.Timestamp("2000-01-01").strftime(form))
    digits = numbers.map(lambda value: f"{value:0{width}.0f}")
    return pd.to_datetime(digits.where(digits.str.len() == width), format=form, errors="coerce")


def _fit(values: "pd.Series[Any]", form: str) -> bool:
    # A few values rule out most forms.
    tries = (_from_digits(some, form) for some in (values.iloc[:5], values))
    return all(dates.dt.year.between(*YEARS).all() for dates in tries)


def _year_first(values: "pd.Series[Any]") -> str | None:
    is_whole = len(values) and not (values % 1).any()
    return next(
        (
            form
            for form in ("%Y%m%d", "%Y%m", "%Y%m%d%H%M", "%Y%m%d%H%M%S")
            if is_whole and _fit(values, form)
        ),
        None,
    )


def _date_without_marks(values: "pd.Series[Any]") -> str:
    if values.min() < 101:
        return ""
    # With or without a time of day after it.
    for date in (values, values // 10**4, values // 10**6):
        if (
            date.min() > 10_000
            and date.nunique() > 2
            and (date % 10_000).between(1900, 2100).all()
            and (date // 10_000).nunique() > 1
        ):
            return "a date with the year last"
    if any(_fit(values, form) for form in ("%d%m%y", "%m%d%y", "%y%m%d")):
        return "a date with a two-digit year"
    # 20209 and 202010 are neighbours, and 20211 comes after both.
    digits = np.log10(values) // 1
    if digits.nunique() > 1 and (values // 10 ** (digits - 3)).between(*YEARS).all():
        return "a year followed by a month, week or day"
    return ""


def _date_with_a_point(whole: "pd.Series[Any]", hundredths: "pd.Series[Any]") -> str:
    used = set(hundredths)
    if not used <= set(range(100)) or len(used) < 2:
        return ""
    if whole.between(1, 31).all() and used <= set(range(1, 13)):
        return "a day and a month"
    is_a_run = len(used) <= 50 and sum((year + 1) % 100 not in used for year in used) == 1
    if whole.between(1, 12).all() and is_a_run:
        return "a month and a two-digit year"
    # In 2020.9 and 2020.11, September would come after November.
    tenths = hundredths % 10 == 0
    two_digits = hundredths[~tenths]
    last = 12 if two_digits.max() <= 12 else 53
    if (
        0 not in used
        and len(two_digits)
        and two_digits.between(11, last).all()
        and hundredths[tenths].max() > last
    ):
        return "a year, a point, and a month or a week"
    return ""
