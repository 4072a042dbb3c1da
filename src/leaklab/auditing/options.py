"""What the reader asked for, and how to ask for it again with a change."""

import os
import shlex
import subprocess
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..splitters.searches import check_search
from ..splitters.spans import Span

_SWITCHES = {
    "lonlat": ("--no-lonlat", "--lonlat"),
    "background": ("--no-background", "--background"),
    "day_first": ("--month-first", "--day-first"),
    "drop_copies": ("", "--drop-copies"),
}
_LISTS = ["exclude", "include", "group", "coords", "categorical"]


@dataclass(frozen=True, eq=False)
class Options:
    """The arguments of `audit`."""

    table: Any
    response: str
    predictors: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    time: str | None = None
    horizon: Span | None = None
    gap: Span | None = None
    coords: tuple[str, ...] = ()
    lonlat: bool | None = None
    predict_at: Any = None
    background: bool | None = None
    search: str | None = None
    presence: Any = None
    drop_copies: bool = False
    model: Any = None
    seed: int = 0
    task: str | None = None
    categorical: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    day_first: bool | None = None

    @classmethod
    def checked(cls, **given: Any) -> "Options":
        """From the arguments as typed, where one name may stand for a list of names."""
        for name in _LISTS + ["predictors"] * (given.get("predictors") is not None):
            names = given.get(name)
            names = [] if names is None else [names] if isinstance(names, str | int) else names
            given[name] = tuple(map(str, names))
        options = cls(**given)
        for name, choices in [
            ("task", ("regression", "classification")),
            ("decimal", ("point", "comma")),
            *((switch, (True, False)) for switch in _SWITCHES),
        ]:
            value = getattr(options, name)
            if np.ndim(value) or value not in (None, *choices):
                raise ValueError(f"{name} must be {choices[0]!r} or {choices[1]!r}, not {value!r}.")
        check_seed(options.seed)
        check_search(options.search, options.background)
        if not options.coords and options.predict_at is not None:
            raise ValueError("The places to predict need the sites' coordinates too: give coords.")
        if not options.coords and (options.has_background or options.presence is not None):
            raise ValueError("Background points need their coordinates: give coords.")
        if options.time is None and (options.horizon is not None or options.gap is not None):
            raise ValueError("A horizon or a gap needs the column of dates: give time.")
        return options

    @property
    def has_background(self) -> bool:
        return bool(self.background or self.search)

    @property
    def inputs(self) -> list[Path]:
        sources = (self.table, self.predict_at)
        return [Path(s).expanduser().resolve() for s in sources if isinstance(s, str | Path)]

    @property
    def fits_a_command(self) -> bool:
        files = len(self.inputs) == 1 + (self.predict_at is not None)
        return files and self.model is None

    def changes_from(self, other: "Options") -> dict[str, Any]:
        """The arguments that turn `other` into these."""
        changes = {}
        for name in (field.name for field in fields(self)):
            if (value := getattr(self, name)) is not getattr(other, name):
                changes[name] = list(value) if isinstance(value, tuple) else value
        return changes

    def adding(self, **names: list[str]) -> "Options":
        longer: dict[str, Any] = {
            option: (*getattr(self, option), *more) for option, more in names.items() if more
        }
        return replace(self, **longer)

    def command(self) -> str:
        """The command line that gives these options."""
        parts = ["leaklab", "audit", str(self.table)]
        for field in fields(self)[1:]:
            value, flag = getattr(self, field.name), f"--{field.name.replace('_', '-')}"
            if value is None or value == field.default:
                continue
            if field.name in _SWITCHES:
                parts.append(_SWITCHES[field.name][bool(value)])
            else:
                values = list(map(str, value if isinstance(value, tuple) else [value]))
                # A value that starts with a dash would be taken for an option.
                dashed = any(text.startswith("-") for text in values)
                parts += [f"{flag}={text}" for text in values] if dashed else [flag, *values]
        return quoted(parts)


def check_seed(seed: object) -> None:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"The seed must be a whole number from 0 up, not {seed!r}.")


def quoted(parts: list[str]) -> str:
    """As the shell of this system needs them."""
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)
