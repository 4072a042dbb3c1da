"""What overrides each guess about a file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadingOptions:
    categorical: tuple[str, ...] = ()
    missing: tuple[str, ...] | None = None
    exact_labels: bool = False
    all_rows: bool = False
    header: int | None = None
    separator: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        self._as_lists("categorical", *["missing"] * (self.missing is not None))
        self._check_choice("decimal", "point", "comma")
        for switch in ("exact_labels", "all_rows", "day_first"):
            self._check_choice(switch, True, False)
        if self.header is not None and not (isinstance(self.header, int) and self.header > 0):
            raise ValueError(f"header must be a line's number, from 1, not {self.header!r}.")
        if self.separator is not None and len(self.separator_mark) != 1:
            raise ValueError(f"separator must be one character, or tab, not {self.separator!r}.")

    @property
    def separator_mark(self) -> str:
        return _SEPARATORS.get(self.separator or "", self.separator or "")

    def _as_lists(self, *options: str) -> None:
        """One value may stand for a list of one."""
        for option in options:
            given: Any = getattr(self, option)
            values = [] if given is None else [given] if np.isscalar(given) else given
            object.__setattr__(self, option, tuple(map(str, values)))

    def _check_choice(self, option: str, first: object, second: object) -> None:
        if np.ndim(value := getattr(self, option)) or value not in (None, first, second):
            raise ValueError(f"{option} must be {first!r} or {second!r}, not {value!r}.")
