"""Read a file or a data frame into one kind of table."""

from pathlib import Path
from typing import Any

from . import workbooks
from .frames import read_frame
from .options import ReadingOptions
from .source import MOST_BYTES, MOST_ROWS, Source
from .text_files import read_text


def read_source(
    source: Any, key: str, options: ReadingOptions, most_rows: int = MOST_ROWS
) -> Source:
    """Read a table that should have a column called `key`, which helps to find the header."""
    if not isinstance(source, str | Path):
        return read_frame(source, key, most_rows)
    path = Path(source).expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {str(path)!r}.")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
    if path.suffix.lower() in workbooks.SUFFIXES:
        return workbooks.read_workbook(path, key, options, most_rows)
    return read_text(path, key, options, most_rows)
