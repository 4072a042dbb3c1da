"""An interval for a score, from how much it moves when one independent unit is left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from scipy.stats import t

from ..arrays import Floats, Integers
from ..notes import Note
from .outcomes import Outcome, defined_means
from .rankings import Ranking, set_auc_without

FEWEST_UNITS = 10
FEWEST_WITH_A_CLASS = 5
# If one row has this share of the response's variance, R² is about that row alone.
_DECISIVE = 0.9
# The jackknife sees a unit only as held out, but each also trains the other folds' models. Nadeau
# and Bengio's (2003) allowance for that overlap, with five folds, about doubles the variance.
_FOR_TRAINING = 2


@dataclass(frozen=True, eq=False)
class Units:
    """Sets of rows whose errors are taken as independent: `number` has each row's, from 0."""

    plural: Note
    number: Integers


@dataclass(frozen=True)
class Interval:
    """`ends` is None where none can be had, and `why_not` then says why."""

    units: list[Note]
    ends: tuple[float, float] | None = None
    why_not: Note | None = None


def interval(outcome: Outcome, crossed: Sequence[Units]) -> Interval:
    """A jackknife t interval of nominally 95%, on the scale of log(1 − R²) or logit(AUC)."""
    tested, score = outcome.tested, outcome.score
    counts = [len(np.unique(units.number[tested])) for units in crossed]
    counted = [
        Note("counted", count=n, what=u.plural) for n, u in zip(counts, crossed, strict=True)
    ]
    if min(counts) < FEWEST_UNITS:
        fewest = counted[int(np.argmin(counts))]
        return Interval(counted, why_not=Note("few_units", units=fewest, fewest=FEWEST_UNITS))
    squares = (outcome.y[tested] - outcome.y[tested].mean()) ** 2
    if not outcome.classes and squares.max() > _DECISIVE * squares.sum():
        extreme = outcome.y[tested][squares.argmax()]
        return Interval(counted, why_not=Note("one_row_decides", value=extreme))
    parts = []
    for units, name in zip(crossed, counted, strict=True):
        if _holding_the_rarer(outcome.y[tested], units.number[tested]) < FEWEST_WITH_A_CLASS:
            kind = "few_with_class" if outcome.classes else "few_that_vary"
            return Interval(counted, why_not=Note(kind, units=name, fewest=FEWEST_WITH_A_CLASS))
        moved = (_auc_without if outcome.classes else _error_without)(outcome, units.number)
        parts.append(_spread(moved[np.unique(units.number[tested])]))
    variance = sum(part for part, _ in parts)
    if not (0 < variance < np.inf and (0 if outcome.classes else -np.inf) < score < 1):
        return Interval(counted, why_not=Note("no_variation"))
    freedom = variance**2 / sum(part**2 / freedom for part, freedom in parts)
    half_width = t.ppf(0.975, freedom) * np.sqrt(_FOR_TRAINING * variance) * np.array([-1, 1])
    if outcome.classes:
        low, high = expit(logit(score) + half_width / (score * (1 - score)))
    else:
        high, low = 1 - (1 - score) * np.exp(half_width)
    return Interval(counted, (float(low), float(high)))


def _holding_the_rarer(y: Floats, unit: Integers) -> int:
    values, counts = np.unique(y, return_counts=True)
    return len(np.unique(unit[y != values[counts.argmax()]]))


def _spread(moved: Floats) -> tuple[float, float]:
    """The jackknife's variance, and its degrees of freedom."""
    squares, count = (moved - moved.mean()) ** 2, len(moved)
    if not squares.sum() > 0:
        return 0, 1
    # Where a few units decide the score, its variance is known no better than from those few.
    effective = 3 * squares.sum() ** 2 / (squares**2).sum()
    return float(squares.sum() * (count - 1) / count), float(min(count - 1, effective))


def _error_without(outcome: Outcome, unit: Integers) -> Floats:
    """log(1 − R²) without each unit in turn."""
    loss = defined_means((outcome.held_out[..., 0] - outcome.y) ** 2)
    tested = ~np.isnan(loss)
    y = outcome.y[tested] - outcome.y[tested].mean()

    def others(values: Floats) -> Floats:
        rest: Floats = values.sum() - np.bincount(unit[tested], values, unit.max() + 1)
        return rest

    spread = others(y**2) - others(y) ** 2 / others(np.ones(len(y)))
    return np.log(np.maximum(others(loss[tested]) / spread, 1e-300))


def _auc_without(outcome: Outcome, unit: Integers) -> Floats:
    """The AUC, averaged over classes, folds and repeats, without each unit in turn."""
    # Both of two classes have the same AUC.
    classes = range(1 if outcome.classes == 2 else outcome.classes)

    def in_set(folds: list[Ranking]) -> Floats:
        return defined_means([set_auc_without(outcome.y == at, at, folds, unit) for at in classes])

    return defined_means([defined_means(list(map(in_set, sets))) for sets in outcome.repeats])
