"""An interval for a score, from how much it moves when one independent unit is left out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from scipy.stats import t

from ..arrays import Floats, Integers, Mask
from .rankings import Ranking, set_auc_without
from .schemes import Scheme
from .scoring import Outcome, defined_means
from .study import Study

FEWEST_UNITS = 10
FEWEST_WITH_A_CLASS = 5
# The jackknife sees a unit only as held out, but each also trains the other folds' models. Nadeau
# and Bengio's (2003) allowance for that overlap, with five folds, about doubles the variance.
_FOR_TRAINING = 2


@dataclass(frozen=True)
class Interval:
    """`ends` is None where none can be had, and `why_not` then says why."""

    units: str
    ends: tuple[float, float] | None = None
    why_not: str = ""


def interval(study: Study, scheme: Scheme, outcome: Outcome) -> Interval:
    """A jackknife t interval of nominally 95%, on the scale of log(1 − R²) or logit(AUC)."""
    tested = ~np.isnan(outcome.predicted[:, 0])
    counts = [len(np.unique(units.number[tested])) for units in scheme.units]
    named = [f"{count:,} {units.plural}" for count, units in zip(counts, scheme.units, strict=True)]
    counted, score = " by ".join(named), outcome.score
    if min(counts) < FEWEST_UNITS:
        fewest = named[int(np.argmin(counts))]
        return Interval(counted, why_not=f"only {fewest} were tested, and it takes {FEWEST_UNITS}")
    parts = []
    for units, name in zip(scheme.units, named, strict=True):
        if _holding_the_rarer(study, units.number, tested) < FEWEST_WITH_A_CLASS:
            what = "the rarer class" if study.classes else "a response other than the commonest"
            return Interval(counted, why_not=f"under {FEWEST_WITH_A_CLASS} of {name} have {what}")
        moved = (_auc_without if study.classes else _error_without)(study, outcome, units.number)
        parts.append(_spread(moved[np.unique(units.number[tested])]))
    variance = sum(part for part, _ in parts)
    if not (0 < variance < np.inf and (0 if study.classes else -np.inf) < score < 1):
        return Interval(counted, why_not="the score does not vary between the tested rows")
    freedom = variance**2 / sum(part**2 / freedom for part, freedom in parts)
    reach = t.ppf(0.975, freedom) * np.sqrt(_FOR_TRAINING * variance) * np.array([-1, 1])
    if study.classes:
        low, high = expit(logit(score) + reach / (score * (1 - score)))
    else:
        high, low = 1 - (1 - score) * np.exp(reach)
    return Interval(counted, (float(low), float(high)))


def _holding_the_rarer(study: Study, unit: Integers, tested: Mask) -> int:
    y = study.y[tested]
    values, counts = np.unique(y, return_counts=True)
    return len(np.unique(unit[tested][y != values[counts.argmax()]]))


def _spread(moved: Floats) -> tuple[float, float]:
    """The jackknife's variance, and its degrees of freedom."""
    squares, count = (moved - moved.mean()) ** 2, len(moved)
    if not squares.sum() > 0:
        return 0, 1
    # Where a few units decide the score, its variance is known no better than from those few.
    effective = 3 * squares.sum() ** 2 / (squares**2).sum()
    return float(squares.sum() * (count - 1) / count), float(min(count - 1, effective))


def _error_without(study: Study, outcome: Outcome, unit: Integers) -> Floats:
    """log(1 − R²) without each unit in turn."""
    loss = defined_means((outcome.held_out[..., 0] - study.y) ** 2)
    tested = ~np.isnan(loss)
    y = study.y[tested] - study.y[tested].mean()

    def others(values: Floats) -> Floats:
        rest: Floats = values.sum() - np.bincount(unit[tested], values, unit.max() + 1)
        return rest

    spread = others(y**2) - others(y) ** 2 / others(np.ones(len(y)))
    return np.log(np.maximum(others(loss[tested]) / spread, 1e-300))


def _auc_without(study: Study, outcome: Outcome, unit: Integers) -> Floats:
    """The AUC, averaged over classes, folds and repeats, without each unit in turn."""
    # Both of two classes have the same AUC.
    classes = range(1 if study.targets.shape[1] == 2 else study.targets.shape[1])

    def in_set(folds: list[Ranking]) -> Floats:
        return defined_means([set_auc_without(study.y == at, at, folds, unit) for at in classes])

    return defined_means([defined_means(list(map(in_set, sets))) for sets in outcome.sets])
