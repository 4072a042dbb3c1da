"""What the user asked the audit for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..splitters.searches import check_search
from ..splitters.spans import Span
from ..study.roles import Roles


@dataclass(frozen=True, eq=False)
class Options(Roles):
    """The arguments of `audit`."""

    horizon: Span | None = None
    gap: Span | None = None
    lonlat: bool | None = None
    predict_at: Any = None
    background: bool | None = None
    search: str | None = None
    presence: Any = None
    drop_copies: bool = False
    model: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for switch in ("lonlat", "background", "drop_copies"):
            self._check_choice(switch, True, False)
        check_search(self.search, self.background)
        if not self.coords and self.predict_at is not None:
            raise ValueError("The places to predict need the sites' coordinates too: give coords.")
        if not self.coords and (self.has_background or self.presence is not None):
            raise ValueError("Background points need their coordinates: give coords.")
        if self.time is None and (self.horizon is not None or self.gap is not None):
            raise ValueError("A horizon or a gap needs the column of dates: give time.")

    @property
    def has_background(self) -> bool:
        return bool(self.background or self.search)

    @property
    def inputs(self) -> list[Path]:
        sources = (self.table, self.predict_at)
        return [Path(s).expanduser().resolve() for s in sources if isinstance(s, str | Path)]

    def adding(self, **names: list[str]) -> "Options":
        longer: dict[str, Any] = {key: (*getattr(self, key), *more) for key, more in names.items()}
        return replace(self, **longer)
