"""Fit a model in each fold of a scheme."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed

from ..arrays import Floats, Integers
from ..notes import Note
from ..scoring.outcomes import Outcome
from ..scoring.rankings import Ranking
from ..study.study import Study
from .models import Model
from .schemes.scheme import FOLDS, Scheme, Splits

_MOST_FITS = 125
# Large tables need fewer repeats, since their scores vary less.
_REPEATS_UP_TO = {600: 5, 5000: 3, np.inf: 2}

Progress = Callable[[Note], None]


def count_repeats(rows: int, folds: int = FOLDS) -> int:
    repeats = next(count for most, count in _REPEATS_UP_TO.items() if rows <= most)
    return min(repeats, max(1, _MOST_FITS // max(1, folds)))


def cross_validate(
    study: Study, model: Model, scheme: Scheme, seed: int, progress: Progress
) -> Outcome:
    repeats = count_repeats(len(study.y), len(scheme.splits(0)))
    all_splits = [scheme.splits(repeat) for repeat in range(repeats)]
    sets = [scheme.scored_together(repeat) for repeat in range(repeats)]
    wanted = [_rows_to_predict(study, *each) for each in zip(all_splits, sets, strict=True)]
    fits = Parallel(-1 if model.runs_in_threads else 1, prefer="threads", return_as="generator")(
        delayed(_predict)(study, model, train, wanted[repeat][fold], (seed + repeat) % 2**32)
        for repeat, splits in enumerate(all_splits)
        for fold, (train, _) in enumerate(splits)
    )
    outcome = Outcome(study.y, len(study.classes or []), [], [])
    for repeat, splits in enumerate(all_splits):
        progress(Note("testing", question=scheme.question, split=repeat + 1, splits=repeats))
        fitted, means = [], []
        for (train, test), rows in zip(splits, wanted[repeat], strict=True):
            fitted.append(Ranking(rows, len(test), next(fits)))
            mean = np.broadcast_to(study.targets[train].mean(axis=0), fitted[-1].predicted.shape)
            means.append(Ranking(rows, len(test), mean))
        outcome.repeats.append([[fitted[fold] for fold in folds] for folds in sets[repeat]])
        outcome.means.append([[means[fold] for fold in folds] for folds in sets[repeat]])
    next(fits, None)
    return outcome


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
