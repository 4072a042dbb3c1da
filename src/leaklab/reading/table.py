"""What `reading` hands on: a typed frame, and notes on each guess that went into it."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..notes import Note
from .options import ReadingOptions
from .parsing import Column, ColumnParser, UnclearColumnError
from .source import Source

# Among fewer, or mostly zeros, one count can equal the sum of the rest by chance.
_FEWEST_TO_TOTAL = 20
_ROUNDING = 5e-5
# A total is this many times any other value. With both signs, an ordinary one could match the sum.
_STANDS_OUT = 2


@dataclass(frozen=True)
class TypedTable:
    """Each column of `frame` holds floats, dates or labels. Its index is that of `source`."""

    source: Source
    frame: pd.DataFrame
    # Columns once more, read for a role that was declared.
    labels: dict[str, Column]
    times: dict[str, Column]
    # Columns that could not be read without a decision. `frame` has them as labels.
    unclear: dict[str, UnclearColumnError]
    notes: list[Note]
    # These matter only if the column's values are used.
    notes_on: dict[str, list[Note]]


def typed(
    source: Source,
    options: ReadingOptions,
    labels: Collection[str] = (),
    times: Collection[str] = (),
    coordinates: Collection[str] = (),
) -> TypedTable:
    parser, cells = ColumnParser(source, options), source.table
    columns, unclear, notes_on = {}, {}, {}
    for name in cells.columns:
        try:
            columns[name] = (parser.coordinates if name in coordinates else parser.values)(
                cells[name]
            )
        except UnclearColumnError as error:
            columns[name], unclear[name] = parser.labels(cells[name]), error
        notes_on[name], parser.notes = parser.notes, []
    return TypedTable(
        source,
        pd.DataFrame(columns),
        {name: parser.labels(cells[name]) for name in labels},
        {name: parser.times(cells[name]) for name in times},
        unclear,
        source.notes + parser.notes,
        notes_on,
    )


def total_row(response: Column) -> Column:
    """Marks a row of a file whose response is the sum of all the others."""
    if response.dtype.kind != "f" or np.count_nonzero(response.dropna()) <= _FEWEST_TO_TOTAL:
        return pd.Series(False, response.index)
    is_largest = response.abs() > _STANDS_OUT * response.abs().nlargest(2).iloc[1]
    is_total: Column = is_largest & np.isclose(2 * response, response.sum(), _ROUNDING, 0)
    return is_total
