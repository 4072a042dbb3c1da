"""Read a data frame of any library."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from .source import Source, check_size, unique_names


def in_pandas(table: Any) -> Any:
    """A polars or Arrow table as a pandas one, and anything else as it is."""
    return table.to_pandas() if hasattr(type(table), "to_pandas") else table


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas table, with any named levels of its index as columns."""
    frame = pd.DataFrame(in_pandas(table))
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def read_frame(frame: Any, key: str, most_rows: int) -> Source:
    if not (isinstance(frame, pd.DataFrame) or hasattr(type(frame), "to_pandas")):
        kind = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
        raise ValueError(
            f"Give a file's path, or a pandas, polars or Arrow table, not a {kind}. Convert it "
            "first, as with pandas.DataFrame(...) or .collect()."
        )
    table = as_frame(frame)
    check_size(len(table), table.shape[1], most_rows)
    table = table.set_axis(range(1, len(table) + 1))
    names = unique_names([str(name) for name in table.columns], key)
    columns = (_plain(column) for _, column in table.items())
    return Source(pd.DataFrame(dict(zip(names, columns, strict=True))), is_file=False)


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Without the types that are not NumPy's: Arrow's, periods, and lists in cells."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return pd.Series(column.dt.to_timestamp())
    if isinstance(column.dtype, pd.ArrowDtype):
        plain = column.astype(object).where(column.notna(), None).infer_objects()
        column = column.astype(float) if column.dtype.kind in "iuf" else plain
    if column.dtype == object:
        return column.map(lambda cell: cell if isinstance(cell, Hashable) else str(cell))
    return column
