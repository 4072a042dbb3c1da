"""How far predictions follow the responses that they must not see, and whether that is chance."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import t as student

from ..arrays import Floats, Integers
from .subject import Subject


@dataclass(frozen=True)
class Change:
    """What differed between the two runs of a pair, for each record."""

    rank: Floats
    response: Floats
    # NaN unless both runs predicted the record.
    predicted: Floats


@dataclass
class Question:
    """`forbidden` turns the change in all responses into the one that each record must not see."""

    kind: str
    column: str | None
    forbidden: Callable[[Floats], Floats]
    # For each pair: the echo's numerator, the same without the shift common to all predictions,
    # and the denominator.
    sums: list[tuple[float, float, float]] = field(default_factory=list)

    def add(self, change: Change) -> None:
        tested = ~np.isnan(change.predicted)
        moved = change.predicted[tested]
        # Weighted by ranks, or a few huge counts would decide everything.
        weight = self.forbidden(change.rank)[tested]
        raw = float(weight @ moved)
        # Stratified folds let every response move all predictions alike, which is no leak.
        # Folds that go forward in time are never stratified.
        common = weight.sum() * moved.mean() if tested.any() and self.kind != "future" else 0
        repeated = float(weight @ self.forbidden(change.response)[tested])
        self.sums.append((raw, raw - common, repeated))

    def by_pair(self) -> Floats | None:
        """Each pair's echo, raw and without the common shift; None if nothing could be asked."""
        sums = np.array(self.sums)
        return sums[:, :2] / sums[:, 2].mean() if np.count_nonzero(sums[:, 2]) >= 3 else None


def p_value(echoes: Floats) -> float:
    """One-sided, that both columns have a mean above zero. Pairs are independent of each other."""
    # The floor keeps rounding error from passing for an echo.
    errors = np.maximum(echoes.std(axis=0, ddof=1) / len(echoes) ** 0.5, 1e-9)
    return float(student.sf((echoes.mean(axis=0) / errors).min(), len(echoes) - 1))


def interval(echoes: Floats) -> tuple[float, float, float]:
    """The echo, with its 95% confidence interval."""
    mean, count = float(echoes[:, 0].mean()), len(echoes)
    half = float(student.isf(0.025, count - 1) * echoes[:, 0].std(ddof=1) / count**0.5)
    return mean, mean - half, mean + half


def questions_for(subject: Subject) -> list[Question]:
    copied = subject.is_copied
    questions = [Question("own", None, lambda change: change * ~copied)]
    if copied.any():
        questions.append(Question("copies", None, lambda change: change * copied))
    for name, group in subject.groups.items():
        questions.append(Question("group", name, _group_mates(group)))
    if subject.time:
        name, date = subject.time
        # Shuffled folds lean on the next date, and folds in blocks on all the later ones.
        questions += [Question("future", name, _later(date, n)) for n in (1, date.max() + 1)]
    return questions


def _group_mates(group: Integers) -> Callable[[Floats], Floats]:
    others = np.maximum(np.bincount(group)[group] - 1, 1)
    return lambda change: (np.bincount(group, change)[group] - change) / others


def _later(date: Integers, dates: int) -> Callable[[Floats], Floats]:
    """The mean over the rows of the next so many dates."""
    last = np.minimum(date + dates, date.max())

    def total(values: Floats) -> Floats:
        so_far = np.bincount(date, values).cumsum()
        return np.asarray(so_far[last] - so_far[date], dtype=float)

    rows = np.maximum(total(np.ones(len(date))), 1)
    return lambda change: total(change) / rows
