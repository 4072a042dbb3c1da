"""How far predictions follow the responses that they must not see, and whether that is chance."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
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
    # For a planted signal, the ranks of what it was planted along.
    along: Floats | None = None


@dataclass
class Question:
    """`forbidden` turns the change in all responses into the one that each record must not see."""

    kind: str
    column: str | None
    forbidden: Callable[[Floats], Floats]
    # Whether the folds that answer this question might be stratified by the response.
    may_stratify: bool = True
    # For each pair: the echo's numerator, the same without the shift common to all predictions,
    # and the denominator.
    sums: list[tuple[float, float, float]] = field(default_factory=list)
    # For each pair: the echoes of some honest models, which are known to average zero.
    controls: list[Floats] = field(default_factory=list)

    def add(self, change: Change, honest: Floats) -> None:
        tested = ~np.isnan(change.predicted)
        moved = change.predicted[tested]
        # Weighted by ranks, or a few huge counts would decide everything.
        weight = self.forbidden(change.rank)[tested]
        raw = float(weight @ moved)
        # Stratified folds let every response move all predictions alike, which is no leak.
        # That shift is measured where it counts, since it is larger for some rows than others.
        shift = np.average(moved, weights=weight**2) if weight.any() else 0
        common = weight.sum() * shift if self.may_stratify else 0
        repeated = float(weight @ self.forbidden(change.response)[tested])
        self.sums.append((raw, raw - common, repeated))
        if self.column is None:
            self.controls.append(weight @ honest[tested])

    def by_pair(self) -> Floats | None:
        """Each pair's echo, raw and without the common shift; None if nothing could be asked."""
        sums = np.array(self.sums)
        if np.count_nonzero(sums[:, 2]) < 3:
            return None
        echoes: Floats = sums[:, :2] / sums[:, 2].mean()
        return (
            _with_control_variates(echoes, np.array(self.controls))
            if len(self.controls) >= 20
            else echoes
        )


def _with_control_variates(echoes: Floats, controls: Floats) -> Floats:
    """Take out the noise that each pair's coins give to any honest model (control variates).

    The slopes for a pair come from the other pairs, so that its expected echo is unchanged.
    """
    design = np.c_[np.ones(len(controls)), controls / (controls.std(axis=0) + 1e-300)]
    others = (np.arange(len(controls)) != pair for pair in range(len(controls)))
    slopes = np.array([np.linalg.lstsq(design[rest], echoes[rest])[0][1:] for rest in others])
    return np.asarray(echoes - np.einsum("pl,ple->pe", design[:, 1:], slopes), dtype=float)


def honest_models(subject: Subject) -> Callable[[Floats], Floats]:
    """How a mean, and a regression, would move if neither could see a record's own response."""
    numbers = subject.columns.select_dtypes(float)
    X = np.nan_to_num((numbers - numbers.mean()).to_numpy(float))
    likeness = abs(subject.y @ X) / (np.linalg.norm(X, axis=0) + 1e-300)
    basis = np.linalg.qr(X[:, np.argsort(-likeness)[: min(12, len(X) // 5)]])[0]
    leverage = (basis**2).sum(axis=1)
    return lambda dy: np.c_[dy.sum() - dy, basis @ (dy @ basis) - leverage * dy]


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


def centred(pattern: Floats, values: Floats) -> tuple[Floats, Floats]:
    known = ~np.isnan(values)
    if not known.any():
        return pattern[known], values[known]
    return pattern[known] - pattern[known].mean(), values[known] - values[known].mean()


def cosine(pattern: Floats, values: Floats) -> float:
    a, b = centred(pattern, values)
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-12))


def questions_for(subject: Subject) -> list[Question]:
    copied = subject.is_copied
    questions = [Question("own", None, lambda change: change * ~copied)]
    # Filling gaps from the response acts on these rows alone, and shows sooner in them.
    gappy = subject.columns.isna().any(axis="columns").to_numpy() & ~copied
    if gappy.sum() >= 10 and gappy.mean() < 0.9:
        questions.append(Question("own", None, lambda change: change * gappy))
    if copied.any():
        questions.append(Question("copies", None, lambda change: change * copied))
    for name, group in subject.groups.items():
        # Whole groups are stratified by class, or by a response that is the group's own.
        is_fixed = bool(pd.Series(subject.y).groupby(group).nunique().max() == 1)
        may_stratify = subject.labels is not None or is_fixed
        questions.append(Question("group", name, _group_mates(group), may_stratify))
    if subject.time:
        name, date = subject.time
        # Shuffled folds lean on the next date, and folds in blocks on all the later ones.
        reaches = (_later(date, n) for n in (1, date.max() + 1))
        questions += [Question("future", name, later, may_stratify=False) for later in reaches]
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
