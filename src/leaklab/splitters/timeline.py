"""Cut a series into periods, and find the rows that each period's forecast may learn from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers
from .spans import Span, length


@dataclass(frozen=True)
class Timeline:
    """Each row's time as a number, which counts calendar days if `in_days`."""

    times: Floats
    in_days: bool

    @cached_property
    def dates(self) -> Floats:
        return np.unique(self.times)

    @cached_property
    def _slack(self) -> float:
        """Whole steps of a fraction, such as months as twelfths, must not depend on rounding."""
        return float(1e-12 * np.abs(self.times).max(initial=1))

    def periods_back(self, horizon: Span) -> Iterator[Floats]:
        """The first and last date of each period of this length, latest first."""
        step, dates, slack = length(horizon, self.in_days, "horizon"), self.dates, self._slack
        if step.amount <= slack:
            raise ValueError("The horizon must be above zero.")
        # Each period ends on a date that has rows, so a break in the series empties no fold.
        while len(dates):
            edge = step.before(dates[-1])
            inside = dates[dates.searchsorted(edge + slack, "right") :]
            period = inside[_drifted(inside - edge, dates[-1] - edge, slack) :]
            yield period[[0, -1]]
            dates = dates[: -len(period)]

    def last_known(self, first: float, gap: Span) -> float | None:
        """The latest date to train on for a period that starts at `first`, if there is one."""
        edge = length(gap, self.in_days, "gap").before(first)
        earlier = self.dates[self.dates < edge - self._slack][::-1]
        usable = earlier[_drifted(edge - earlier, first - edge, self._slack) :]
        return float(usable[0]) if len(usable) else None

    def splits(
        self, periods: Iterable[Floats], gap: Span = 0, sides: Integers | None = None
    ) -> Iterator[tuple[Integers, Integers]]:
        """Test each period, and train on the rows that are at least `gap` before it.

        `sides` gives each row's set of groups. Each set is then tested in turn, and its rows are
        not trained on. A set with nothing to test, or nothing to train on, is skipped.
        """
        for first, last in periods:
            if (known := self.last_known(first, gap)) is None:
                raise ValueError(
                    "No rows are left to train on before the first period. Use fewer folds, a "
                    "shorter horizon or a smaller gap."
                )
            train = np.flatnonzero(self.times <= known)
            test = np.flatnonzero((self.times >= first) & (self.times <= last))
            if sides is None:
                yield train, test
                continue
            for side in np.unique(sides[test]):
                if len(others := train[sides[train] != side]):
                    yield others, test[sides[test] == side]


def _drifted(beyond: Floats, length: float, slack: float) -> int:
    """How many dates have only drifted over the edge of a horizon or gap of this `length`.

    `beyond` holds each date's distance past the edge, nearest first. A date has drifted if it is
    near the edge and a much longer break follows it. The dates before it go with it, so that a
    survey of several days stays whole.
    """
    near, breaks = beyond[:-1] + slack, np.diff(beyond)
    drifted = np.flatnonzero((near < length / 4) & (near < breaks / 3))
    return int(drifted[-1]) + 1 if len(drifted) else 0
