"""A scheme of folds; and the two plainest, random and by group."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit

from ...arrays import Floats, Integers
from ...notes import Note
from ...plotting.placing import Placing
from ...scoring.intervals import FEWEST_UNITS, Units
from ...splitters.dealing import deal_evenly
from ...splitters.distances import nearest_site
from ...splitters.fold_numbers import random_folds, stratified_folds
from ...study.groupings import Grouping
from ...study.study import Study

FOLDS = 5
# Neighbours in space or time are compared in sets of about this many rows.
NEIGHBOURS = 6
_GROUPS_DRAWN = 10
# Less even than the splitters' folds, so that the repeats of a few large groups differ.
_SLACK = 0.4
Splits = list[tuple[Integers, Integers]]


@dataclass(frozen=True, eq=False)
class Scheme:
    """`splits(repeat)` gives the training and test rows of each fold, for one repeat.

    `method` describes the folds for a paper. `units` has one entry, or two that cross, as plots
    and years do. `neighbours` numbers the sets of rows that would give each other away if random
    folds leaked. Without them, the scheme's score is reported but not judged. `suffix` tells two
    schemes of one kind apart in files.
    """

    kind: str
    columns: list[str]
    question: Note
    splits: Callable[[int], Splits]
    method: Note | None = None
    units: tuple[Units, ...] = ()
    neighbours: Integers | None = None
    notes: list[Note] = field(default_factory=list)
    suffix: str = ""
    # False if a gap or an untested period keeps a fold's number from telling what it trains on.
    has_numbers: bool = True
    # Where forward folds are short: for a repeat, numbers the rows that share an AUC. Each fit
    # then predicts the later rows of its pool too, so that its own have more to be compared with.
    pools: Callable[[int], Integers] | None = None
    placing: Placing | None = None
    # From held-out sites and from the map to the nearest training site, by what is measured.
    distances: dict[str, Floats] = field(default_factory=dict)
    # What to do about a drop, where the advice for its kind does not fit.
    repair: Note | None = None
    # Reasons not to trust the score, whatever it is.
    doubts: list[Note] = field(default_factory=list)
    # True if it is unknown how the records were searched for, and so which score to quote.
    awaits_search: bool = False
    # True if it is unknown where the model will predict.
    awaits_map: bool = False

    @property
    def name(self) -> str:
        return self.kind + self.suffix

    def scored_together(self, repeat: int) -> list[list[int]]:
        """The folds, by position, in the sets that each get an AUC."""
        tests = [test for _, test in self.splits(repeat)]
        if self.pools is None:
            return [[fold] for fold in range(len(tests))]
        pool = self.pools(repeat)[[test[0] for test in tests]]
        return [np.flatnonzero(pool == number).tolist() for number in np.unique(pool)]

    @property
    def is_forward(self) -> bool:
        """Whether a fold trains on only some of the rows that it does not test."""
        return self.kind in ("time", "group_time")


def from_folds(
    make: Callable[[np.random.Generator], Integers], seed: int
) -> Callable[[int], Splits]:
    @cache
    def splits(repeat: int) -> Splits:
        return list(PredefinedSplit(make(np.random.default_rng([seed, repeat]))).split())

    return splits


def nearby(points: Floats) -> Integers:
    """Sets of nearby rows. The first rows are their centres, since the order is random."""
    return pd.factorize(nearest_site(points[: len(points) // NEIGHBOURS], points))[0]


def whole_groups(study: Study, group: Integers, seed: int) -> Callable[[int], Splits]:
    k, classes = min(FOLDS, group.max() + 1), study.y.astype(int) if study.classes else None
    return from_folds(lambda rng: deal_evenly(rng, group, k, classes, _SLACK), seed)


def random_scheme(study: Study, seed: int) -> Scheme:
    def folds(rng: np.random.Generator) -> Integers:
        if study.classes:
            return stratified_folds(rng, study.y, FOLDS)
        return random_folds(rng, len(study.y), FOLDS)

    question = Note("new_row")
    if study.groups:
        question = Note("known_group", noun=next(iter(study.groups)).noun)
    elif study.coords is not None:
        question = Note("between_sites")
    elif study.times is not None:
        question = Note("lone_gap")
    method = Note("random_method", folds=FOLDS, is_stratified=bool(study.classes))
    rows = Units(Note("rows"), np.arange(len(study.y)))
    return Scheme("random", [], question, from_folds(folds, seed), method, (rows,))


def group_scheme(study: Study, grouping: Grouping, seed: int) -> Scheme:
    group, name = study.groups[grouping], grouping.name
    if (count := int(group.max()) + 1) < 2:
        total = grouping.labels(study.table).nunique()
        problem = f"Only one of the {total:,} groups of {name!r} has rows with a response"
        problem = problem if total > 1 else f"The group column {name!r} has one group"
        raise ValueError(f"{problem}, so none can be held out.")
    notes = [Note("few_groups", column=name, count=count)] * (count < FEWEST_UNITS)
    notes += [Note("groups_of_one", column=name)] * (count == len(group))
    drawn = group.argsort(kind="stable")[: np.count_nonzero(group < _GROUPS_DRAWN)]
    along = "Rows, by group" + f" ({_GROUPS_DRAWN} of {count:,} groups)" * (count > _GROUPS_DRAWN)
    return Scheme(
        "group",
        [name],
        Note("new_group", noun=grouping.noun),
        whole_groups(study, group, seed),
        Note("group_method", folds=min(FOLDS, count), count=count, column=name),
        (Units(Note("groups_of", column=name), group),),
        group if count < len(group) else None,
        notes,
        suffix=f"_{name}" * (len(study.groups) > 1),
        placing=Placing(len(group), drawn, along, groups=group + 1),
    )
