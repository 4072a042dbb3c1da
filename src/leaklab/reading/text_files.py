"""Read a delimited text file, exactly as it was typed."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import clevercsv

from ..notes import Note
from .layout import Line, holds, tabulate_lines
from .options import ReadingOptions
from .source import MOST_BYTES, Source

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NUMBER = re.compile(r"\s*([+-]?[\d.,]*\d([eE][+-]?\d+)?|NA)\s*")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


class _StrayQuoteError(ValueError):
    """Quotation marks that cannot be quoting a cell."""


def read_text(path: Path, key: str, options: ReadingOptions, most_rows: int) -> Source:
    text, notes = _decode(path, options.encoding)
    separator, quoted = options.separator_mark or _separator(text, key), True
    try:
        lines = _quoted(text, separator, path.name)
        found = tabulate_lines(lines, key, path.name, options, most_rows)
    except _StrayQuoteError:
        if separator != "\t":
            raise
        # Many tab files, GBIF's among them, never quote: there the mark is only a character.
        found, quoted = tabulate_lines(_unquoted(text), key, path.name, options, most_rows), False
        notes.append(Note("stray_quotes"))
    if found.table.shape[1] == 1 and not holds(list(found.table.columns), key):
        raise ValueError(
            f"{path.name} was read as one column, {found.table.columns[0][:60]!r}. Name the mark "
            "between its cells with --separator."
        )
    return Source(found.table, True, separator, quoted, notes + found.notes)


def opener(path: Path) -> Callable[..., Any]:
    """`open`, or its like for a compressed file."""
    found: Callable[..., Any] = _OPENERS.get(path.suffix.lower(), open)
    return found


def _decode(path: Path, encoding: str | None) -> tuple[str, list[Note]]:
    try:
        with opener(path)(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"{path.name} cannot be read: {error}.") from None
    if len(content) > MOST_BYTES:
        raise ValueError(f"{path.name} unpacks to more than the limit of {MOST_BYTES // 10**6} MB.")
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), []
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1250.") from None
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise ValueError(
                f"Line {line} of {path.name} is not {encoding}. Retype that line, or give another "
                "--encoding."
            ) from None
    decoded = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    text = str(decoded or "").removeprefix("\ufeff")
    if decoded is None or "\x00" in text:
        raise ValueError(
            f"{path.name} is not text that can be read. Unpack it if it is an archive, name its "
            "encoding with --encoding (encoding= in Python), or save it as CSV UTF-8 or xlsx."
        )
    if decoded.encoding == "utf_8":
        return text, []
    name = {"cp1252": "Windows-1252"}.get(decoded.encoding, "UTF-16")
    words = sorted(set(re.findall(r"\b[\w]{0,20}[^\x00-\x7f][^\s,;|\"]{0,20}", text)))
    return text, [Note("encoding", name=name, words=words)]


def _separator(text: str, key: str) -> str:
    head = list(islice(filter(str.strip, io.StringIO(text[:2_000_000], newline=None)), 80))
    head = head[: max(5, 80 * 60_000 // max(60_000, sum(map(len, head))))]
    sample = "".join(head)
    common = [mark for mark in ",;\t| " if sample.count(mark) >= len(head) / 2]

    def sets_off_the_key(mark: str) -> bool:
        rows = (line.replace('"', "").split(mark) for line in head)
        return any(len(row) > 1 and holds(row, key) for row in rows)

    # Spaces are common in any file, so they are the last resort.
    marks = [mark for mark in common if sets_off_the_key(mark)] or common
    marks = [mark for mark in marks if mark != " "] or [" "]
    dialect = clevercsv.Detector().detect(sample, delimiters=marks) if len(marks) > 1 else None
    return dialect.delimiter if dialect and dialect.delimiter else marks[0]


def _quoted(text: str, separator: str, name: str) -> Iterator[Line]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    last, before = 0, list[str]()
    try:
        for row in reader:
            first, last = last + 1, reader.line_num
            if last > first and _swallows_rows(row, before, separator):
                raise _StrayQuoteError
            # Quotation marks on one line can swallow a tab, and leave the row short.
            if separator == "\t" and 0 < len(row) < len(before) <= "\t".join(row).count("\t") + 1:
                raise _StrayQuoteError
            before = row or before
            yield first, row
    except csv.Error as error:
        raise _StrayQuoteError(
            f"Line {last + 1} of {name} is not valid CSV ({error}). Look for a stray quotation "
            "mark there."
        ) from None
    except _StrayQuoteError:
        raise _StrayQuoteError(
            f"A quotation mark in line {first} of {name} is not closed until line {last}, and what "
            "lies between looks like more rows. Remove the stray marks."
        ) from None


def _swallows_rows(row: list[str], before: list[str], separator: str) -> bool:
    """A cell may span lines, but not if two of those lines would pass for rows of the table."""
    numbers = {at for cells in (row, before) for at, c in enumerate(cells) if _NUMBER.fullmatch(c)}
    width = max(len(row), len(before))

    def passes(line: str) -> bool:
        cells = line.split(separator)
        found = sum(bool(_NUMBER.fullmatch(cells[at])) for at in numbers if at < len(cells))
        return 2 * found > len(numbers) if numbers else len(cells) == width

    return sum(map(passes, separator.join(row).splitlines())) >= 2


def _unquoted(text: str) -> Iterator[Line]:
    for place, line in enumerate(io.StringIO(text, newline=None), 1):
        cells = line.rstrip("\n").split("\t")
        yield place, [re.sub(r'^"([^"]*)"$', r"\1", c) if c[:1] == '"' else c for c in cells]
