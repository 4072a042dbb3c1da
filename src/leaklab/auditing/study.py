"""Choose the rows and columns to audit, and keep an account of all the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..columns import find_column
from ..reading.times import as_times, days
from ..reading.values import Column, Reader
from ..wording import listed
from .groupings import Grouping
from .options import Options
from .ordering import neutral_order
from .predictors import choose_predictors
from .response import class_name, is_classes, total_row

FEWEST_ROWS = 20


@dataclass
class Study:
    """The usable rows of a table, in a neutral order. `rows` gives their positions in it."""

    response: str
    y: Floats
    classes: list[Any] | None
    X: pd.DataFrame
    groups: dict[Grouping, Integers]
    dates: Column | None
    coords: pd.DataFrame | None
    # The names of columns that are neither predictors nor declared: one may still be a grouping.
    spare: list[str]
    table: pd.DataFrame
    rows: Integers
    left_out: list[str]
    doubts: list[str]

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
        if self.in_days and self.dates.dt.normalize().nunique() < 10:
            # A few days of logger data need their hours.
            return days(self.dates).to_numpy()
        return as_times(self.dates)[0]

    @property
    def in_days(self) -> bool:
        return self.dates is not None and self.dates.dtype.kind == "M"

    @property
    def names(self) -> list[str]:
        """The predictors, in an order that does not depend on the file's."""
        return _alphabetical(self.X)

    @property
    def coord_names(self) -> list[str]:
        return [] if self.coords is None else list(self.coords.columns)

    @property
    def metric_name(self) -> str:
        return "AUC" if self.classes else "R²"


def prepare(reader: Reader, options: Options, copies: Sequence[int] = ()) -> Study:
    """`copies` are the positions of rows to leave out as such."""
    table, left_out = reader.source.table, list[str]()

    def find(names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(find_column(name, table.columns) for name in names))

    [response], coords, exclude = (
        find([options.response]),
        find(options.coords),
        find(options.exclude),
    )
    time = find([] if options.time is None else [options.time])
    groupings = list(dict.fromkeys(Grouping.parse(name, table) for name in options.group))
    chosen = find([*(options.predictors or ()), *options.include])
    declared = {*time, *coords, *(name for grouping in groupings for name in grouping.columns)}
    if len(coords) not in (0, 2):
        raise ValueError("Coordinates need two different columns: x (or longitude), then y.")
    if response in [*chosen, *declared]:
        raise ValueError(f"{response!r} is the response, so it cannot have another role too.")

    as_labels = options.task == "classification" and table[response].dtype.kind not in "biuf"
    outcome = (reader.labels if as_labels else reader.values)(table[response])
    groups = [grouping.labels(reader, table) for grouping in groupings]
    dates = [reader.times(table[name]) for name in time]
    places = [reader.coordinates(table[name]) for name in coords]
    used = _usable(reader, [outcome, *groups, *dates, *places], copies, left_out)

    by_default = [name for name in table.columns if name != response and name not in declared]
    by_default *= options.predictors is None
    offered = [name for name in dict.fromkeys([*by_default, *chosen]) if name not in exclude]
    if exclude:
        left_out.append(f"{listed(map(repr, exclude), 12)}: excluded, as you asked.")
    X, doubts = choose_predictors(reader, table.loc[used, offered], outcome[used], chosen, left_out)
    as_classes = is_classes(outcome[used], options.task, X, left_out)

    known = [X[name] for name in _alphabetical(X)]
    known += [column[used] for column in [*groups, *dates, *places]]
    known.append(outcome[used].astype(object) if as_classes else outcome[used])
    order = neutral_order(known, options.seed)
    rows = np.flatnonzero(used)[order]

    def ordered(column: Column) -> Column:
        return column.iloc[rows].reset_index(drop=True)

    y, classes = ordered(outcome).factorize() if as_classes else (ordered(outcome), None)
    return Study(
        response=response,
        y=np.asarray(y, dtype=float),
        classes=None if classes is None else list(map(class_name, classes)),
        X=X.iloc[order].reset_index(drop=True),
        groups={
            g: ordered(labels).factorize()[0] for g, labels in zip(groupings, groups, strict=True)
        },
        dates=ordered(dates[0]) if time else None,
        coords=pd.concat(map(ordered, places), axis="columns") if coords else None,
        spare=list(table.columns.difference([response, *declared, *X.columns])),
        table=table,
        rows=rows,
        doubts=doubts,
        left_out=list(dict.fromkeys(reader.source.notes + left_out)),
    )


def _alphabetical(table: pd.DataFrame) -> list[str]:
    return sorted(table.columns, key=lambda name: (name.casefold(), name))


def _usable(
    reader: Reader, needed: list[Column], copies: Sequence[int], left_out: list[str]
) -> Mask:
    """Marks the rows that have all of `needed`, which starts with the response."""
    places = needed[0].index
    reasons = {f"its {needed[0].name!r} is the total of the others": total_row(needed[0])}
    reasons |= {f"no value for {column.name!r}": column.isna().to_numpy() for column in needed}
    reasons["a copy of another"] = np.isin(np.arange(len(places)), copies)
    used = np.ones(len(places), dtype=bool)
    for reason, unusable in reasons.items():
        if (lost := used & unusable).any():
            where = f"{reader.source.unit} {listed(places[lost])}"
            left_out.append(f"{lost.sum():,} of the rows: {reason} ({where}).")
            used &= ~lost
    if used.sum() < FEWEST_ROWS:
        raise ValueError(
            f"Only {used.sum()} rows can be used, and {FEWEST_ROWS} are needed. "
            + " ".join(reader.source.notes + left_out)
        )
    return used
