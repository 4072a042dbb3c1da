"""Put times from several zones on one time line."""

import re
from typing import Any

import numpy as np
import pandas as pd

CLOCK = re.compile(r"[ T](\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?: ?([ap])m\b)?", re.IGNORECASE)
_OFFSET = re.compile(r" ?(?:UTC|GMT)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?(?!:?\d)")
_NAME = re.compile(r" ?(Z|UTC|[A-Z]{2,4}T|[A-Z][a-z]+/[A-Za-z_/]+)\b")
# Most other names mean different zones in different countries.
_HOURS_AHEAD = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1}
_DAY = pd.Timedelta(days=1)
Zone = pd.Timedelta | str | None


def split_zone(text: str) -> tuple[str, Zone]:
    """The text without its zone; and its offset from UTC, or its name, or None if it has none."""
    if not (clock := CLOCK.search(text)):
        return text, None
    zone: Zone
    if found := _OFFSET.match(text, clock.end()):
        zone = int(f"{found[1]}1") * pd.Timedelta(minutes=60 * int(found[2]) + int(found[3] or 0))
    elif not (found := _NAME.match(text, clock.end())):
        return text, None
    elif found[1] in _HOURS_AHEAD:
        zone = pd.Timedelta(hours=_HOURS_AHEAD[found[1]])
    else:
        # Summer time, as in EDT or CEST, is the same zone as EST or CET.
        zone = re.sub("[SD]?T$", "", found[1])
    return text[: clock.end()] + text[found.end() :], zone


def without_zone(times: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column of pandas' times, which may have a zone, on one clock."""
    if times.dt.tz is None:
        return times
    local = times.dt.tz_localize(None)
    return on_one_clock(local, local - times.dt.tz_convert(None))


def on_one_clock(local: "pd.Series[Any]", offset: "pd.Series[Any]") -> "pd.Series[Any]":
    """Times in their true order: each on its local day, or in UTC if those days overlap."""
    if offset.nunique() < 2:
        return local
    if days_overlap(local, offset):
        return local - offset
    # A day on which the clocks change is squeezed into 24 hours, so that no hour comes twice.
    day = local.dt.normalize()
    most, least = (offset.groupby(day).transform(end) for end in ("max", "min"))
    squeezed: pd.Series[Any] = day + (local - day + most - offset) * (_DAY / (_DAY + most - least))
    return squeezed.where(offset.notna(), local)


def days_overlap(local: "pd.Series[Any]", offset: "pd.Series[Any]") -> bool:
    """Whether one local day begins before an earlier one has ended."""
    by_day = (local - offset).dropna().groupby(local.dt.normalize())
    return bool(np.any(by_day.min().to_numpy()[1:] <= by_day.max().to_numpy()[:-1]))
