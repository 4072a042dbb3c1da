"""Turn rows into points, standardised as the training rows are and weighted."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats, Integers
from .pairing import Predictor

# Labels get a column each, so a whole map's points would not fit in memory.
_CELLS_AT_ONCE = 4_000_000


class Scale:
    """`points` holds the training rows. Only those in `counted` set the means and spreads."""

    def __init__(self, predictors: Sequence[Predictor], weights: Floats, counted: Integers) -> None:
        varies = [np.ptp(predictor.known) > 0 for predictor in predictors]
        if not any(varies):
            raise ValueError("No predictor with a weight varies among the training rows.")
        self._predictors = [p for p, kept in zip(predictors, varies, strict=True) if kept]
        self._widths = [predictor.labels or 1 for predictor in self._predictors]
        known = self._columns([predictor.known for predictor in self._predictors])
        self._centre = known[counted].mean(axis=0)
        self._factor = np.repeat(weights[varies], self._widths) / known[counted].std(axis=0)
        self.points: Floats = (known - self._centre) * self._factor

    def new_points(self, rows: Integers) -> Iterator[tuple[Integers, Floats]]:
        """Those new rows and their points, a batch at a time."""
        size = max(1, _CELLS_AT_ONCE // sum(self._widths))
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            points = self._columns([predictor.new[batch] for predictor in self._predictors])
            points -= self._centre
            points *= self._factor
            yield batch, points

    def _columns(self, values: list[Floats | Integers]) -> Floats:
        rows = np.arange(len(values[0]))
        table = np.zeros((len(rows), sum(self._widths)))
        starts = np.cumsum([0, *self._widths[:-1]])
        for predictor, start, column in zip(self._predictors, starts, values, strict=True):
            if predictor.labels:
                table[rows, start + column] = 1
            else:
                table[:, start] = column
        return table
