"""The audit itself: split, score and check."""

from dataclasses import dataclass

import numpy as np

from ..notes import Note
from ..scoring.intervals import Interval, interval
from ..scoring.outcomes import Outcome
from ..splitters.axes import likely_pair
from ..study.study import Study
from .checks.copies import check_copies
from .checks.counters import check_counters
from .checks.drops import check_declared, check_extrapolation
from .checks.hidden_groups import check_hidden_groups
from .checks.inquiry import Inquiry, Leak
from .checks.proxies import check_proxies
from .schemes.scheme import Scheme
from .validation import Validation

# With fewer rows of a class, its AUC is rough.
_ENOUGH_OF_A_CLASS = 20


@dataclass(frozen=True)
class Scored:
    scheme: Scheme
    outcome: Outcome
    interval: Interval


@dataclass(frozen=True)
class Audit:
    """`leaks` come worst first. `doubts` are no findings, but must not be passed over."""

    validation: Validation
    scored: list[Scored]
    leaks: list[Leak]
    doubts: list[Note]
    notes: list[Note]


def run_audit(validation: Validation) -> Audit:
    schemes = [validation.random, *validation.declared]
    outcomes = list(map(validation.outcome, schemes))
    inquiry = Inquiry(validation.options, validation)
    # Copies and proxies distort every score, so the later checks go on without them.
    check_copies(inquiry)
    check_proxies(inquiry)
    check_declared(inquiry)
    check_extrapolation(inquiry, validation.extrapolation)
    check_hidden_groups(inquiry)
    check_counters(inquiry)
    leaks = sorted(inquiry.leaks, key=lambda leak: -leak.severity)
    distorted = any(leak.kind == "duplicates" for leak in leaks) and Note("copies_distort")
    scored = [
        Scored(
            scheme,
            each,
            Interval([], why_not=distorted) if distorted else interval(each, scheme.units),
        )
        for scheme, each in zip(schemes, outcomes, strict=True)
    ]
    said = [*inquiry.doubts, *(leak.repair for leak in leaks)]
    said += [doubt.facts["advice"] for doubt in inquiry.doubts if "advice" in doubt.facts]
    notes = [note for note in dict.fromkeys(_notes(validation, scored)) if note not in said]
    return Audit(validation, scored, leaks, inquiry.doubts, notes)


def predictors_with_gaps(study: Study) -> list[Note]:
    gaps = study.X.isna().sum().sort_values(ascending=False, kind="stable")
    return [Note("gaps_in", column=name, count=count) for name, count in gaps.items() if count]


def _notes(validation: Validation, scored: list[Scored]) -> list[Note]:
    study, notes, lacking = validation.study, [], dict[Note, list[str]]()
    for each in scored:
        scheme, level = each.scheme, each.outcome.have_one_class
        if each.interval.why_not:
            lacking.setdefault(each.interval.why_not, []).append(scheme.name)
        notes += scheme.notes
        if any(level):
            notes.append(Note("no_auc", question=scheme.question, folds=one_class_folds(each)))
        elif np.isnan(each.outcome.score):
            notes.append(Note("no_score", question=scheme.question))
    notes += [Note("no_interval", schemes=names, why=why) for why, names in lacking.items()]
    if outside := validation.extrapolation:
        notes += [outside.summary] if outside.predictors and not outside.is_large else []
        notes += outside.notes
    if gaps := predictors_with_gaps(study):
        notes.append(Note("predictor_gaps", gaps=gaps, rows=len(study.y)))
    if study.coords is None and (
        pair := likely_pair(study.table.frame.columns.drop(study.response))
    ):
        notes.append(Note("perhaps_coordinates", x=pair[0], y=pair[1]))
    counts = zip(map(str, study.classes or []), study.targets.sum(axis=0), strict=False)
    rare = [Note("of_class", name=c, count=n) for c, n in sorted(counts) if n < _ENOUGH_OF_A_CLASS]
    return notes + [Note("rough_auc", classes=rare)] * bool(rare)


def one_class_folds(scored: Scored) -> Note | None:
    level, are_joined = scored.outcome.have_one_class, bool(scored.scheme.pools)
    note = Note("some_folds", count=sum(level), folds=len(level), are_joined=are_joined)
    return note if any(level) else None
