"""Run a user's analysis on shuffled responses."""

import copy
import inspect
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers


class Shuffles:
    """Rows with the same number in `unit` swap their response as one."""

    def __init__(
        self,
        analysis: Callable[..., Any],
        X: Any,
        y: Any,
        groups: Any,
        unit: Integers,
        metric: str | None,
        count: int,
        seed: int,
    ) -> None:
        self.analysis, self.X, self.y, self.metric = analysis, X, y, metric
        takes_groups = "groups" in inspect.signature(analysis).parameters
        self.passed = {"groups": groups} if takes_groups else {}
        rng, first_row = np.random.default_rng(seed), np.unique(unit, return_index=True)[1]
        self.orders = [rng.permutation(first_row)[unit] for _ in range(count)]
        self.by_group = len(first_row) < len(unit)

    @cached_property
    def null(self) -> Floats:
        return np.array([self.score(rows) for rows in self.orders])

    def score(self, rows: Integers) -> float:
        """With the responses of `rows` in place of the real ones."""
        score, returned = self._run(self.X, _take(self.y, rows))
        if not np.isfinite(score):
            raise ValueError(f"The analysis must return a score, but returned {returned!r}.")
        return score

    def without_predictors(self) -> Floats | None:
        """The first shuffles' scores when all rows look alike; None if that is refused."""
        try:
            alike = _take(self.X, np.zeros_like(self.orders[0]))
            with warnings.catch_warnings(action="ignore"):
                return np.array(
                    [self._run(alike, _take(self.y, rows))[0] for rows in self.orders[:10]]
                )
        except Exception:  # The user's code may raise anything.
            return None

    def shrink(self) -> bool:
        """Whether the score shrinks with the response, as an error does and R² does not."""
        null = self.null
        try:
            smaller, _ = self._run(self.X, _take(np.divide(self.y, 16), self.orders[0]))
        except ValueError:
            return False  # An analysis that cuts the response into classes.
        return bool(abs(null.mean()) > 3 * null.std() and abs(smaller) < abs(null[0]) / 6)

    def pool_errors(self) -> bool:
        """Whether one wild response weighs as much as in a pooled RMSE, and not as in a mean."""
        y = _take(self.y, self.orders[0])
        spike = 1000 * np.ptp(np.asarray(y, dtype=float)) * (np.arange(len(y)) == len(y) // 2)
        return bool(self._run(self.X, y + spike)[0] > 0.7 * np.sqrt(np.mean(spike**2)))

    def _run(self, X: Any, y: Any) -> tuple[float, Any]:
        # A copy, so that an analysis that edits its input cannot spoil later runs.
        returned = self.analysis(copy.deepcopy(X), y, **self.passed)
        try:
            scores = np.asarray(returned, dtype=float)
        except (TypeError, ValueError):
            return np.nan, returned
        if self.metric == "rmse":
            return float(np.sqrt(np.mean(scores**2))), returned
        return float(np.mean(np.abs(scores) if self.metric in ("mae", "mse") else scores)), returned


def _take(values: Any, rows: Integers) -> Any:
    """Under the old row labels, so that pandas cannot put them back in place."""
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.iloc[rows].set_axis(values.index)
    return (values if hasattr(values, "tocsr") else np.array(values))[rows]
