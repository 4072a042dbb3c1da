"""What the probe found, as data."""

from dataclasses import dataclass

from ..notes import Note


class ProbeError(ValueError):
    """The probe could not tell whether the analysis leaks. The message says why."""


@dataclass(frozen=True)
class Measured:
    """An echo, with its 95% interval. `leaklab.Echo` describes the fields."""

    kind: str
    column: str | None
    echo: float
    low: float
    high: float
    leaks: bool


@dataclass(frozen=True)
class Verdict:
    findings: list[Measured]
    echoes: list[Measured]
    runs: int
    rows: int
    notes: list[Note]
