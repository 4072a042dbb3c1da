"""Scores from pooled predictions, over the last axis so that many models score at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def mse(y: ArrayLike, predicted: ArrayLike) -> Any:
    """Mean squared error; for a 0/1 response and probabilities, the Brier score."""
    errors = np.asarray(y, dtype=float) - np.asarray(predicted, dtype=float)
    if not errors.size:
        raise ValueError("There are no rows to score.")
    return np.vecdot(errors, errors) / errors.shape[-1]


def rmse(y: ArrayLike, predicted: ArrayLike) -> Any:
    """Root mean squared error, in the units of the response."""
    return np.sqrt(mse(y, predicted))


def r2(y: ArrayLike, predicted: ArrayLike) -> Any:
    """1 minus the squared error as a share of the variance of `y`. It can be negative."""
    y = np.asarray(y, dtype=float)
    if (np.ptp(y, axis=-1) == 0).any():
        raise ValueError("R² needs at least two different responses: pool the predictions.")
    return 1 - mse(y, predicted) / y.var(axis=-1)


def auc(y: ArrayLike, score: ArrayLike) -> float:
    """The chance that a presence outscores an absence, ties counting half; NaN with one class."""
    present, score = np.asarray(y, dtype=bool), np.asarray(score, dtype=float)
    if np.isnan(score).any():
        raise ValueError("The scores contain missing values.")
    if present.all() or not present.any():
        return float("nan")
    absences, presences = np.sort(score[~present]), score[present]
    beaten = absences.searchsorted(presences, "left") + absences.searchsorted(presences, "right")
    return float(beaten.mean() / (2 * len(absences)))
