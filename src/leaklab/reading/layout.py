"""Find the table among a file's titles, comments and totals, and account for every line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pandas as pd

from ..columns import same_name
from ..notes import Note
from .options import ReadingOptions
from .source import MOST_CELLS, MOST_COLUMNS, Source, check_size, unique_names

HEADER_WITHIN = 60
Line = tuple[int, list[str]]

_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|mean|average|median|stdev):?( \(.*\))?")
# These can also be a state, an aspect or a first name.
_PERHAPS_SUMMARY = re.compile(r"(?i)(sd|se|min|max|count|n):?( \(.*\))?")


def holds(row: list[str], key: str) -> bool:
    return any(same_name(cell, key) for cell in row)


def tabulate_lines(
    lines: Iterable[Line], key: str, name: str, options: ReadingOptions, most_rows: int
) -> Source:
    """Find the header, which should hold `key`, and line up the rows under it."""
    empty: list[int] = []
    lines = _without_empty((line for line in lines if line[0] >= (options.header or 0)), empty)
    head = list(islice(lines, HEADER_WITHIN))
    if not head:
        raise ValueError(
            f"{name} is empty{f' from line {options.header} on' * bool(options.header)}."
        )
    at = 0 if options.header else _header_at([row for _, row in head], key)
    header, body = head[at][1], head[at + 1 :]
    if body and all(len(row) == len(header) + 1 for _, row in body):
        # R's write.table gives its row names no heading. Trailing separators look alike.
        numbered = len({row[0] for _, row in body}) == len(body) and any(r[-1] for _, r in body)
        header = ["", *header] if numbered else [*header, ""]
    places: list[int] = []
    rows: list[list[str]] = []
    noted = {"above_header": [place for place, _ in head[:at]]}
    width, needed = len(header), max(at for at, cell in enumerate(header, 1) if cell.strip())
    for place, row in chain(body, lines):
        is_comment = row[0].lstrip().startswith("#") and (len(row) < needed or _filled(row) == 1)
        if is_comment and not options.all_rows:
            noted.setdefault("comments", []).append(place)
        elif row == header:
            noted.setdefault("header_again", []).append(place)
        elif any(map(str.strip, row[width:])):
            raise ValueError(
                f"Line {place} of {name} has {len(row)} values, but the header has {width}. "
                "Look for an extra separator, such as a decimal comma outside quotes."
            )
        else:
            places.append(place)
            if len(row) < needed and _filled(row) > 1:
                noted.setdefault("short_rows", []).append(place)
            rows.append(row if len(row) == width else (row + [""] * width)[:width])
            if len(rows) > most_rows + 9 or len(rows) * width > MOST_CELLS or width > MOST_COLUMNS:
                check_size(len(rows), width, most_rows)
    end = len(rows) if options.all_rows else _footer_at(rows)
    noted["footer"] = places[end:]
    # R and pandas keep such rows, so their numbers differ from ours below one.
    noted["empty_rows"] = [
        place for place in empty if end and head[at][0] < place < places[end - 1]
    ]
    check_size(end, width, most_rows)
    table = pd.DataFrame(rows[:end], places[:end], unique_names(header, key), dtype=object)
    notes = [Note(kind, lines=where) for kind, where in noted.items() if where]
    return Source(table, notes=notes)


def _without_empty(lines: Iterable[Line], empty: list[int]) -> Iterator[Line]:
    """Lines that have cells, but nothing in them, are added to `empty`."""
    for place, row in lines:
        if any(map(str.strip, row)):
            yield place, row
        elif len(row) > 1:
            empty.append(place)


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _header_at(rows: list[list[str]], key: str) -> int:
    widest = max(map(_filled, rows))

    def likeness(at: int) -> tuple[bool, bool, int]:
        filled, has_key = _filled(rows[at]), holds(rows[at], key)
        is_wide = filled >= min(widest, max(2, widest // 2))
        return is_wide, has_key, min(filled, widest if has_key else widest - 1)

    return max(range(len(rows)), key=likeness)


def _footer_at(rows: list[list[str]]) -> int:
    """Where the notes and totals below a table begin."""
    start = len(rows)
    for at in reversed(range(max(1, len(rows) - HEADER_WITHIN), len(rows))):
        row = rows[at]
        column, label = next((c, cell.strip()) for c, cell in enumerate(row) if cell.strip())
        is_note = _filled(row) == 1 and column == 0 and " " in label
        is_certain = is_note or _SUMMARY.fullmatch(label)
        if not (is_certain or _PERHAPS_SUMMARY.fullmatch(label)):
            break
        if any(other[column].strip() == label for other in islice(rows, at)):
            break
        if is_certain or _filled(row) < min(map(_filled, rows[: min(at, HEADER_WITHIN)])):
            start = at
    return start
