"""What a reader should know about the scores."""

import numpy as np

from ..splitters.axes import likely_pair
from ..wording import listed
from .intervals import Interval
from .schemes import Scheme
from .scoring import Outcome, one_class_folds
from .study import Study
from .trial import Trial


def all_notes(trial: Trial, intervals: list[Interval]) -> list[str]:
    notes, lacking = [], dict[str, list[str]]()
    for scheme, interval in zip([trial.random, *trial.declared], intervals, strict=True):
        if interval.why_not:
            lacking.setdefault(interval.why_not, []).append(scheme.name)
        notes += scheme.notes + _undefined(trial.study, scheme, trial.outcome(scheme))
    notes += [f"No interval for {listed(names)}: {why}." for why, names in lacking.items()]
    if reach := trial.reach:
        notes += [reach.sentence] if reach.predictors and not reach.is_far else []
        notes += reach.notes
    return list(dict.fromkeys(notes + _coordinates(trial.study) + _rare_classes(trial.study)))


def _undefined(study: Study, scheme: Scheme, outcome: Outcome) -> list[str]:
    if lacking := one_class_folds(study, scheme, outcome):
        return [f"For {scheme.question}, {lacking} held one class only and have no AUC."]
    if np.isnan(outcome.score):
        return [f"For {scheme.question}, too few rows could be tested to give a score."]
    return []


def _rare_classes(study: Study) -> list[str]:
    counts = zip(study.classes or [], study.targets.sum(axis=0), strict=False)
    rare = sorted(f"{str(name)!r} ({count:.0f})" for name, count in counts if count < 20)
    return [f"The AUC is rough, since few rows have the class {listed(rare)}."] if rare else []


def _coordinates(study: Study) -> list[str]:
    pair = likely_pair(study.table.columns.drop(study.response))
    if study.coords is not None or not pair:
        return []
    return [f"If {pair[0]!r} and {pair[1]!r} are coordinates, give them as --coords to test space."]
