"""Pairs of changed responses. Every new value is another row's, so counts stay counts."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..arrays import Floats, Integers
from ..study.response import MANY_CLASSES

STEP = 0.15
_ENOUGH_OF_A_CLASS = 12
_MOST_DRAWS = 50
# Still unbalanced enough for a script that oversamples the rare class to half the other.
_COMMONEST = 0.7

# For each record, the record whose response it takes: in one run, and in its mirror image.
Pair = tuple[Integers, Integers]


@dataclass(frozen=True)
class Nudger:
    y: Floats
    ranks: Floats
    # The number of each record's value, in a small type that sorts quickly.
    codes: Integers
    without_ties: Integers | None

    @classmethod
    def of(cls, y: Floats) -> "Nudger":
        values, codes = np.unique(y, return_inverse=True)
        order = y.argsort() if len(values) == len(y) else None
        return cls(y, rankdata(y) / len(y), codes.astype(np.min_scalar_type(len(values))), order)

    def random(self, rng: np.random.Generator) -> Pair:
        """Each response moves up or down the ranks by a toss of its own coin; then the reverse."""
        count = len(self.y)
        order = self._order(rng)
        place, step = np.empty(count, int), max(1, round(STEP * count))
        place[order] = np.arange(count)
        up, down = order[np.minimum(place + step, count - 1)], order[np.maximum(place - step, 0)]
        for _ in range(_MOST_DRAWS):
            heads = rng.random(count) < 0.5
            pair = np.where(heads, up, down), np.where(heads, down, up)
            if all(map(self._keeps_classes, pair)):
                break
        return pair

    def planted(self, along: Floats, rng: np.random.Generator, bold: bool = False) -> Pair:
        """The same responses, dealt so that they rise with `along`; then so that they fall.

        If `bold`, rare values are dealt more often, for a model that seldom dares predict them.
        """
        # A little noise, since many models cannot fit a perfect relation.
        blurred = rankdata(along) / len(along) + rng.normal(0, 0.08, len(along))
        place, order = blurred.argsort().argsort(), self._order(rng)
        codes, counts = self.codes[order], np.bincount(self.codes)
        if bold and (share := counts.max() / len(order)) > _COMMONEST:
            weights = np.where(
                codes == counts.argmax(), _COMMONEST / share, (1 - _COMMONEST) / (1 - share)
            )
            order = order[np.searchsorted(weights.cumsum(), np.arange(len(order)) + 0.5)]
        return order[place], order[::-1][place]

    def _order(self, rng: np.random.Generator) -> Integers:
        if self.without_ties is not None:
            return self.without_ties
        shuffled = rng.permutation(len(self.y))
        return shuffled[self.codes[shuffled].argsort(kind="stable")]

    def _keeps_classes(self, donors: Integers) -> bool:
        """Stratified folds and SMOTE need several rows of each class."""
        if self.codes.max() >= MANY_CLASSES:
            return True
        before = np.bincount(self.codes)
        after = np.bincount(self.codes[donors], minlength=len(before))
        return bool((after >= np.minimum(0.7 * before, _ENOUGH_OF_A_CLASS))[before >= 5].all())
