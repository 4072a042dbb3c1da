"""Whether a column that the user did not declare groups the rows."""

from ...notes import Note
from ...study.units import Candidate, candidates
from ..schemes.scheme import Scheme
from ..user_estimator import picks_its_columns
from ..validation import Validation
from .inquiry import Inquiry, Leak, errors_cluster, under

# Each test costs as much as the random folds did.
_MOST_UNITS, _MOST_FACTORS = 3, 2
_LARGE_TABLE = 20_000


def check_hidden_groups(inquiry: Inquiry) -> None:
    """A sampling unit is a finding. For a plain factor, both scores are given with a condition."""
    validation = inquiry.validation
    base = validation.groups[0] if validation.groups else validation.random
    offered, fewer = candidates(validation.study), len(validation.study.y) > _LARGE_TABLE
    units = [each for each in offered if each.is_unit][: _MOST_UNITS - fewer]
    factors = [each for each in offered if not each.is_unit][: _MOST_FACTORS - fewer]
    blamed: set[str] = set()
    for candidate in units + factors:
        # Once the groups have a name, each measurement of theirs would only find them again.
        is_told = bool(blamed) and (candidate.is_measurement or candidate.grouping.part)
        is_new = not is_told and blamed.isdisjoint(candidate.grouping.columns)
        if is_new and _test(inquiry, candidate, base) and candidate.is_unit:
            blamed.update(candidate.grouping.columns)


def _test(inquiry: Inquiry, candidate: Candidate, base: Scheme) -> bool:
    grouping, grouped = candidate.grouping, _declaring(inquiry.validation, candidate)
    try:
        scheme = grouped.groups[-1]
    except ValueError:
        return False  # Without the rows that lack it, too few are left.
    drop = inquiry.compare(base, scheme, grouped)
    if not (drop.flatters and errors_cluster(grouped, scheme)):
        return False
    count = int(scheme.units[0].number.max()) + 1
    if not candidate.is_unit:
        scores = inquiry.in_words(drop, Note("for_known_levels"), Note("for_new_levels"))
        inquiry.doubts.append(Note("new_levels", column=grouping.name, count=count, scores=scores))
        return True
    kind = "column" if not grouping.part else "prefix" if grouping.part == "prefix" else "period"
    problem = Note(
        "hidden_group_leak",
        what=Note(f"a_{kind}", column=grouping.columns[0], part=grouping.part),
        count=count,
        twins=candidate.twins,
        scores=inquiry.in_words(drop, under(base), Note("held_out_whole")),
    )
    repair = Note("hidden_group_repair")
    leak = Leak("hidden_group", [grouping.name], problem, repair, "groups", drop.size)
    inquiry.add(leak, grouped, scheme)
    return True


def _declaring(validation: Validation, candidate: Candidate) -> Validation:
    """Declaring a column takes it out of the predictors, which suits only a label."""
    options, X = validation.options, validation.study.X
    predictors = [name for name in candidate.grouping.columns if name in X]
    stays = candidate.is_measurement or picks_its_columns(options.model)
    stays = stays or len(predictors) == X.shape[1]
    include = predictors if stays and options.predictors is None else []
    return validation.rerun(options.adding(group=[candidate.grouping.name], include=include))
