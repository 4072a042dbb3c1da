"""What the probe needs to know of a table: its response, its structure, and its copies."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..auditing.duplicates import find_copies
from ..auditing.options import Options
from ..auditing.predictors import NoPredictorsError
from ..auditing.study import Study, prepare
from ..columns import find_column
from ..reading.source import Source
from ..reading.values import Reader, UnclearColumnError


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
    notes: list[str]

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


def read_subject(source: Source, options: Options) -> Subject:
    reader = Reader(source, options.decimal, options.day_first)
    study = _study(reader, options)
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
    return Subject(
        response=study.response,
        record=record,
        first_row=study.rows[first],
        y=y[first],
        labels=labels,
        groups={grouping.name: codes[first] for grouping, codes in study.groups.items()},
        time=time,
        columns=study.X[study.names].iloc[first],
        keys=_keys(reader, study.response),
        # What the audit would leave out as a predictor, the script may well use.
        notes=[note for note in study.left_out if " of the rows: " in note],
    )


def _keys(reader: Reader, response: str) -> pd.DataFrame:
    table = reader.source.table
    keys = {name: reader.values(table[name]) for name in table.columns.drop(response)[:100]}
    return pd.DataFrame(dict(sorted(keys.items(), key=lambda key: key[1].dtype.kind == "f")))


def _in_order(classes: list[object]) -> list[object]:
    numbers = pd.to_numeric(pd.Series(classes), errors="coerce")
    if numbers.notna().all():
        return [classes[at] for at in numbers.argsort()]
    return sorted(classes, key=str)


def _study(reader: Reader, options: Options) -> Study:
    """The script reads the predictors in its own way, so one that is unclear is taken as text."""
    table = reader.source.table
    try:
        response = reader.values(table[find_column(options.response, table.columns)])
    except UnclearColumnError as error:
        # The rest of the message is about options of the audit.
        problem = error.problem if error.kind == "mark" else "which is not like its other values."
        raise ValueError(f"The response {error.where}, {problem}") from None
    is_quantity = response.dtype.kind in "fM" and response.nunique() != 2
    options = replace(options, task="regression" if is_quantity else "classification")
    as_text = []
    for name in table.columns.drop(str(response.name)):
        try:
            reader.values(table[name])
        except ValueError:
            as_text.append(name)
    reader.categorical = as_text
    try:
        return prepare(reader, options)
    except NoPredictorsError:
        others = tuple(table.columns.drop(str(response.name)))
        if not others:
            raise ValueError(
                "The table holds only the response. Add the predictors, or the date."
            ) from None
        return prepare(reader, replace(options, include=others))
