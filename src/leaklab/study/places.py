"""The places to predict: their coordinates, and the predictors that they share with the study."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..columns import words
from ..notes import Note
from ..reading.files import read_source
from ..reading.frames import as_frame
from ..reading.no_data import is_missing_code, is_no_data
from ..reading.options import ReadingOptions
from ..reading.parsing import Column, ColumnParser, spelling
from ..reading.times import days
from ..splitters.axes import place_columns
from .response import class_name

MOST_PLACES = 4_000_000


@dataclass(frozen=True)
class Places:
    """`coords` has the rows of the source that have both coordinates."""

    parser: ColumnParser
    coords: pd.DataFrame

    @classmethod
    def read(cls, given: Any, names: list[str], options: ReadingOptions) -> "Places":
        """`names` are those of the sites' coordinates."""
        # Where the header is, and the like, was said of the other file.
        shared = ["encoding", "decimal", "day_first", "missing", "exact_labels"]
        options = ReadingOptions(**{name: getattr(options, name) for name in shared})
        try:
            given = given if isinstance(given, str | Path) else as_frame(given)
            parser = ColumnParser(read_source(given, names[0], options, MOST_PLACES), options)
            cells = parser.source.table
            coords = cells[place_columns(list(cells.columns), names)]
            return cls(parser, coords.apply(parser.coordinates).dropna())
        except ValueError as error:
            raise ValueError(f"In the places to predict: {error}") from None

    def sample(self, most: int) -> "Places":
        # Sorted, so that the sample does not depend on the order of the file.
        coords = self.coords.iloc[np.lexsort(self.coords.to_numpy().T)]
        coords = coords.sample(min(len(coords), most), random_state=0).sort_index()
        return replace(self, coords=coords)

    def namesakes(self, names: list[str]) -> dict[str, str]:
        """Each name's one column. R writes `Mean temp` as `Mean.temp`, so the same words do."""
        by_words: dict[tuple[str, ...], list[str]] = {}
        for column in self.parser.source.table.columns:
            by_words.setdefault(tuple(words(column)), []).append(column)
        alike = {name: by_words.get(tuple(words(name)), []) for name in names}
        return {
            name: name if name in same else same[0]
            for name, same in alike.items()
            if name in same or len(same) == 1
        }

    def paired(self, known: Column, name: str) -> tuple[Column, Column]:
        """A predictor of the study with its gaps filled, and the column `name` in its terms."""
        source, options = self.parser.source, self.parser.options
        cells = source.table.loc[self.coords.index, name]
        if known.dtype.kind == "f":
            wanted = self.parser.values(cells)
            if wanted.dtype.kind == "O":
                text = wanted[pd.to_numeric(wanted, errors="coerce").isna()].dropna()
                raise ValueError(f"It holds text there, such as {[*text, *wanted][0]!r}.")
            if wanted.dtype.kind == "M":
                return known.fillna(known.median()), days(wanted)
            return known.fillna(known.median()), self._without(wanted, is_no_data(wanted, known))
        plain = spelling if source.is_file and not options.exact_labels else str
        old, new = (
            labels.map(lambda label: plain(str(class_name(label))), na_action="ignore")
            for labels in (known, self.parser.labels(cells))
        )
        sampled, codes = (pd.to_numeric(each, errors="coerce").astype(float) for each in (old, new))
        is_code = (is_missing_code(codes) | is_no_data(codes, sampled)) & ~new.isin(old)
        return old.fillna(""), self._without(new, is_code)

    def _without(self, cells: Column, is_code: Column) -> Column:
        """A raster keeps its mark for an empty cell even in a data frame."""
        if self.parser.options.missing is not None:
            return cells
        for code in sorted(set(map(float, cells[is_code]))):
            self.parser.notes.append(Note("missing_code", column=cells.name, code=code))
        return cells.mask(is_code)
