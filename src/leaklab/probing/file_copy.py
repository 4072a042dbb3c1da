"""Copies of a text file that differ from it, byte for byte, only in the response's cells."""

import codecs
import io
import re
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..reading.source import Source
from ..reading.text_files import opener


@dataclass(frozen=True)
class FileCopier:
    name: str
    encoding: str
    # The response's cells as they were typed, and the text around them.
    cells: "np.ndarray[tuple[int], np.dtype[np.object_]]"
    between: list[str]
    # For each row that read.csv or pandas would count, its place in the table, or -1.
    positions: Integers

    @classmethod
    def of(cls, path: Path, source: Source, response: str) -> "FileCopier":
        with opener(path)(path, "rb") as file:
            content = file.read()
        encoding = _transparent_encoding(content)
        text = content.decode(encoding)
        lines = list(io.StringIO(text, newline=""))
        starts = [0, *accumulate(map(len, lines))]
        mark = re.escape(source.separator)
        quoted = r'"(?:[^"]|"")*"|' if source.quoted else ""
        cell = rf"(?:{quoted}[^{mark}\r\n]*)"
        column = list(source.table.columns).index(response)
        pattern = re.compile(rf"(?: *+{cell}{mark}){{{column}}} *+({cell})")
        # A row may stop before its response, which is then missing and never changed.
        spans = [
            found.span(1) if (found := pattern.match(text, at)) else (at, at)
            for at in (starts[line - 1] for line in source.table.index)
        ]
        cells = np.array([text[start:end] for start, end in spans], dtype=object)
        read = pd.Series(source.table[response].to_numpy()).groupby(cells).nunique()
        if (read > 1).any():
            raise ValueError(f"The cells of {response!r} cannot be found in {path.name}'s text.")
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        return cls(path.name, encoding, cells, between, _positions(lines, source))

    def write(self, folder: Path, donors: Integers) -> Path:
        """Under the file's own name, since a script may choose how to read it by its ending."""
        parts = [""] * (2 * len(self.cells) + 1)
        parts[::2], parts[1::2] = self.between, self.cells[donors].tolist()
        path = folder / self.name
        with opener(path)(path, "wb") as file:
            file.write("".join(parts).encode(self.encoding))
        return path


def _transparent_encoding(content: bytes) -> str:
    """One in which separators can be found, and that gives back the very same bytes."""
    if content.startswith(codecs.BOM_UTF16_BE):
        return "utf_16_be"
    return "utf_16_le" if b"\x00" in content[:1000] else "latin_1"


def _positions(lines: list[str], source: Source) -> Integers:
    """A line of bare separators is no row to us, but R and pandas count it."""
    bare = re.compile(rf'[ "]*(?:{re.escape(source.separator)}[ "]*)+\s*')
    first = source.table.index[0]
    while first > 1 and (bare.fullmatch(lines[first - 2]) or not lines[first - 2].strip()):
        first -= 1
    is_bare = [at for at, line in enumerate(lines, 1) if at >= first and bare.fullmatch(line)]
    counted = source.table.index.union(is_bare if source.separator != " " else [])
    return np.asarray(source.table.index.get_indexer(counted), dtype=np.intp)
