"""The ways of splitting a study that has dates."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

import numpy as np

from ..arrays import Floats, Integers
from ..plotting.placing import GRID_AXES, Placing
from ..reading.times import YEARS
from ..splitters.fold_numbers import fold_numbers
from ..splitters.spans import Span
from ..splitters.timeline import Timeline
from .intervals import FEWEST_UNITS
from .options import Options
from .schemes import BUNCH, FOLDS, Scheme, Splits, Units
from .study import Study


def time_schemes(study: Study, options: Options, groups: list[Scheme]) -> list[Scheme]:
    """Forward folds; and for each of `groups`, forward folds that hold out its groups too."""
    assert study.times is not None and study.dates is not None
    name, timeline = str(study.dates.name), Timeline(study.times, study.in_days)
    if len(timeline.dates) < 3:
        raise ValueError(
            f"Forward folds need 3 different times; {name!r} has {len(timeline.dates)}."
        )
    horizon, gap = _span(options.horizon, timeline), _span(options.gap, timeline) or 0
    periods = _periods(timeline, horizon, gap)
    forward = _Forward(name, timeline, _affordable(periods, timeline), len(periods), horizon, gap)
    time = forward.scheme()
    return [time, *(forward.crossed(time, group) for group in groups)]


def _in_years(timeline: Timeline) -> bool:
    first, last = timeline.dates[[0, -1]]
    return not timeline.in_days and bool(YEARS[0] <= first <= last <= YEARS[1])


def _span(given: Span | None, timeline: Timeline) -> Span | None:
    """A command gives even a number as text."""
    if not isinstance(given, str):
        return given
    try:
        return float(re.sub(r"(?i)years?\s*$", "", given) if _in_years(timeline) else given)
    except ValueError:
        return given


def _periods(timeline: Timeline, horizon: Span | None, gap: Span) -> list[Floats]:
    """The later half of the rows: in up to five periods, or in periods as long as `horizon`."""
    dates = timeline.dates
    first = min(int(dates.searchsorted(np.median(timeline.times), "right")), len(dates) - 2)
    if horizon is None:
        runs = np.array_split(dates[first:], min(FOLDS, len(dates) - first))
        periods = [run[[0, -1]] for run in runs]
    else:
        back = timeline.periods_back(horizon)
        periods = [next(back), *takewhile(lambda period: period[0] >= dates[first], back)][::-1]
    usable = [period for period in periods if timeline.last_known(period[0], gap) is not None]
    if not usable:
        raise ValueError(
            "No rows are left to train on before the last period. Give a shorter horizon or a "
            "smaller gap."
        )
    return usable


def _affordable(periods: list[Floats], timeline: Timeline) -> list[Floats]:
    """Each period costs a fit, so where there are very many, some stand for all."""
    most = min(50 if len(timeline.times) <= 5000 else 10, len(periods))
    return [periods[round(at)] for at in np.linspace(0, len(periods) - 1, most)]


@dataclass(frozen=True)
class _Forward:
    name: str
    timeline: Timeline
    periods: list[Floats]
    possible_periods: int
    horizon: Span | None
    gap: Span

    def scheme(self) -> Scheme:
        times, dates = self.timeline.times, self.timeline.dates
        splits = list(self.timeline.splits(self.periods, self.gap))
        nearest = min(times[test].min() - times[train].max() for train, test in splits)
        furthest = max(times[test].max() - times[train].max() for train, test in splits)
        ahead = self._length(furthest)
        if not np.isclose(nearest, furthest):
            ahead = f"{round(nearest, 2):,g} to {ahead}" if self.gap else f"up to {ahead}"
        tested = fold_numbers(splits, len(times)) >= 0
        note = (
            f"{self.name!r} runs from {self._date(dates[0])} to {self._date(dates[-1])}. Forward "
            f"folds score only {tested.sum():,} later rows, with less to train on."
        )
        if self.horizon is None:
            note += " To say how far ahead you will forecast, give --horizon."
        note += (
            " The predictors are taken as known when the forecast is made: lag any that are not."
        )
        _, date, rows = np.unique(times, return_inverse=True, return_counts=True)
        # Rows of one date are more alike than those of the next, which would only dilute them.
        size = 1 if np.median(rows[date]) > 1 else BUNCH
        bunches = np.unique((rows.cumsum() - rows) // size, return_inverse=True)[1][date]
        units = Units(f"stretches of {self.name}", _stretches(times, splits))
        question = f"a later {self._noun} ({ahead} ahead)"
        return Scheme(
            "time",
            [self.name],
            question,
            lambda _: splits,
            self._method(ahead),
            (units,),
            bunches,
            [note],
            has_numbers=not self.gap,
            pools=(lambda _: self._runs) if self._is_pooled else None,
            placing=Placing(len(times), times.argsort(), "Rows, earliest first"),
        )

    def _method(self, ahead: str) -> str:
        count = f"{len(self.periods)}"
        if len(self.periods) < self.possible_periods:
            count = f"an evenly spaced {count} of the {self.possible_periods:,}"
        spans = [
            f"a {name} of {self._length(span) if isinstance(span, int | float) else span}"
            for name, span in [("horizon", self.horizon), ("gap", self.gap)]
            if span
        ]
        return (
            f"forward folds over {count} periods of {self.name} from "
            f"{self._date(self.periods[0][0])} to {self._date(self.periods[-1][1])}"
            + f", with {' and '.join(spans)}"
            * bool(spans)
            + f", each period predicted by a model fitted to earlier rows ({ahead} ahead), and "
            "with its own predictors taken as known"
        )

    def crossed(self, time: Scheme, group: Scheme) -> Scheme:
        def sides(repeat: int) -> Integers:
            return fold_numbers(group.splits(repeat), len(self.timeline.times))

        @cache
        def splits(repeat: int) -> Splits:
            return list(self.timeline.splits(self.periods, self.gap, sides(repeat)))

        grid = np.c_[self.timeline.times, group.units[0].number]
        return Scheme(
            "group_time",
            group.columns + time.columns,
            f"{group.question} {'at' if self.timeline.in_days else 'in'} a later {self._noun}",
            splits,
            f"those forward folds crossed with the folds by {group.columns[0]}, so that each fit "
            "saw only other groups' earlier rows",
            group.units + time.units,
            suffix=group.suffix,
            has_numbers=not self.gap,
            pools=(lambda repeat: self._runs * FOLDS + sides(repeat)) if self._is_pooled else None,
            placing=Placing(len(grid), grid[:, 0].argsort(), position=grid, axes=GRID_AXES),
        )

    @property
    def _is_pooled(self) -> bool:
        return len(self.periods) > FOLDS

    @property
    def _runs(self) -> Integers:
        """Each row's run of neighbouring periods, of which there are five."""
        starts = [run[0, 0] for run in np.array_split(np.array(self.periods), FOLDS)]
        return np.searchsorted(starts, self.timeline.times, "right")

    @property
    def _noun(self) -> str:
        return "date" if self.timeline.in_days else self.name

    def _length(self, amount: float) -> str:
        unit = " day" if self.timeline.in_days else " year" * _in_years(self.timeline)
        return f"{round(amount, 2):,g}{unit}" + "s" * bool(unit and round(amount, 2) != 1)

    def _date(self, time: float) -> str:
        return str(np.datetime64(int(time), "D")) if self.timeline.in_days else f"{time:g}"


def _stretches(times: Floats, splits: Splits) -> Integers:
    """The tested dates in as few runs as give an interval, since neighbouring dates err alike."""
    dates = np.unique(times[np.concatenate([test for _, test in splits])])
    starts = [run[0] for run in np.array_split(dates, min(FEWEST_UNITS, len(dates)))]
    return np.searchsorted(starts[1:], times, "right")


def placebo(scheme: Scheme, rows: int, seed: int) -> Scheme:
    """Random folds that test the same rows as `scheme`, with as many rows to train on."""

    def splits(repeat: int) -> Splits:
        rng, real = np.random.default_rng([seed, repeat, 1]), scheme.splits(repeat)
        tested = rng.permutation(np.concatenate([test for _, test in real]))
        tests = np.split(tested, np.cumsum([len(test) for _, test in real])[:-1])
        return [
            (rng.permutation(np.setdiff1d(np.arange(rows), test))[: len(train)], test)
            for (train, _), test in zip(real, tests, strict=True)
        ]

    return Scheme("random", [], "the same later rows in random folds", splits, pools=scheme.pools)
