"""The ways of splitting a study, each with the question that it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit

from ..arrays import Floats, Integers
from ..plotting.placing import Placing
from ..splitters.dealing import deal_evenly
from ..splitters.distances import nearest_site
from ..splitters.fold_numbers import random_folds, stratified_folds
from .groupings import Grouping
from .study import Study

FOLDS = 5
# Neighbours in space or time are compared in bunches of about this many rows.
BUNCH = 6
_GROUPS_DRAWN = 10
Splits = list[tuple[Integers, Integers]]


@dataclass(frozen=True, eq=False)
class Units:
    """Sets of rows whose errors are taken as independent: `number` has each row's, from 0."""

    plural: str
    number: Integers


@dataclass(frozen=True, eq=False)
class Scheme:
    """`splits(repeat)` gives the training and test rows of each fold, for one repeat.

    `method` describes the folds for a paper. `units` has one entry, or two that cross, as plots
    and years do. `bunches` numbers the sets of rows that would give each other away if random
    folds leaked. Without them, the scheme's score is reported but not judged. `suffix` tells two
    schemes of one kind apart in files.
    """

    kind: str
    columns: list[str]
    question: str
    splits: Callable[[int], Splits]
    method: str = ""
    units: tuple[Units, ...] = ()
    bunches: Integers | None = None
    notes: list[str] = field(default_factory=list)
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
    repair: str = ""
    # Reasons not to trust the score, whatever it is.
    doubts: list[str] = field(default_factory=list)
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


def neighbours(points: Floats) -> Integers:
    """Bunches of nearby rows. The first rows are their centres, since the order is random."""
    return pd.factorize(nearest_site(points[: len(points) // BUNCH], points))[0]


def whole_groups(study: Study, group: Integers, seed: int) -> Callable[[int], Splits]:
    k, classes = min(FOLDS, group.max() + 1), study.y.astype(int) if study.classes else None
    # Less even than the splitters' folds, so that the repeats of a few large groups differ.
    return from_folds(lambda rng: deal_evenly(rng, group, k, classes, slack=0.4), seed)


def random_scheme(study: Study, seed: int) -> Scheme:
    def folds(rng: np.random.Generator) -> Integers:
        if study.classes:
            return stratified_folds(rng, study.y, FOLDS)
        return random_folds(rng, len(study.y), FOLDS)

    question = "a new row among those sampled"
    if study.groups:
        question = f"a new row in a known {next(iter(study.groups)).noun}"
    elif study.coords is not None:
        question = "a place between your sites, as near to them as they are to each other"
    elif study.times is not None:
        question = "a lone missing row inside the sampled period"
    method = f"{FOLDS} random folds" + ", stratified by class" * bool(study.classes)
    rows = Units("rows", np.arange(len(study.y)))
    return Scheme("random", [], question, from_folds(folds, seed), method, (rows,))


def group_scheme(study: Study, grouping: Grouping, seed: int) -> Scheme:
    group, name = study.groups[grouping], grouping.name
    count, notes = int(group.max()) + 1, []
    if count < 2:
        raise ValueError(f"The group column {name!r} has one group, so none can be held out.")
    if count < 10:
        notes.append(f"{name!r} has only {count} groups, so its score is very rough.")
    if count == len(group):
        notes.append(f"Every row has its own {name!r}, so its folds are random folds.")
    drawn = group.argsort(kind="stable")[: np.count_nonzero(group < _GROUPS_DRAWN)]
    along = "Rows, by group" + f" ({_GROUPS_DRAWN} of {count:,} groups)" * (count > _GROUPS_DRAWN)
    return Scheme(
        "group",
        [name],
        f"a new {grouping.noun}",
        whole_groups(study, group, seed),
        f"{min(FOLDS, count)} folds that kept each of the {count:,} groups of {name} whole",
        (Units(f"groups of {name}", group),),
        group if count < len(group) else None,
        notes,
        suffix=f"_{name}" * (len(study.groups) > 1),
        placing=Placing(len(group), drawn, along, groups=group + 1),
    )
