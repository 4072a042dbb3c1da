"""The AUC, from pairs of rows that one fit predicted.

Each fit has its own level, which follows its training rows. Ranking the predictions of several
fits together would score those levels, and move even a constant model off 0.5.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from .metrics import auc


@dataclass(frozen=True)
class Ranking:
    """One fit's predictions for `rows`: first the `own` rows of its fold, then any later ones.

    Its pairs are those with at least one of its own rows. The rest belong to a later fit.
    """

    rows: Integers
    own: int
    predicted: Floats

    def among(self, rows: Mask) -> "Ranking":
        kept = rows[self.rows]
        return Ranking(self.rows[kept], int(kept[: self.own].sum()), self.predicted[kept])

    def signed_parts(self) -> list[tuple[int, Integers, Floats]]:
        """All pairs of the rows, less those of two later rows."""
        later = (-1, self.rows[self.own :], self.predicted[self.own :])
        return [(1, self.rows, self.predicted)] + [later] * (len(self.rows) > self.own)


def set_auc(present: Mask, at: int, rankings: list[Ranking]) -> float:
    """The AUC of class `at`, whose rows are `present`, over the pairs of all `rankings`."""
    wins, pairs = 0.0, 0
    for ranking in rankings:
        for sign, rows, chances in ranking.signed_parts():
            if count := int(present[rows].sum()) * int((~present[rows]).sum()):
                wins += sign * count * auc(present[rows], chances[:, at])
                pairs += sign * count
    return wins / pairs if pairs else np.nan


def set_auc_without(present: Mask, at: int, rankings: list[Ranking], unit: Integers) -> Floats:
    """`set_auc`, without each unit in turn."""
    counts = np.zeros((2, unit.max() + 1))
    for ranking in rankings:
        for sign, rows, chances in ranking.signed_parts():
            counts += sign * _count_without(
                present[rows], chances[:, at], unit[rows], unit.max() + 1
            )
    wins, pairs = counts
    without: Floats = wins / np.where(pairs > 0, pairs, np.nan)
    return without


def _count_without(present: Mask, chance: Floats, unit: Integers, units: int) -> Floats:
    """Without each unit: the pairs of a presence and an absence in the right order, and all."""

    def total(values: Floats | Mask) -> Floats:
        return np.bincount(unit, values, units).astype(float)

    def beaten(within: Integers) -> Floats:
        """How many rows of the other class each row outscores, ties counting half."""
        scores = pd.Series(chance)
        ranks = scores.groupby(within).rank() - scores.groupby(2 * within + present).rank()
        return np.asarray(ranks, dtype=float)

    overall, presences = beaten(np.zeros_like(unit)), present.sum()
    touching = total(np.where(present, overall, presences - overall))
    wins = overall[present].sum() - touching + total(beaten(unit) * present)
    pairs = (presences - total(present)) * ((~present).sum() - total(~present))
    return np.array([wins, pairs])
