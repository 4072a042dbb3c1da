"""The ways of splitting a study that has dates."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats, Integers
from ...notes import Note
from ...plotting.placing import GRID_AXES, Placing
from ...scoring.intervals import Units
from ...splitters.fold_numbers import fold_numbers
from ...splitters.spans import Span
from ...splitters.timeline import Timeline
from ...study.study import Study
from ..options import Options
from .periods import affordable, as_span, in_years, later_periods, stretches
from .scheme import FOLDS, NEIGHBOURS, Scheme, Splits

# The last two times are always tested, so one more is needed to train on.
_FEWEST_TIMES = 3


def time_schemes(study: Study, options: Options, groups: list[Scheme]) -> list[Scheme]:
    """Forward folds; and for each of `groups`, forward folds that hold out its groups too."""
    assert study.times is not None and study.dates is not None
    name, timeline = str(study.dates.name), Timeline(study.times, study.in_days)
    if len(timeline.dates) < _FEWEST_TIMES:
        raise ValueError(
            f"Forward folds need {_FEWEST_TIMES} different times; "
            f"{name!r} has {len(timeline.dates)}."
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
            ahead = Note(
                "from_to" if self.gap else "up_to", nearest=round(nearest, 2), furthest=ahead
            )
        tested = fold_numbers(splits, len(times)) >= 0
        note = Note(
            "forward_note",
            column=self.name,
            first=self._date(dates[0]),
            last=self._date(dates[-1]),
            rows=tested.sum(),
            needs_horizon=self.horizon is None,
        )
        _, date, rows = np.unique(times, return_inverse=True, return_counts=True)
        # Rows of one date are more alike than those of the next, which would only dilute them.
        size = 1 if np.median(rows[date]) > 1 else NEIGHBOURS
        neighbours = np.unique((rows.cumsum() - rows) // size, return_inverse=True)[1][date]
        units = Units(
            Note("stretches_of", column=self.name), stretches(self.timeline, times[tested])
        )
        question = Note("later", noun=self._noun, ahead=ahead)
        return Scheme(
            "time",
            [self.name],
            question,
            lambda _: splits,
            self._method(ahead),
            (units,),
            neighbours,
            [note],
            has_numbers=not self.gap and len(self.periods) == self.possible_periods,
            pools=(lambda _: self._runs) if self._is_pooled else None,
            placing=Placing(len(times), times.argsort(), "Rows, earliest first"),
        )

    def _method(self, ahead: Note) -> Note:
        spans = [
            Note(
                "span",
                name=name,
                length=self._length(span) if isinstance(span, int | float) else span,
            )
            for name, span in [("horizon", self.horizon), ("gap", self.gap)]
            if span
        ]
        return Note(
            "forward_method",
            periods=len(self.periods),
            of=self.possible_periods * (len(self.periods) < self.possible_periods),
            are_several=self.possible_periods > 1,
            column=self.name,
            first=self._date(self.periods[0][0]),
            last=self._date(self.periods[-1][1]),
            spans=spans,
            ahead=ahead,
        )

    def crossed(self, time: Scheme, group: Scheme) -> Scheme:
        def sides(repeat: int) -> Integers:
            return fold_numbers(group.splits(repeat), len(self.timeline.times))

        @cache
        def splits(repeat: int) -> Splits:
            return list(self.timeline.splits(self.periods, self.gap, sides(repeat)))

        tested, later = (sum(len(test) for _, test in each(0)) for each in (splits, time.splits))
        few = Note("few_crossed", column=group.columns[0], tested=tested, later=later)
        word = "at" if self.timeline.in_days else "in"
        grid = np.c_[self.timeline.times, group.units[0].number]
        return Scheme(
            "group_time",
            group.columns + time.columns,
            Note("new_and_later", group=group.question, word=word, noun=self._noun),
            splits,
            Note("crossed_method", column=group.columns[0], tested=tested),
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

    def _length(self, amount: float) -> Note:
        unit = "day" if self.timeline.in_days else "year" * in_years(self.timeline)
        amount = round(amount, 2)
        return Note("length", amount=amount, unit=unit, is_plural=bool(unit) and amount != 1)

    def _date(self, time: float) -> str:
        return str(np.datetime64(int(time), "D")) if self.timeline.in_days else f"{time:.12g}"


def size_matched(scheme: Scheme, study: Study, seed: int) -> Scheme:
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

    return Scheme("random", [], Note("same_later_rows"), splits)
