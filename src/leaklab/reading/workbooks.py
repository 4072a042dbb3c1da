"""Read a sheet of an Excel or OpenDocument workbook as text."""

import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import Any

import python_calamine

from ..notes import Note
from .layout import HEADER_WITHIN, holds, tabulate_lines
from .options import ReadingOptions
from .source import MOST_BYTES, Source, check_size

SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}


def read_workbook(path: Path, key: str, options: ReadingOptions, most_rows: int) -> Source:
    sheet = options.sheet
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(part.file_size for part in archive.infolist()) > 3 * MOST_BYTES:
                    raise ValueError(f"{path.name} is too large when unpacked. Save it as CSV.")
        book = python_calamine.CalamineWorkbook.from_path(path)
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"There is no sheet {sheet!r}. The sheets are {book.sheet_names}.")
        # The library cannot tell which cells of an OpenDocument sheet are merged.
        knows_merged = path.suffix.lower() != ".ods"
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=knows_merged)
            for name in ([sheet] if sheet else book.sheet_names)
        ]
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}.") from None
    holding = [page for page in sheets if _has_heading(page.to_python(nrows=HEADER_WITHIN), key)]
    if len(holding) > 1:
        names = [page.name for page in holding]
        raise ValueError(f"The sheets {names} all have a column {key!r}. Choose one with --sheet.")
    page = holding[0] if holding else max(sheets, key=lambda page: page.height)
    check_size(page.height - HEADER_WITHIN, page.width, most_rows)
    rows = [[_cell_text(cell) for cell in row] for row in page.to_python(skip_empty_area=False)]
    # A label merged down a column belongs to every row that it spans.
    for (top, left), (bottom, right) in (page.merged_cell_ranges or []) if knows_merged else []:
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else []:
            row[left] = rows[top][left]
    found = tabulate_lines(enumerate(rows, 1), key, path.name, options, most_rows)
    if len(sheets) > 1:
        found.notes.append(Note("one_sheet", sheet=page.name))
    return found


def _has_heading(rows: list[list[Any]], key: str) -> bool:
    """Whether `key` heads a column of data, as opposed to being listed on a sheet of notes."""
    for at, row in enumerate(rows):
        if holds(list(map(str, row)), key):
            below = rows[at + 1 :]
            return len(below) >= 10 and any(not isinstance(c, str) for row in below for c in row)
    return False


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
