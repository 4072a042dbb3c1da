"""Choose the rows and columns to work on, and keep an account of all the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..notes import Note
from ..reading.parsing import Column
from ..reading.table import TypedTable, total_row
from ..reading.times import as_times, days
from .groupings import Grouping
from .identifiers import is_identifier, is_named_as_identifier
from .ordering import distinct_columns, neutral_order
from .predictors import choose_predictors, needing_a_decision
from .response import check_quantity, class_name, is_classes, scored_classes
from .roles import Roles, found

FEWEST_ROWS = 20
# With fewer days than this, as from a logger, the hours count too.
_FEWEST_DAYS = 10


@dataclass
class Study:
    """The usable rows of a table, in a neutral order. `rows` gives their positions in it."""

    table: TypedTable
    rows: Integers
    response: str
    y: Floats
    classes: list[Any] | None
    X: pd.DataFrame
    # The predictors as `distinct_columns` gives them.
    ranked: pd.DataFrame
    groups: dict[Grouping, Integers]
    dates: Column | None
    coords: pd.DataFrame | None
    declared: set[str]
    identifiers: list[str]
    left_out: list[Note]

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Every column of these rows, whatever its role."""
        return self.table.frame.iloc[self.rows].reset_index(drop=True)

    @cached_property
    def targets(self) -> Floats:
        """What predictions aim at: the response as one column, or a 0/1 column for each class."""
        if self.classes is None:
            return self.y[:, None]
        return np.equal.outer(self.y, range(len(self.classes))).astype(float)

    @cached_property
    def times(self) -> Floats | None:
        """The declared time as numbers: days, if it is dates."""
        if self.dates is None:
            return None
        if self.in_days and self.dates.dt.normalize().nunique() < _FEWEST_DAYS:
            return days(self.dates).to_numpy()
        return as_times(self.dates)[0]

    @property
    def in_days(self) -> bool:
        return self.dates is not None and self.dates.dtype.kind == "M"

    @property
    def coord_names(self) -> list[str]:
        return [] if self.coords is None else list(self.coords.columns)

    @property
    def metric_name(self) -> str:
        return "AUC" if self.classes else "R²"


def prepare(
    table: TypedTable, roles: Roles, copies: Sequence[int] = (), to_fit: bool = True
) -> Study:
    """`copies` are the positions of rows to leave out as such.

    Unless the study is `to_fit` a model to, any predictors and any classes will do.
    """
    frame, names = table.frame, list(table.frame.columns)
    [response], coords = found([roles.response], names), found(roles.coords, names)
    time = found([] if roles.time is None else [roles.time], names)
    chosen = found([*(roles.predictors or ()), *roles.include], names)
    exclude = found(roles.exclude, names)
    groupings = list(dict.fromkeys(Grouping.parse(name, names) for name in roles.group))
    declared = {*time, *coords, *(name for grouping in groupings for name in grouping.columns)}
    if len(coords) not in (0, 2):
        raise ValueError("Coordinates need two different columns: x (or longitude), then y.")
    if response in [*chosen, *declared]:
        raise ValueError(f"{response!r} is the response, so it cannot have another role too.")
    for name in [*coords, *[response] * (response not in table.labels)]:
        if name in table.unclear:
            raise table.unclear[name]

    outcome = table.labels.get(response, frame[response])
    groups = [grouping.labels(table) for grouping in groupings]
    structure = [*groups, *(table.times[name] for name in time), *(frame[name] for name in coords)]
    used, left_out = _usable(table, [outcome, *structure], copies, not roles.all_rows)
    outcome, identifiers = outcome[used], _identifiers(table, frame[used], response)

    by_default = [name for name in names if name != response and name not in declared]
    by_default *= roles.predictors is None
    offered = [name for name in dict.fromkeys([*by_default, *chosen]) if name not in exclude]
    X, dropped = choose_predictors(frame.loc[used, offered], chosen, identifiers, table.unclear)
    left_out += [Note("excluded", columns=exclude)] * bool(exclude) + dropped
    if as_classes := is_classes(outcome, roles.task):
        outcome = outcome.astype(object)
    if to_fit:
        _check_predictors(X, table, [name for note in dropped for name in note.facts["columns"]])
        if as_classes:
            outcome, pooled = scored_classes(outcome)
            left_out += pooled
        elif not roles.task:
            left_out += check_quantity(outcome, X)

    ranked = distinct_columns(X, outcome)
    known = [ranked[name] for name in ranked.columns] + [g[used].astype(object) for g in groups]
    known += [column[used] for column in structure[len(groups) :]]
    order = neutral_order([*known, outcome], len(outcome), roles.seed)
    rows = np.flatnonzero(used)[order]

    def ordered(values: Any, among: Integers = rows) -> Any:
        return values.iloc[among].reset_index(drop=True)

    y, classes = ordered(outcome, order), None
    if as_classes:
        y, classes = y.factorize()
    read = [*[response] * (response not in table.labels), *coords, *X.columns]
    guesses = table.notes + [note for name in read for note in table.notes_on[name]]
    return Study(
        table=table,
        rows=rows,
        response=response,
        y=np.asarray(y, dtype=float),
        classes=None if classes is None else list(map(class_name, classes)),
        X=ordered(X, order),
        ranked=ordered(ranked, order),
        groups={g: ordered(of).factorize()[0] for g, of in zip(groupings, groups, strict=True)},
        dates=ordered(table.times[time[0]]) if time else None,
        coords=ordered(frame[coords]) if coords else None,
        declared=declared,
        identifiers=identifiers,
        left_out=list(dict.fromkeys(guesses + left_out)),
    )


