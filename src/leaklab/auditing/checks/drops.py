"""Whether the score drops under the structures that the user declared."""

from ...notes import Note
from ...scoring.comparisons import SOME_SKILL, Comparison
from ..extrapolation import LARGE_SHARE, Extrapolation
from ..schemes.forward import size_matched
from ..schemes.scheme import Scheme
from .inquiry import Inquiry, Leak, errors_cluster, under

_LESSONS = {"group": "groups", "space": "space", "time": "time", "group_time": "time"}


def check_declared(inquiry: Inquiry) -> None:
    validation = inquiry.validation
    if undecided := [scheme for scheme in validation.declared if scheme.awaits_search]:
        _ask_for_search(inquiry, undecided)
    for scheme in validation.declared:
        if scheme.kind == "group_time":
            _check_both(inquiry, scheme)
        elif not scheme.awaits_search and (scheme.neighbours is not None or scheme.awaits_map):
            _check_one(inquiry, scheme)
        inquiry.doubts += scheme.doubts
    score, metric = validation.outcome(validation.random).score, validation.study.metric_name
    if score < SOME_SKILL[metric] and not any(leak.kind == "proxy" for leak in inquiry.leaks):
        inquiry.doubts.append(Note("no_skill", after=inquiry.after, metric=metric, score=score))


def check_extrapolation(inquiry: Inquiry, outside: Extrapolation | None) -> None:
    if outside and outside.is_large:
        columns = [name for name, share in outside.beyond.items() if share >= LARGE_SHARE]
        repair, share = Note("grey_them_out"), outside.share_outside
        inquiry.leaks.append(
            Leak("extrapolation", columns, outside.summary, repair, "transfer", share)
        )


def _check_one(inquiry: Inquiry, scheme: Scheme) -> None:
    validation = inquiry.validation
    drop, easy = inquiry.compare(validation.random, scheme), under(validation.random)
    scores, is_shown = inquiry.in_words(drop, easy, under(scheme)), drop.flatters
    clusters = errors_cluster(validation, scheme)
    if scheme.kind == "time" and clusters:
        # Forward folds also train on less, which is no leak.
        fair = size_matched(scheme, validation.study, validation.options.seed)
        matched = inquiry.compare(fair, scheme)
        if not (is_shown and matched.is_large):
            drop, easy = matched, Note("size_matched")
    if drop.flatters and clusters:
        _add(inquiry, scheme, drop, easy)
    elif is_shown and scheme.awaits_map:
        inquiry.doubts.insert(0, Note("where_then", scores=scores, advice=scheme.repair))
    elif is_shown:
        why = Note("less_to_train_on" if clusters else "errors_do_not_cluster")
        inquiry.doubts.append(Note("unsure_drop", scores=scores, why=why, question=scheme.question))


def _check_both(inquiry: Inquiry, scheme: Scheme) -> None:
    validation = inquiry.validation
    parts = [s for s in validation.declared if s.kind in ("group", "time")]
    parts = [part for part in parts if part.columns[0] in scheme.columns]
    drops = {part: inquiry.compare(part, scheme) for part in parts}
    lower = min(parts, key=lambda part: drops[part].easy)
    if not (drops[lower].is_large and inquiry.compare(validation.random, scheme).flatters):
        return
    if all(errors_cluster(validation, part) for part in parts):
        _add(inquiry, scheme, drops[lower], under(lower))
    else:
        scores, why = (
            inquiry.in_words(drops[lower], under(lower), under(scheme)),
            Note("small_folds"),
        )
        inquiry.doubts.append(Note("unsure_drop", scores=scores, why=why, question=scheme.question))


def _add(inquiry: Inquiry, scheme: Scheme, drop: Comparison, easy: Note) -> None:
    cause = "clusters" if scheme.awaits_map else scheme.kind
    scores = inquiry.in_words(drop, easy, under(scheme))
    leak = Leak(
        "time" if scheme.kind == "group_time" else scheme.kind,
        scheme.columns,
        Note(f"{cause}_leak", columns=scheme.columns, scores=scores),
        scheme.repair or Note(f"{scheme.kind}_repair", question=scheme.question),
        "species" if scheme.kind == "space" and inquiry.asked.search else _LESSONS[scheme.kind],
        drop.size,
    )
    inquiry.add(leak, inquiry.validation, scheme)


def _ask_for_search(inquiry: Inquiry, schemes: list[Scheme]) -> None:
    """Records cluster where people looked or where the species lives, so neither is a leak."""
    validation = inquiry.validation
    others = [
        Note("it_is", score=validation.outcome(s).score, question=s.question) for s in schemes
    ]
    even = validation.outcome(validation.random).score
    scores = Note("score_by_search", after=inquiry.after, even=even, others=others)
    kind = "which_search" if inquiry.asked.background else "survey_or_search"
    inquiry.doubts.insert(0, Note(kind, scores=scores, ask=Note("ask_for_search")))
