"""Score a model under a scheme."""

import sys
import time
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers
from ..metrics import auc, r2
from .models import Model
from .schemes import FOLDS, Scheme
from .study import Study

_QUIET_SECONDS = 4
_MOST_FITS = 125


@dataclass(frozen=True)
class Outcome:
    """For each repeat: the sets of rows scored, their predictions, a score and a baseline.

    A row that was not tested has NaN.
    """

    tests: list[list[Integers]]
    held_out: Floats
    scores: Floats
    baselines: Floats

    @property
    def score(self) -> float:
        return defined_mean(self.scores)

    @cached_property
    def predicted(self) -> Floats:
        """Each row's mean over the repeats."""
        return defined_means(self.held_out)


@dataclass
class Progress:
    """Says what a long audit is doing, on standard error."""

    wanted: bool
    started: float = field(default_factory=time.monotonic)

    def say(self, step: str) -> None:
        if self.wanted and time.monotonic() - self.started > _QUIET_SECONDS:
            print(f"leaklab: testing {step}", file=sys.stderr, flush=True)


def count_repeats(rows: int, folds: int = FOLDS) -> int:
    """Large tables need fewer, since their scores vary less. So do schemes of very many folds."""
    return min(5 if rows <= 600 else 3 if rows <= 5000 else 2, max(1, _MOST_FITS // max(1, folds)))


def score(study: Study, model: Model, scheme: Scheme, seed: int, progress: Progress) -> Outcome:
    targets, repeats = study.targets, count_repeats(len(study.y), len(scheme.splits(0)))
    all_splits = [scheme.splits(repeat) for repeat in range(repeats)]
    tests = [scheme.scored_together(repeat) for repeat in range(repeats)]
    fits = Parallel(-1 if model.runs_in_threads else 1, prefer="threads", return_as="generator")(
        delayed(_predict)(study, model, train, test, (seed + repeat) % 2**32)
        for repeat, splits in enumerate(all_splits)
        for train, test in splits
    )
    held_out, scores, baselines = np.full((repeats, *targets.shape), np.nan), [], []
    for repeat, splits in enumerate(all_splits):
        progress.say(f"{scheme.question} (split {repeat + 1} of {repeats})")
        means = np.empty_like(targets)
        for train, test in splits:
            held_out[repeat, test], means[test] = next(fits), targets[train].mean(axis=0)
        scores.append(metric(study, tests[repeat], held_out[repeat]))
        baselines.append(metric(study, tests[repeat], means))
    next(fits, None)
    return Outcome(tests, held_out, np.array(scores), np.array(baselines))


def _predict(study: Study, model: Model, train: Integers, test: Integers, seed: int) -> Floats:
    if np.ptp(study.y[train]) == 0:
        return np.repeat(study.targets[train[:1]], len(test), axis=0)
    try:
        predicted = model.predict(train, test, seed)
    except (ValueError, TypeError) as error:
        raise ValueError(f"Fitting {model.name} failed: {error}") from error
    if not np.isfinite(predicted).all():
        raise ValueError(f"Some predictions of {model.name} are not numbers.")
    return predicted


def metric(study: Study, tests: list[Integers], predicted: Floats) -> float:
    """Pooled R², or AUC averaged over classes and folds; NaN where it is undefined."""
    if study.classes:
        return defined_mean(
            [
                defined_mean(list(map(auc, study.targets[test].T, predicted[test].T)))
                for test in tests
            ]
        )
    if not tests or np.ptp(study.y[rows := np.concatenate(tests)]) == 0:
        return np.nan
    return float(r2(study.y[rows], predicted[rows, 0]))


def one_class_folds(study: Study, scheme: Scheme, outcome: Outcome) -> str:
    """How many of the sets scored have no AUC, as "3 of 25 folds"; empty if all have one."""
    is_level = [np.ptp(study.y[test]) == 0 for tests in outcome.tests for test in tests]
    if not (study.classes and any(is_level)):
        return ""
    return f"{sum(is_level)} of {len(is_level)} {'joined ' * bool(scheme.pools)}folds"


def defined_means(values: ArrayLike) -> Floats:
    """Means over the first axis that skip NaN, and are NaN where nothing is left."""
    count = np.count_nonzero(~np.isnan(values), axis=0)
    means: Floats = np.nansum(np.asarray(values), axis=0) / np.where(count > 0, count, np.nan)
    return means


def defined_mean(values: ArrayLike) -> float:
    return float(defined_means(values))
