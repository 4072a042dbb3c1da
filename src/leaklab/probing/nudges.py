"""Pairs of changed responses. Every new value is another row's, so counts stay counts."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..arrays import Floats, Integers

STEP = 0.15
_ENOUGH_OF_A_CLASS = 12
_MOST_DRAWS = 50

# For each record, the record whose response it takes: in one run, and in its mirror image.
Pair = tuple[Integers, Integers]


@dataclass(frozen=True)
class Nudger:
    y: Floats
    ranks: Floats
    # Each record's class, where the response has few enough values for a script to count them.
    classes: Integers | None

    @classmethod
    def of(cls, y: Floats) -> "Nudger":
        values, codes = np.unique(y, return_inverse=True)
        return cls(y, rankdata(y) / len(y), codes if len(values) <= 30 else None)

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

    def planted(self, along: Floats, rng: np.random.Generator) -> Pair:
        """The same responses, dealt so that they rise with `along`; then so that they fall."""
        # A little noise, since many models cannot fit a perfect relation.
        blurred = rankdata(along) / len(along) + rng.normal(0, 0.08, len(along))
        place, order = blurred.argsort().argsort(), self._order(rng)
        return order[place], order[::-1][place]

    def _order(self, rng: np.random.Generator) -> Integers:
        shuffled = rng.permutation(len(self.y))
        return shuffled[self.y[shuffled].argsort()]

    def _keeps_classes(self, donors: Integers) -> bool:
        """Stratified folds and SMOTE need several rows of each class."""
        if self.classes is None:
            return True
        before = np.bincount(self.classes)
        after = np.bincount(self.classes[donors], minlength=len(before))
        return bool((after >= np.minimum(0.7 * before, _ENOUGH_OF_A_CLASS))[before >= 5].all())
