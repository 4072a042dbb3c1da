"""A horizon or a gap, as people write it."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

Span = float | str | timedelta

_CALENDAR_SPAN = re.compile(r"\s*(-?\d+)\s*(week|month|year)s?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Length:
    """A horizon or a gap, in the dates' own units or in calendar months."""

    amount: float
    in_months: bool = False

    def before(self, time: float) -> float:
        if not self.in_months:
            return time - self.amount
        day = np.datetime64(int(time), "D")
        month = day.astype("datetime64[M]")
        earlier = month - int(self.amount)
        last_day = (earlier + 1).astype("datetime64[D]") - 1
        # Months differ in length: a month before 30 April is 31 March, as each ends its month.
        ends_month = day + 1 == month + 1
        found = last_day if ends_month else min(earlier + (day - month), last_day)
        return float(found.astype(float))


def length(span: Any, in_days: bool, what: str) -> Length:
    span = pd.Timedelta(span) if isinstance(span, np.timedelta64) else span or 0
    is_number = isinstance(span, int | float | np.integer | np.floating)
    if is_number == in_days and span != 0:
        form = 'a length of time, such as "30 days"' if in_days else "a number, like the dates"
        raise ValueError(f"The {what} must be {form}, not {span!r}.")
    length = Length(float(span)) if is_number else _length_of_time(span, what)
    if not length.amount >= 0:
        raise ValueError(f"The {what} cannot be negative.")
    if in_days and length.amount % 1:
        raise ValueError(
            f"Dates count by the day, so the {what} must be whole days, not {span!r}. For finer "
            "steps, give the times as numbers, such as hours."
        )
    return length


def _length_of_time(span: str | timedelta, what: str) -> Length:
    if isinstance(span, str) and (found := _CALENDAR_SPAN.fullmatch(span)):
        count, unit = int(found[1]), found[2].lower()
        if unit == "week":
            return Length(7 * count)
        return Length(12 * count if unit == "year" else count, in_months=True)
    try:
        return Length(pd.Timedelta(span) / pd.Timedelta(days=1))
    except ValueError:
        raise ValueError(
            f'Give the {what} in whole days, weeks, months or years, such as "18 months", '
            f"not {span!r}."
        ) from None
