"""Read the places to predict: their coordinates, and any predictors that they have."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..reading.files import read_source
from ..reading.frames import as_frame
from ..reading.values import Reader
from ..splitters.axes import place_columns
from .options import Options

MOST_PLACES = 4_000_000


@dataclass(frozen=True)
class Places:
    """`coords` has the rows of the reader's table that have both coordinates."""

    reader: Reader
    coords: pd.DataFrame


def read_places(options: Options, names: list[str]) -> Places:
    """`names` are those of the sites' coordinates."""
    given: Any = options.predict_at
    try:
        given = given if isinstance(given, str | Path) else as_frame(given)
        source = read_source(given, names[0], encoding=options.encoding, most_rows=MOST_PLACES)
        reader = Reader(source, options.decimal, options.day_first)
        table = source.table[place_columns(list(source.table.columns), names)]
        return Places(reader, table.apply(reader.coordinates).dropna())
    except ValueError as error:
        raise ValueError(f"In the places to predict: {error}") from None
