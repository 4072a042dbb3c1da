"""A table as it was read, and the limits on its size."""

from dataclasses import dataclass, field

import pandas as pd

from ..columns import same_name, tidy_name
from ..notes import Note

MOST_ROWS = 200_000
MOST_COLUMNS = 10_000
MOST_CELLS = 12_000_000
MOST_BYTES = 250_000_000


@dataclass
class Source:
    """A table whose index is each row's place in its file, for error messages."""

    table: pd.DataFrame
    is_file: bool = True
    # For a text file: what parts its cells, and whether quotation marks enclose them.
    separator: str = ""
    quoted: bool = True
    notes: list[Note] = field(default_factory=list)

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"

    @property
    def semicolons(self) -> bool:
        """Where they are the separator, "1.234" may well mean a thousand and more."""
        return self.separator == ";"


def check_size(rows: int, columns: int, most_rows: int) -> None:
    if rows > most_rows or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise ValueError(
            f"The table has at least {rows:,} rows and {columns:,} columns. The limit is "
            f"{most_rows:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. Give a part "
            "of it: whole groups from a survey, or a random 10,000 of the places on a map."
        )


def unique_names(header: list[str], key: str) -> list[str]:
    """A second `notes` becomes `notes.1`, as in R."""
    names = pd.Series([tidy_name(name) or f"Unnamed: {at}" for at, name in enumerate(header)])
    repeat = names.groupby(names).cumcount()
    unique = [
        f"{name}.{count}" if count else name for name, count in zip(names, repeat, strict=True)
    ]
    repeated = list(names[repeat > 0])
    key_is_repeated = any(same_name(name, key) for name in repeated)
    if key_is_repeated or len(set(unique)) < len(unique):
        name = key if key_is_repeated else repeated[0]
        raise ValueError(f"More than one column is called {name!r}. Rename one of them.")
    return unique
