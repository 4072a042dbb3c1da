"""Whether copies, or rows that SMOTE made, flatter the score."""

from dataclasses import replace

from ...notes import Note
from ...study.synthetic import synthetic_rows
from .inquiry import Inquiry, Leak, under

_SEVERITY = 200
# Rows made by SMOTE are always a finding.
# Copies are tested from the first share of the rows. From the second, they are a finding anyway.
_FEW, _MANY = 0.02, 0.1


def check_copies(inquiry: Inquiry) -> None:
    validation = inquiry.validation
    if inquiry.asked.drop_copies:
        return
    copies, made = validation.copies, synthetic_rows(validation.study)
    if not (share := (copies.extra | made).mean()):
        return
    what = Note(
        "surplus_rows",
        copies=int((copies.extra & ~made).sum()),
        differing=copies.differing,
        made=int(made.sum()),
    )
    # Rows that differ in anything could be two real records.
    repair = Note("perhaps_copies" if copies.differing else "surely_copies")
    if share < _FEW and not made.any():
        inquiry.doubts.append(Note("few_copies", what=what, scores=None))
        return
    leak = Leak("duplicates", [], Note("little_left", what=what), repair, "copies", _SEVERITY)
    single = validation.rerun(replace(validation.options, drop_copies=True))
    try:
        single.declared  # noqa: B018  (it raises if too little is left to split)
    except ValueError:
        inquiry.leaks.append(leak)
        return
    drop = inquiry.compare(validation.random, single.random, single)
    scores = inquiry.in_words(drop, under(validation.random), Note("without_them"))
    if not drop.is_large:
        scores = Note("score_without_them", metric=drop.metric, score=drop.strict)
    if drop.is_large or share >= _MANY or made.any():
        problem = Note("joined", first=what, second=scores)
        inquiry.add(replace(leak, problem=problem), single, single.random)
        inquiry.go_on_with(single, [])
    else:
        inquiry.doubts.append(Note("few_copies", what=what, scores=scores))
