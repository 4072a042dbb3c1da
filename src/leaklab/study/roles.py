"""What the user declares of a table, and the table read accordingly."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..columns import find_column
from ..reading.files import read_source
from ..reading.options import ReadingOptions
from ..reading.table import TypedTable, typed
from .groupings import PERIODS, Grouping


@dataclass(frozen=True, eq=False)
class Roles(ReadingOptions):
    table: Any
    response: str
    predictors: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    time: str | None = None
    coords: tuple[str, ...] = ()
    task: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._as_lists("exclude", "include", "group", "coords")
        self._as_lists(*["predictors"] * (self.predictors is not None))
        self._check_choice("task", "regression", "classification")
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise ValueError(f"The seed must be a whole number from 0 up, not {self.seed!r}.")

    def read(self) -> TypedTable:
        source = read_source(self.table, str(self.response), self)
        names = list(source.table.columns)
        groupings = [Grouping.parse(name, names) for name in self.group]
        labels = [name for g in groupings if g.part not in PERIODS for name in g.columns]
        times = [name for g in groupings if g.part in PERIODS for name in g.columns]
        labels += found([self.response] * (self.task == "classification" and source.is_file), names)
        times += found([self.time] if self.time is not None else [], names)
        return typed(source, self, labels, times, found(self.coords, names))


def found(names: Iterable[object], available: Iterable[str]) -> list[str]:
    available = list(available)
    return list(dict.fromkeys(find_column(name, available) for name in names))
