"""A scikit-learn splitter that trains on the past and tests on what came next."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from ..arrays import Floats, Integers
from ..reading.times import as_times
from .base import Splitter, row_values
from .dealing import deal_evenly
from .fold_numbers import check_fold_count
from .spans import Span
from .timeline import Timeline


class ForwardFolds(Splitter):
    """Hold out each of the last few periods in turn, training only on earlier dates.

    Name the dates with `date=`. Keep them in the index of `X` if the model should not see them.
    Rows may be in any order, and all rows of one date stay together.

    To test a new plot in a later year, name the plots with `group=` too. They are dealt into
    `group_splits` sets. In each period each set is tested in turn, and the model learns only from
    the other sets' earlier rows. A set with no rows in a period is skipped.

    Periods are counted back from the last date, and allow for surveys that drift. If last year's
    survey was only 350 days before this year's, a horizon of a year still holds out one survey at
    a time, and a gap of a year still skips one. The allowance is under a quarter of the horizon
    or gap, and under a third of the break between the surveys. It never shortens a gap.

    The earliest rows are never held out, so `cross_val_predict` refuses these folds. Searches and
    `cross_validate` accept them, but score each fold alone, and one row has no R². With few rows
    in a period, loop over `split` and score all the predictions together.

    Do not pass the dates as `groups=` to `permutation_test_score`. It shuffles the response only
    within a group, so with one row for each date it shuffles nothing, and gives p = 1 however
    good the model is. Use `date=` there.

    Args:
        n_splits: The number of periods to hold out.
        date: The name (or position) of the date column in `X`. It may be an index level. If None,
            pass the dates as `groups=`. Dates count by the day, and as text must be YYYY-MM-DD;
            plain numbers, such as years, work too. The day is the local one, or that of UTC if
            the times come from several zones whose days overlap.
        horizon: The length of a period, such as `"1 year"`, `"3 months"`, `"2 weeks"` or
            `"10 days"`, or a number if the dates are numbers. If None, the dates are cut into
            `n_splits + 1` runs of equal count.
        gap: How much time to leave unused just before each period, in the same form.
        group: The name (or position) of a column or index level of `X` whose groups are to be
            held out as well.
        group_splits: The number of sets of groups, or of groups if there are fewer.
        random_state: The seed for dealing the groups.

    Examples:
        >>> import pandas as pd
        >>> from leaklab import ForwardFolds
        >>> days = ["2021-06-10", "2022-06-21", "2023-06-02", "2024-06-15"]
        >>> X = pd.DataFrame({"day": days, "rain": [31, 12, 48, 25]})
        >>> folds = ForwardFolds(2, date="day", horizon="1 year")
        >>> for train, test in folds.split(X.set_index("day")):
        ...     print(train, test)
        [0 1] [2]
        [0 1 2] [3]
        >>> visits = pd.DataFrame({"plot": list("AAABBB"), "year": [2023, 2024, 2025] * 2})
        >>> folds = ForwardFolds(2, date="year", horizon=1, group="plot")
        >>> print(sorted(f"{train} {test}" for train, test in folds.split(visits)))
        ['[0 1] [5]', '[0] [4]', '[3 4] [2]', '[3] [1]']
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        date: str | int | None = None,
        horizon: Span | None = None,
        gap: Span = 0,
        group: str | int | None = None,
        group_splits: int = 5,
        random_state: int = 0,
    ) -> None:
        self.n_splits, self.date, self.horizon, self.gap = n_splits, date, horizon, gap
        self.group, self.group_splits, self.random_state = group, group_splits, random_state

    def times(self, X: Any, groups: Any = None) -> tuple[Floats, bool]:
        """Each row's time as a number, and whether that number counts calendar days."""
        found = row_values(X, groups, None if self.date is None else [self.date], "dates")
        if found.shape[1] != 1:
            raise ValueError(f"Dates must be one column, not {found.shape[1]}.")
        return as_times(found.iloc[:, 0])

    def group_numbers(self, X: Any) -> Integers | None:
        """Each row's group, numbered from 0; None if groups are not held out."""
        if self.group is None:
            return None
        labels = row_values(X, None, [self.group], "groups").iloc[:, 0]
        return pd.factorize(labels, sort=True)[0]

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        if self.group is not None and self.date is None:
            raise ValueError("With group=, name the dates with date= too.")
        if groups is not None and self.date is not None:
            # As scikit-learn's splitters do: groups= may be meant for another, in a nested search.
            warnings.warn(
                "ForwardFolds ignores groups= once it has date=. To hold out plots or sites as "
                "well, name their column with group= when you make it.",
                stacklevel=2,
            )
        timeline, sides = Timeline(*self.times(X, groups)), None
        if (group := self.group_numbers(X)) is not None:
            check_fold_count(self.group_splits, self.group_splits, "groups")
            if not group.any():
                raise ValueError(f"{self.group!r} has one group, so none can be held out.")
            sets = min(self.group_splits, group.max() + 1)
            sides = deal_evenly(np.random.default_rng(self.random_state), group, sets)
        yield from timeline.splits(self._periods(timeline), self.gap, sides)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if self.group is None:
            return self.n_splits
        if X is None:
            raise ValueError("With group=, the number of folds depends on the rows. Pass X.")
        return sum(1 for _ in self.split(X, y, groups))

    def _periods(self, timeline: Timeline) -> list[Floats]:
        """The first and last date of each period, earliest first."""
        dates = timeline.dates
        check_fold_count(self.n_splits, len(dates) - 1, "different dates after the first")
        if self.horizon is None:
            return [dates[test[[0, -1]]] for _, test in TimeSeriesSplit(self.n_splits).split(dates)]
        return list(islice(timeline.periods_back(self.horizon), self.n_splits))[::-1]
