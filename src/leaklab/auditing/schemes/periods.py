"""Cut a study's dates into periods to test, and into stretches that count as independent."""

import re
from itertools import dropwhile, takewhile

import numpy as np

from ...arrays import Floats, Integers
from ...reading.times import YEARS
from ...scoring.intervals import FEWEST_UNITS
from ...splitters.spans import Span
from ...splitters.timeline import Timeline
from .scheme import FOLDS

# Each period costs a fit, so where there are very many, some stand for all.
_MOST_PERIODS, _MOST_IF_LARGE, _LARGE_TABLE = 50, 10, 5000
# Dates come in seasons if breaks of this many usual steps take up this share of the series.
_BREAK, _SHARE_IN_BREAKS = 4, 1 / 3
# One break alone is an interruption.
_FEWEST_BREAKS = 2


def in_years(timeline: Timeline) -> bool:
    first, last = timeline.dates[[0, -1]]
    return not timeline.in_days and bool(YEARS[0] <= first <= last <= YEARS[1])


def as_span(given: Span | None, timeline: Timeline) -> Span | None:
    """A command gives even a number as text."""
    if not isinstance(given, str):
        return given
    try:
        return float(re.sub(r"(?i)years?\s*$", "", given) if in_years(timeline) else given)
    except ValueError:
        return given


def later_periods(timeline: Timeline, horizon: Span | None, gap: Span) -> list[Floats]:
    """The later half of the rows: in up to five periods, or in periods as long as `horizon`."""
    dates = timeline.dates
    first = min(int(dates.searchsorted(np.median(timeline.times), "right")), len(dates) - 2)
    if horizon is None:
        runs = np.array_split(dates[first:], min(FOLDS, len(dates) - first))
        periods = [run[[0, -1]] for run in runs]
    else:
        back = timeline.periods_back(horizon)
        periods = [next(back), *takewhile(lambda period: period[0] >= dates[first], back)][::-1]
    # Once one period has rows to train on, so have all the later ones.
    usable = list(dropwhile(lambda period: timeline.last_known(period[0], gap) is None, periods))
    if not usable:
        raise ValueError(
            "No rows are left to train on before the last period. Give a shorter horizon or a "
            "smaller gap."
        )
    return usable


def affordable(periods: list[Floats], timeline: Timeline) -> list[Floats]:
    most = _MOST_PERIODS if len(timeline.times) <= _LARGE_TABLE else _MOST_IF_LARGE
    most = min(most, len(periods))
    return [periods[round(at)] for at in np.linspace(0, len(periods) - 1, most)]


def stretches(timeline: Timeline, tested: Floats) -> Integers:
    """The `tested` times in as few runs as give an interval, since neighbouring dates err alike."""
    surveys = _survey_starts(timeline.dates)
    used = surveys[np.unique(surveys.searchsorted(tested, "right") - 1)]
    starts = [run[0] for run in np.array_split(used, min(FEWEST_UNITS, len(used)))]
    return np.searchsorted(starts[1:], timeline.times, "right")


def _survey_starts(dates: Floats) -> Floats:
    """Where dates come in seasons with long breaks between them, each season is one survey."""
    steps = np.diff(dates)
    is_break = steps > _BREAK * np.median(steps)
    are_long = steps[is_break].sum() > _SHARE_IN_BREAKS * steps.sum()
    is_seasonal = is_break.sum() >= _FEWEST_BREAKS and are_long
    return dates[np.r_[True, is_break]] if is_seasonal else dates
