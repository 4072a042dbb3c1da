"""The ways of splitting a study that has dates."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Floats, Integers
from ..plotting.placing import GRID_AXES, Placing
from ..splitters.fold_numbers import fold_numbers
from ..splitters.spans import Span
from ..splitters.timeline import Timeline
from .options import Options
from .periods import affordable, as_span, in_years, later_periods, stretches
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
    horizon, gap = as_span(options.horizon, timeline), as_span(options.gap, timeline) or 0
    periods = later_periods(timeline, horizon, gap)
    forward = _Forward(name, timeline, affordable(periods, timeline), len(periods), horizon, gap)
    time = forward.scheme()
    return [time, *(forward.crossed(time, group) for group in groups)]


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
        note += " The predictors are taken as known when the forecast is made: lag any that aren't."
        _, date, rows = np.unique(times, return_inverse=True, return_counts=True)
        # Rows of one date are more alike than those of the next, which would only dilute them.
        size = 1 if np.median(rows[date]) > 1 else BUNCH
        bunches = np.unique((rows.cumsum() - rows) // size, return_inverse=True)[1][date]
        units = Units(f"stretches of {self.name}", stretches(self.timeline, times[tested]))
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
            has_numbers=not self.gap and len(self.periods) == self.possible_periods,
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
        periods = "period" if self.possible_periods == 1 else "periods"
        given = f", with {' and '.join(spans)}" if spans else ""
        return (
            f"forward folds over {count} {periods} of {self.name} from "
            f"{self._date(self.periods[0][0])} to {self._date(self.periods[-1][1])}{given}, each "
            f"period predicted by a model fitted to earlier rows ({ahead} ahead), and with its own "
            "predictors taken as known"
        )

    def crossed(self, time: Scheme, group: Scheme) -> Scheme:
        def sides(repeat: int) -> Integers:
            return fold_numbers(group.splits(repeat), len(self.timeline.times))

        @cache
        def splits(repeat: int) -> Splits:
            return list(self.timeline.splits(self.periods, self.gap, sides(repeat)))

        tested, later = (sum(len(test) for _, test in each(0)) for each in (splits, time.splits))
        few = (
            f"Holding out {group.columns[0]!r} as well could test only {tested:,} of those "
            f"{later:,} rows: the rest have no other group's earlier rows to learn from."
        )
        grid = np.c_[self.timeline.times, group.units[0].number]
        return Scheme(
            "group_time",
            group.columns + time.columns,
            f"{group.question} {'at' if self.timeline.in_days else 'in'} a later {self._noun}",
            splits,
            f"those forward folds crossed with the folds by {group.columns[0]}, so that each fit "
            f"saw only other groups' earlier rows, testing {tested:,} rows",
            group.units + time.units,
            notes=[few] * (tested < later),
            suffix=group.suffix,
            has_numbers=time.has_numbers,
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
        unit = " day" if self.timeline.in_days else " year" * in_years(self.timeline)
        return f"{round(amount, 2):,g}{unit}" + "s" * bool(unit and round(amount, 2) != 1)

    def _date(self, time: float) -> str:
        return str(np.datetime64(int(time), "D")) if self.timeline.in_days else f"{time:.12g}"


def placebo(scheme: Scheme, study: Study, seed: int) -> Scheme:
    """Random folds that test the same rows as `scheme`, with as many rows to train on."""

    def splits(repeat: int) -> Splits:
        rng, real = np.random.default_rng([seed, repeat, 1]), scheme.splits(repeat)
        if study.classes:
            # Rows that share an AUC must share a fit that has seen none of them.
            real = [
                (real[folds[len(folds) // 2]][0], np.concatenate([real[at][1] for at in folds]))
                for folds in scheme.scored_together(repeat)
            ]
        tested = rng.permutation(np.concatenate([test for _, test in real]))
        tests = np.split(tested, np.cumsum([len(test) for _, test in real])[:-1])
        return [
            (rng.permutation(np.setdiff1d(np.arange(len(study.y)), test))[: len(train)], test)
            for (train, _), test in zip(real, tests, strict=True)
        ]

    return Scheme("random", [], "the same later rows in random folds", splits)
