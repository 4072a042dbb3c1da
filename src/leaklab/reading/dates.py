"""Dates as people write them."""

import re
from datetime import datetime, timedelta

import pandas as pd
from dateutil import parser

from .zones import CLOCK, Zone, days_overlap, on_one_clock, split_zone

_TIME = r"(?:[ T]\d\d?:\d\d.*|Z)?"
# As GBIF writes a visit of several days.
INTERVAL = re.compile(r"(\d{4}-\d\d(?:-\d\d)?)(?:T[^/]*)?/[\dT:Z+-]+")
_SEASON = re.compile(r"(\d{4})[-/–](\d\d|\d{4})")
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)(?:[-/.](\d\d?))?{_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/](\d{4})")
_WORDY = re.compile(
    r"(?=.*\d\d)[\w\s,./:-]*(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?"
    r"|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)[\s,./-]*\d[\w\s,./:-]*",
    re.IGNORECASE,
)
FIX = "Write dates as YYYY-MM-DD"


class UnclearDateError(ValueError):
    """Carries the text, and what is wrong with it."""


def is_date(text: str) -> bool:
    text = split_zone(text)[0]
    return any(
        form.fullmatch(text) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH_YEAR, _WORDY, INTERVAL)
    ) or (_is_season(text))


def read_dates(texts: list[str], day_first: bool | None = None) -> tuple[dict[str, datetime], bool]:
    """Each text's time on one clock, and whether that had to be UTC.

    One column's texts are read together, since one of them may settle the order of all.
    """
    parts = {text: split_zone(text) for text in texts}
    if day_first is None:
        day_first = _infer_day_first([bare for bare, _ in parts.values()])
    dates = {}
    for text, (bare, _) in parts.items():
        try:
            dates[text] = _day(bare, day_first) + _time_of_day(bare)
        except (ValueError, OverflowError):
            raise UnclearDateError(text, f"which is not a whole, valid date. {FIX}.") from None
    return _across_zones(dates, {text: zone for text, (_, zone) in parts.items()})


def _across_zones(
    dates: dict[str, datetime], zones: dict[str, Zone]
) -> tuple[dict[str, datetime], bool]:
    if len(set(zones.values()) - {None}) < 2:
        return dates, False
    fix = "Give every time its offset from UTC, such as +02:00, or keep only the days."
    if named := [text for text, zone in zones.items() if isinstance(zone, str)]:
        raise UnclearDateError(named[0], f"whose zone is not that of all the others. {fix}")
    local, offset = pd.Series(dates), pd.to_timedelta(pd.Series(zones))
    in_utc = days_overlap(local, offset)
    if in_utc and offset.isna().any():
        raise UnclearDateError(offset.isna().idxmax(), f"which has no zone, unlike others. {fix}")
    return dict(zip(dates, on_one_clock(local, offset), strict=True)), in_utc


def _infer_day_first(texts: list[str]) -> bool:
    parts = [found for text in texts if (found := _YEAR_LAST.fullmatch(text))]
    unsure = [part[0] for part in parts if part[1] != part[3]]
    choose = f"{FIX}, or give the audit --day-first or --month-first (day_first= in Python)."
    lasts = {part[4] for part in parts}
    # Where the last number varies like a day of the month, the year may come first.
    fits_year_first = all(int(part[3]) <= 12 and 1 <= int(part[4]) <= 31 for part in parts)
    if fits_year_first and len(lasts) > len({part[1] for part in parts}):
        raise UnclearDateError(
            parts[0][0],
            f"which could have the year first or last. If it is first, {FIX[0].lower()}{FIX[1:]}. "
            "If it is last, give --day-first or --month-first (day_first= in Python).",
        )
    day_first = any(int(part[1]) > 12 or part[2] == "." for part in parts)
    if unsure and not day_first and not any(int(part[3]) > 12 for part in parts):
        raise UnclearDateError(unsure[0], f"which could have the day or the month first. {choose}")
    return day_first


def _is_season(text: str) -> bool:
    """Such as 2012/13. Where that could be a month, reading it as one keeps the order."""
    found = _SEASON.fullmatch(text)
    return bool(found and int(found[2]) > 12 and str(int(found[1]) + 1).endswith(found[2]))


def _day(text: str, day_first: bool) -> datetime:
    text = found[1] if (found := INTERVAL.fullmatch(text)) else text
    if _is_season(text) or text[4:] in ("/00", "-00"):
        return datetime(int(text[:4]), 12, 1)
    if found := _YEAR_FIRST.fullmatch(text):
        return datetime(int(found[1]), int(found[2]), int(found[3] or 1))
    if found := _MONTH_YEAR.fullmatch(text):
        return datetime(int(found[2]), int(found[1]), 1)
    if found := _YEAR_LAST.fullmatch(text):
        day, month = found.group(1, 3) if day_first else found.group(3, 1)
        read = datetime(int(found[4]) + (2000 if len(found[4]) == 2 else 0), int(month), int(day))
    elif _WORDY.fullmatch(text):
        # With a default of year 1, a date that names no year shows itself.
        read = parser.parse(CLOCK.sub("", text), default=datetime(1, 1, 1), ignoretz=True)
    else:
        raise ValueError(text)
    if read.year == 1:
        raise ValueError(text)
    # A two-digit year is in the past: these are records.
    if str(read.year) not in text and read.year > datetime.now().year:
        return read.replace(year=read.year - 100)
    return read


def _time_of_day(text: str) -> timedelta:
    if not (found := CLOCK.search(text)):
        return timedelta()
    hours = int(found[1]) % 12 + 12 * (found[4].lower() == "p") if found[4] else int(found[1])
    return timedelta(hours=hours, minutes=int(found[2]), seconds=int(found[3] or 0))
