"""The held-out predictions of some repeats of cross-validation, and their scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Mask
from .metrics import r2
from .rankings import Ranking, set_auc

# The folds of one repeat, in the sets that each get an AUC.
Sets = list[list[Ranking]]


@dataclass(frozen=True)
class Outcome:
    """`classes` is their number, or 0 for a quantity. `means` are the baseline's predictions."""

    y: Floats
    classes: int
    repeats: list[Sets]
    means: list[Sets]

    @cached_property
    def scores(self) -> Floats:
        return np.array(list(map(self.metric, self.repeats)))

    @property
    def score(self) -> float:
        return defined_mean(self.scores)

    @property
    def baseline(self) -> float:
        return defined_mean(list(map(self.metric, self.means)))

    @cached_property
    def held_out(self) -> Floats:
        """For each repeat and row. A row that was not tested has NaN."""
        held_out = np.full((len(self.repeats), len(self.y), self.classes or 1), np.nan)
        for repeat, sets in enumerate(self.repeats):
            for fold in (fold for folds in sets for fold in folds):
                held_out[repeat, fold.rows[: fold.own]] = fold.predicted[: fold.own]
        return held_out

    @cached_property
    def predicted(self) -> Floats:
        """Each row's mean over the repeats."""
        return defined_means(self.held_out)

    @property
    def tested(self) -> Mask:
        return ~np.isnan(self.predicted[:, 0])

    @property
    def have_one_class(self) -> list[bool]:
        """For each set of folds, whether it therefore has no AUC."""
        sets = [folds for sets in self.repeats for folds in sets] if self.classes else []
        return [bool(np.ptp(self.y[folds[0].rows]) == 0) for folds in sets]

    def score_on(self, rows: Mask) -> float:
        """As `score`, had only these rows been tested."""
        kept = [[[f.among(rows) for f in folds] for folds in sets] for sets in self.repeats]
        return defined_mean(list(map(self.metric, kept)))

    def metric(self, sets: Sets) -> float:
        """Pooled R², or AUC averaged over classes and sets of folds; NaN where it is undefined."""
        if self.classes:
            present = [self.y == at for at in range(self.classes)]
            aucs = [[set_auc(rows, at, folds) for at, rows in enumerate(present)] for folds in sets]
            return defined_mean(list(map(defined_mean, aucs)))
        folds = [fold for each in sets for fold in each if len(fold.rows)]
        if not folds or np.ptp(y := self.y[np.concatenate([fold.rows for fold in folds])]) == 0:
            return np.nan
        return float(r2(y, np.concatenate([fold.predicted[:, 0] for fold in folds])))


def defined_means(values: ArrayLike) -> Floats:
    """Means over the first axis that skip NaN, and are NaN where nothing is left."""
    count = np.count_nonzero(~np.isnan(values), axis=0)
    means: Floats = np.nansum(np.asarray(values), axis=0) / np.where(count > 0, count, np.nan)
    return means


def defined_mean(values: ArrayLike) -> float:
    return float(defined_means(values))
