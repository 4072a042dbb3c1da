"""Score a model under a scheme."""

import sys
import time
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers
from ..metrics import r2
from .models import Model
from .rankings import Ranking, set_auc
from .schemes import FOLDS, Scheme, Splits
from .study import Study

_QUIET_SECONDS = 4
_MOST_FITS = 125


@dataclass(frozen=True)
class Outcome:
    """For each repeat: the sets of folds scored, the predictions, a score and a baseline.

    A row that was not tested has NaN.
    """

    sets: list[list[list[Ranking]]]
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
    sets = [scheme.scored_together(repeat) for repeat in range(repeats)]
    wanted = [_rows_to_predict(study, *each) for each in zip(all_splits, sets, strict=True)]
    fits = Parallel(-1 if model.runs_in_threads else 1, prefer="threads", return_as="generator")(
        delayed(_predict)(study, model, train, wanted[repeat][fold], (seed + repeat) % 2**32)
        for repeat, splits in enumerate(all_splits)
        for fold, (train, _) in enumerate(splits)
    )
    held_out, scores, baselines = np.full((repeats, *targets.shape), np.nan), [], []
    rankings = []
    for repeat, splits in enumerate(all_splits):
        progress.say(f"{scheme.question} (split {repeat + 1} of {repeats})")
        fitted, means = [], []
        for (train, test), rows in zip(splits, wanted[repeat], strict=True):
            fitted.append(Ranking(rows, len(test), next(fits)))
            means.append(
                Ranking(rows, len(test), np.tile(targets[train].mean(axis=0), (len(rows), 1)))
            )
            held_out[repeat, test] = fitted[-1].predicted[: len(test)]
        rankings.append([[fitted[fold] for fold in folds] for folds in sets[repeat]])
        scores.append(metric(study, rankings[-1]))
        baselines.append(metric(study, [[means[fold] for fold in folds] for folds in sets[repeat]]))
    next(fits, None)
    return Outcome(rankings, held_out, np.array(scores), np.array(baselines))


def _rows_to_predict(study: Study, splits: Splits, sets: list[list[int]]) -> list[Integers]:
    """Each fold's own rows; and for classes, those of the later folds in its set."""
    rows = [test for _, test in splits]
    for folds in sets if study.classes else []:
        for at, fold in enumerate(folds):
            rows[fold] = np.concatenate([splits[later][1] for later in folds[at:]])
    return rows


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


def metric(study: Study, sets: list[list[Ranking]]) -> float:
    """Pooled R², or AUC averaged over classes and sets of folds; NaN where it is undefined."""
    if study.classes:
        classes = range(len(study.classes))
        return defined_mean(
            [defined_mean([set_auc(study.y == at, at, each) for at in classes]) for each in sets]
        )
    folds = [fold for each in sets for fold in each]
    if not folds or np.ptp(y := study.y[np.concatenate([fold.rows for fold in folds])]) == 0:
        return np.nan
    return float(r2(y, np.concatenate([fold.predicted[:, 0] for fold in folds])))


def one_class_folds(study: Study, scheme: Scheme, outcome: Outcome) -> str:
    """How many of the sets scored have no AUC, as "3 of 25 folds"; empty if all have one."""
    is_level = [np.ptp(study.y[each[0].rows]) == 0 for sets in outcome.sets for each in sets]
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
