"""What the probe needs to know of a table: its response, its structure, and its copies."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..notes import Note
from ..reading.source import Source
from ..study.copies import find_copies
from ..study.roles import Roles
from ..study.study import prepare

_MOST_KEYS = 100


@dataclass(frozen=True)
class Subject:
    """A table as *records*: rows, except that a set of copies is one record.

    Copies are nudged together, so that a script which drops them still finds them.
    """

    response: str
    # For each row of the table, its record, or -1 if it cannot be probed.
    record: Integers
    # From here on, one value for each record. Classes are numbered in the order of their labels.
    first_row: Integers
    y: Floats
    labels: list[str] | None
    groups: dict[str, Integers]
    time: tuple[str, Integers] | None
    columns: pd.DataFrame
    # For each row: the columns that a script might sort by, the likeliest first.
    keys: pd.DataFrame
    notes: list[Note]

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.record[self.record >= 0])

    @property
    def is_copied(self) -> Mask:
        return self.sizes > 1

    def rows_from(self, donors: Integers) -> Integers:
        """For each row, the row whose response it takes, given each record's donor."""
        rows = np.arange(len(self.record))
        moved = (self.record >= 0) & (self.y[donors] != self.y)[self.record]
        return np.where(moved, self.first_row[donors][self.record], rows)

    def by_record(self, rows: Integers, values: Floats) -> Floats:
        """The mean of the values given for each record, or NaN where there is none."""
        known = (self.record[rows] >= 0) & ~np.isnan(values)
        records = self.record[rows[known]]
        with np.errstate(invalid="ignore"):
            totals = np.bincount(records, values[known], len(self.y))
            return np.asarray(totals / np.bincount(records, minlength=len(self.y)), dtype=float)


def read_subject(roles: Roles) -> tuple[Subject, Source]:
    """The script sees a file's labels as they were typed, so the probe does too."""
    table = replace(roles, exact_labels=True).read()
    study, source = prepare(table, roles, to_fit=False), table.source
    if table.frame.shape[1] == 1:
        raise ValueError("The table holds only the response. Add the predictors, or the date.")
    sets = pd.factorize(find_copies(study).sets)[0]
    first = np.unique(sets, return_index=True)[1]
    record = np.full(len(source.table), -1)
    record[study.rows] = sets
    y, labels = study.y, None
    if study.classes:
        in_order = _in_order(study.classes)
        y = np.array([in_order.index(label) for label in study.classes], float)[y.astype(int)]
        labels = list(map(str, in_order))
    time = None
    if study.dates is not None:
        time = str(study.dates.name), pd.factorize(study.dates, sort=True)[0][first]
    keys = table.frame.drop(columns=study.response).iloc[:, :_MOST_KEYS]
    subject = Subject(
        response=study.response,
        record=record,
        first_row=study.rows[first],
        y=y[first],
        labels=labels,
        groups={grouping.name: codes[first] for grouping, codes in study.groups.items()},
        time=time,
        columns=study.X[study.ranked.columns].iloc[first],
        keys=keys[sorted(keys, key=lambda name: keys[name].dtype.kind == "f")],
        # What the audit would leave out as a predictor, the script may well use.
        notes=[note for note in study.left_out if note.kind == "rows_left_out"],
    )
    return subject, source


def _in_order(classes: list[object]) -> list[object]:
    numbers = pd.to_numeric(pd.Series(classes), errors="coerce")
    if numbers.notna().all():
        return [classes[at] for at in numbers.argsort()]
    return sorted(classes, key=str)