def _usable(
    table: TypedTable, needed: list[Column], copies: Sequence[int], skip_total: bool
) -> tuple[Mask, list[Note]]:
    """Marks the rows that have all of `needed`, which starts with the response."""
    places, response = needed[0].index, needed[0]
    reasons = {Note("no_value", column=column.name): column.isna().to_numpy() for column in needed}
    if table.source.is_file and skip_total:
        reasons = {Note("total", column=response.name): total_row(response).to_numpy()} | reasons
    reasons[Note("a_copy")] = np.isin(np.arange(len(places)), copies)
    used, notes = np.ones(len(places), dtype=bool), []
    for why, unusable in reasons.items():
        if lost := places[used & unusable].tolist():
            unit = table.source.unit
            notes.append(Note("rows_left_out", count=len(lost), why=why, unit=unit, places=lost))
            used &= ~unusable
    if used.sum() < FEWEST_ROWS:
        gaps = [f" {c.name!r} is missing in {c.isna().sum():,}." for c in needed if c.hasnans]
        raise ValueError(
            f"Only {used.sum()} of the {len(used):,} rows can be used, and {FEWEST_ROWS} are "
            f"needed.{''.join(gaps)}"
        )
    return used, notes


def _identifiers(table: TypedTable, columns: pd.DataFrame, response: str) -> list[str]:
    # A repeated row repeats its identifier too.
    single = columns[~pd.util.hash_pandas_object(columns, index=False).duplicated()]
    return [
        name
        for name in columns.columns.drop(response)
        # A measurement with one slip in it is also text that differs in every row.
        if (is_named_as_identifier if name in table.unclear else is_identifier)(single[name])
    ]


def _check_predictors(X: pd.DataFrame, table: TypedTable, dropped: list[str]) -> None:
    if undecided := {name: table.unclear[name] for name in X.columns if name in table.unclear}:
        raise needing_a_decision(undecided)
    if not X.shape[1]:
        raise ValueError(
            "No predictors are left. Groups, times, coordinates, dates and identifiers are "
            "predictors only if you name them with --include or --predictors, and columns that "
            f"never vary cannot be.{f' These were left out: {dropped[:12]}.' * bool(dropped)}"
        )
