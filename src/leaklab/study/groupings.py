"""Groups that are not simply a column: `site+plot`, `sample:prefix` or `date:month`."""

from dataclasses import dataclass

from ..columns import find_column, same_name
from ..notes import Note
from ..reading.parsing import Column
from ..reading.table import TypedTable

PERIODS = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_REPLICATE = r"(?<=.)[_/ .-]\w{1,3}$|(?<=\d)[a-zA-Z]$"


@dataclass(frozen=True)
class Grouping:
    """The rows that agree in `columns`, or in that `part` of one column."""

    columns: tuple[str, ...]
    part: str = ""

    @classmethod
    def parse(cls, name: str, names: list[str]) -> "Grouping":
        """A column's real name always wins over the notation."""
        if not any(same_name(name, other) for other in names):
            column, _, part = name.rpartition(":")
            if column and part in ("prefix", *PERIODS):
                return cls((find_column(column, names),), part)
            if "+" in name:
                return cls(tuple(find_column(each, names) for each in name.split("+")))
        return cls((find_column(name, names),))

    @property
    def name(self) -> str:
        return "+".join(self.columns) + f":{self.part}" * bool(self.part)

    @property
    def noun(self) -> str | Note:
        """As in "a new site"."""
        return Note("part_of", part=self.part, column=self.columns[0]) if self.part else self.name

    def labels(self, table: TypedTable) -> Column:
        read = table.times if self.part in PERIODS else table.labels
        first, *others = (read.get(name, table.frame[name]) for name in self.columns)
        if self.part in PERIODS and first.dtype.kind != "M":
            raise ValueError(f"{self.name!r} needs dates, but the column holds numbers.")
        for other in others:
            first = first + " + " + other
        return (part_of(first, self.part) if self.part else first).rename(self.name)


def part_of(column: Column, part: str) -> Column:
    """The day, month or year of a date, or a label such as S12_3 without its last number."""
    if part in PERIODS:
        return column.dt.strftime(PERIODS[part])
    return column.str.replace(_REPLICATE, "", regex=True)
