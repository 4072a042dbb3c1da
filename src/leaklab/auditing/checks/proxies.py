"""Find predictors that by themselves nearly give the response away."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import chi2, rankdata

from ...arrays import Floats, Integers
from ...notes import Note
from ...reading.parsing import Column
from ...scoring.metrics import auc, r2
from ...splitters.fold_numbers import fold_numbers, training_mean
from ...study.study import Study
from ...study.units import candidates
from ..schemes.scheme import whole_groups
from ..user_estimator import picks_its_columns
from .inquiry import Inquiry, Leak

_SEVERITY = 300
_SUSPECT_R2, _SUSPECT_AUC, _SUSPECT_SHARE_OF_CLASSES = 0.85, 0.97, 0.75
# The chance that any one of a table's predictors comes this close by accident.
_BY_CHANCE = 0.01
_ROWS_IN_A_BIN, _FEWEST_BINS = 12, 4


@dataclass(frozen=True)
class _Suspect:
    name: str
    score: float
    measure: str


def check_proxies(inquiry: Inquiry) -> None:
    validation, study = inquiry.validation, inquiry.validation.study
    # Groups are kept whole, so that a column that merely names one is not blamed.
    hidden = (each.group for each in candidates(study) if each.is_unit) if not study.groups else ()
    group = next(iter(study.groups.values() or hidden), None)
    splits, units = validation.random.splits, len(study.y)
    if group is not None:
        group = pd.factorize(group)[0]
        splits = whole_groups(study, group, validation.options.seed)
        if len(np.unique(np.c_[group, study.y], axis=0)) == group.max() + 1:
            units = group.max() + 1
    if not (suspects := _giveaways(study, fold_numbers(splits(0), len(study.y)), units)):
        return
    first, names = suspects[0], [suspect.name for suspect in suspects]
    evidence = Note(f"alone_{first.measure}", score=first.score)
    problem = Note(
        "proxy_leak",
        column=first.name,
        response=study.response,
        evidence=evidence,
        others=names[1:],
    )
    leak = Leak("proxy", names, problem, Note("proxy_repair"), "proxies", _SEVERITY)
    if len(names) == study.X.shape[1] or picks_its_columns(validation.options.model):
        inquiry.leaks.append(leak)
        return
    without = validation.rerun(validation.options.adding(exclude=names))
    drop = inquiry.compare(validation.random, without.random, without)
    scores = Note("with_and_without", after=inquiry.after, scores=drop, columns=names)
    problem = Note("joined", first=problem, second=scores)
    inquiry.add(replace(leak, problem=problem), without, without.random)
    inquiry.go_on_with(without, names)


def _giveaways(study: Study, folds: Integers, units: int) -> list[_Suspect]:
    """The strongest first. `units` is the number of independent responses."""
    ranks = rankdata(study.y)
    suspects = []
    for name in study.X.columns:
        column = study.X[name]
        bins = _bins(column)
        numbers = column.to_numpy() if column.dtype.kind == "f" and column.notna().all() else None
        if study.classes:
            found = _of_classes(name, study.targets, numbers, bins, folds)
        else:
            found = _of_numbers(name, study.y, ranks, numbers, bins, folds)
        if found and _chance(study, numbers, bins, units) * study.ranked.shape[1] < _BY_CHANCE:
            suspects.append(found)
    return sorted(suspects, key=lambda suspect: (-round(suspect.score, 9), suspect.name))


def _of_classes(
    name: str, targets: Floats, numbers: Floats | None, bins: Integers, folds: Integers
) -> _Suspect | None:
    classes = list(targets.T[: 1 if targets.shape[1] == 2 else None])
    guesses = [_from_bins(target, bins, folds) for target in classes]
    explained = np.mean(list(map(r2, classes, guesses)))
    if numbers is not None and len(classes) == 1:
        guesses.append(numbers * np.sign(auc(classes[0], numbers) - 0.5))
        score = max(auc(classes[0], guess) for guess in guesses)
    else:
        score = float(np.mean(list(map(auc, classes, guesses))))
    is_suspect = score >= _SUSPECT_AUC or explained >= _SUSPECT_SHARE_OF_CLASSES
    return _Suspect(name, score, "auc") if is_suspect else None


def _of_numbers(
    name: str, y: Floats, ranks: Floats, numbers: Floats | None, bins: Integers, folds: Integers
) -> _Suspect | None:
    plain, ranked = (float(r2(target, _from_bins(target, bins, folds))) for target in (y, ranks))
    if numbers is not None:
        # Bins blur a straight line when rows are few. One huge count must not make the line.
        ranked = max(ranked, _on_a_line(rankdata(numbers), ranks))
        rest = np.arange(len(y)) != np.abs(y - y.mean()).argmax()
        plain = max(plain, min(_on_a_line(numbers, y), _on_a_line(numbers[rest], y[rest])))
    if plain >= _SUSPECT_R2:
        return _Suspect(name, plain, "r2")
    return _Suspect(name, ranked, "ranks") if ranked >= _SUSPECT_R2 else None


def _on_a_line(x: Floats, y: Floats) -> float:
    return float(np.corrcoef(x, y)[0, 1] ** 2) if np.ptp(x) and np.ptp(y) else 0


def _chance(study: Study, numbers: Floats | None, bins: Integers, units: int) -> float:
    """The p-value of the plainest link between one predictor and the response."""
    targets = study.targets if study.classes else rankdata(study.targets, axis=0)
    targets = (targets - targets.mean(axis=0)) / targets.std(axis=0)
    sizes = np.bincount(bins)
    share = max((np.bincount(bins, y) ** 2 / sizes).sum() for y in targets.T) / len(bins)
    chance = chi2.sf((units - 1) * share, len(sizes) - 1)
    if numbers is not None:
        share = max(np.corrcoef(rankdata(numbers), y)[0, 1] ** 2 for y in targets.T)
        chance = min(chance, chi2.sf((units - 1) * share, 1))
    return float(chance)


def _bins(column: Column) -> Integers:
    """Labels as they are, numbers in bins of equal count, and missing as a bin of its own."""
    count = max(len(column) // _ROWS_IN_A_BIN, _FEWEST_BINS)
    if column.dtype.kind == "f" and column.nunique() > count:
        return pd.factorize(np.ceil(column.rank(pct=True) * count), use_na_sentinel=False)[0]
    return pd.factorize(column, use_na_sentinel=False)[0]


def _from_bins(target: Floats, bins: Integers, folds: Integers) -> Floats:
    guess = training_mean(target, bins, folds)
    return np.where(np.isnan(guess), training_mean(target, np.zeros_like(bins), folds), guess)
