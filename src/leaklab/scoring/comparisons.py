"""Judge whether a score really drops from easy folds to strict ones."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..arrays import Floats, Integers

# Near a perfect score a smaller drop will do: 0.98 for a true 0.94 hides most of the error.
_LARGE_DROP, _SMALLEST_DROP, _SHARE_OF_ERROR = 0.05, 0.02, 1 / 3
# Below these, a model has no skill for a leak to explain.
SOME_SKILL = {"R²": 0.02, "AUC": 0.55}
_BY_CHANCE = 0.01
_SHUFFLES, _FEWER_SHUFFLES, _MANY_ROWS = 999, 199, 5000


@dataclass(frozen=True)
class Comparison:
    """Two scores on the same rows. `rows` counts those, if either scheme tested others too.

    `reported` is the easy score on all of its own rows, which is what a user would quote.
    """

    metric: str
    easy: float
    strict: float
    rows: int | None = None
    reported: float = -np.inf

    @property
    def size(self) -> float:
        return self.easy - self.strict

    @property
    def is_large(self) -> bool:
        enough = np.clip((1 - self.strict) * _SHARE_OF_ERROR, _SMALLEST_DROP, _LARGE_DROP)
        return bool(self.size >= enough)

    @property
    def flatters(self) -> bool:
        return self.is_large and max(self.easy, self.reported) >= SOME_SKILL[self.metric]


def err_alike(targets: Floats, predicted: Floats, groups: Integers) -> bool:
    """Whether the rows of one group err alike, by a permutation test."""
    errors = _unexplained(targets, predicted)
    group, sizes = np.unique(groups, return_inverse=True, return_counts=True)[1:]

    def clustering(errors: Floats) -> float:
        return float(sum((np.bincount(group, column) ** 2 / sizes).sum() for column in errors.T))

    rng, seen = np.random.default_rng(0), clustering(errors) * (1 - 1e-9)
    shuffles = _SHUFFLES if len(group) <= _MANY_ROWS else _FEWER_SHUFFLES
    reached = 1
    for _ in range(shuffles):
        reached += clustering(errors[rng.permutation(len(group))]) >= seen
        if reached > _BY_CHANCE * (shuffles + 1):
            return False
    return True


def _unexplained(targets: Floats, predicted: Floats) -> Floats:
    """What is left of the response's ranks, given the best use of the predictions.

    Plain errors would not do: a model that fits noise errs alike at like rows, in any table.
    """
    columns = [targets, predicted]
    if targets.shape[1] == 1:
        columns = [rankdata(column, axis=0) for column in columns]
    y, guess = (column - column.mean(axis=0) for column in columns)
    slope = (y * guess).sum(axis=0) / np.maximum((guess**2).sum(axis=0), 1e-12)
    unexplained: Floats = y - np.maximum(slope, 0) * guess
    return unexplained
