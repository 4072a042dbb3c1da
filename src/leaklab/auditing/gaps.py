"""Judge whether a score really drops from easy folds to strict ones."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..arrays import Floats, Integers, Mask
from ..wording import number
from .schemes import Scheme
from .study import Study
from .trial import Trial

SMALLEST_DROP = 0.05
# Below these, a model has no skill for a leak to explain.
SOME_SKILL = {"R²": 0.02, "AUC": 0.55}
CHANCE = 0.01
_SHUFFLES = 999


@dataclass(frozen=True)
class Gap:
    """Two scores, in the metric that the report prints."""

    metric: str
    easy: float
    strict: float

    @property
    def drop(self) -> float:
        return self.easy - self.strict

    @property
    def is_large(self) -> bool:
        """Near a perfect score, less will do: 0.98 for a true 0.94 hides most of the error."""
        return bool(self.drop >= np.clip((1 - self.strict) / 3, 0.02, SMALLEST_DROP))

    @property
    def flatters(self) -> bool:
        return self.is_large and self.easy >= SOME_SKILL[self.metric]

    def in_words(self, easy: str, strict: str) -> str:
        scores = number(self.easy, 2), number(self.strict, 2)
        return f"{self.metric} is {scores[0]} {easy}, but {scores[1]} {strict}."


def errors_cluster(trial: Trial, scheme: Scheme) -> bool:
    """Whether rows of one bunch err alike under `scheme`, by a permutation test.

    Only then can they give each other away. A drop in the score cannot show that by itself when
    a few rare presences or huge counts decide the score.
    """
    if (bunch := scheme.bunches) is None:
        return False
    study, predicted = trial.study, trial.outcome(scheme).predicted
    tested = ~np.isnan(predicted[:, 0])
    if tested.any() and _err_alike(_unexplained(study, predicted[tested], tested), bunch[tested]):
        return True
    if tested.all():
        return False
    # Forward folds leave rows untested. The random folds' predictions for those add evidence,
    # unless the leak is so strong that they have already used up the likeness.
    filled = np.where(tested[:, None], predicted, trial.outcome(trial.random).predicted)
    return _err_alike(_unexplained(study, filled, np.ones_like(tested)), bunch)


def _err_alike(errors: Floats, bunches: Integers) -> bool:
    bunch, sizes = np.unique(bunches, return_inverse=True, return_counts=True)[1:]

    def clustering(errors: Floats) -> float:
        return float(sum((np.bincount(bunch, column) ** 2 / sizes).sum() for column in errors.T))

    rng, seen = np.random.default_rng(0), clustering(errors) * (1 - 1e-9)
    shuffles = _SHUFFLES if len(bunch) <= 5000 else _SHUFFLES // 5
    reached = 1
    for _ in range(shuffles):
        reached += clustering(errors[rng.permutation(len(bunch))]) >= seen
        if reached > CHANCE * (shuffles + 1):
            return False
    return True


def _unexplained(study: Study, predicted: Floats, rows: Mask) -> Floats:
    """What is left of the response's ranks, given the best use of the predictions.

    Plain errors would not do: a model that fits noise errs alike at like rows, in any table.
    """
    columns = [study.targets[rows], predicted]
    if not study.classes:
        columns = [rankdata(column, axis=0) for column in columns]
    y, guess = (column - column.mean(axis=0) for column in columns)
    slope = (y * guess).sum(axis=0) / np.maximum((guess**2).sum(axis=0), 1e-12)
    unexplained: Floats = y - np.maximum(slope, 0) * guess
    return unexplained
