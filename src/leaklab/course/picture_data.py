"""Pictures as the page's script takes them: places in thousandths of a panel, each mark once."""

import base64
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import imsave
from mizani.breaks import breaks_extended

from ..arrays import Floats
from ..plotting import palette
from .marks import ROLES, Axis, Boxes, Links, Mark, Panel, Picture, Raster, Words

Limits = tuple[float, float]
_SHADES = LinearSegmentedColormap.from_list("map", ["white", palette.GRID, "#bcc7ac"])


def round_ticks(limits: Limits, count: int) -> dict[float, str]:
    ticks = breaks_extended(count)(limits).round(9).tolist()
    inside = [tick for tick in ticks if limits[0] <= tick <= limits[1]]
    return {tick: f"{tick:z,g}".replace("-", "−") for tick in inside}


def limits_around(values: Floats) -> Limits:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = 0.04 * (high - low) or 0.5
    return low - margin, high + margin


def _places(mark: Mark) -> list[Floats]:
    """x and y, and those of the ends if it has them."""
    ends = [mark.x_end, mark.y_end] if isinstance(mark, Links | Boxes) else []
    parts = (np.atleast_1d(np.asarray(part, dtype=float)) for part in [mark.x, mark.y, *ends])
    return [part.ravel() for part in np.broadcast_arrays(*parts)]


def _limits(axis: Axis, panels: Iterable[Panel], along: int) -> Limits:
    if axis.limits:
        return axis.limits
    marks = [m for p in panels for m in [*p.marks, *(m for f in p.foci for m in f.marks)]]
    values = np.concatenate([part for mark in marks for part in _places(mark)[along::2]])
    return limits_around(values)


def _thousandths(values: Any, limits: Limits) -> list[int | None]:
    scaled = 1000 * (np.atleast_1d(values) - limits[0]) / (limits[1] - limits[0])
    return [None if value != value else round(value) for value in scaled.tolist()]


@dataclass
class _Pool:
    """Most marks recur from one setting to the next, so each is kept once and referred to."""

    items: list[Any] = field(default_factory=list)
    known: dict[str, int] = field(default_factory=dict)

    def add(self, item: Any) -> int:
        number = self.known.setdefault(json.dumps(item), len(self.items))
        if number == len(self.items):
            self.items.append(item)
        return number


def _mark(mark: Mark, limits: Sequence[Limits], pool: _Pool) -> int:
    if mark.role not in ROLES:
        raise ValueError(f"A mark's role must be one of {list(ROLES)}, not {mark.role!r}.")
    look: dict[str, Any] = {"kind": type(mark).__name__, "role": mark.role, "label": mark.label}
    look |= {"size": mark.size, "opacity": mark.opacity}
    if isinstance(mark, Words):
        look |= {"text": mark.text, "anchor": mark.anchor}
    if isinstance(mark, Raster):
        imsave(png := io.BytesIO(), np.transpose(mark.values), cmap=_SHADES, origin="lower")
        look["image"] = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    places = [_thousandths(part, limits[at % 2]) for at, part in enumerate(_places(mark))]
    return pool.add([pool.add(look), *places])


def _axis(axis: Axis, limits: Limits) -> dict[str, Any]:
    ticks = round_ticks(limits, 4) if axis.ticks is None else axis.ticks
    places = _thousandths(np.array(list(ticks), dtype=float), limits)
    return {"title": axis.title, "ticks": list(zip(places, ticks.values(), strict=True))}


def picture_data(pictures: Sequence[Picture]) -> dict[str, Any]:
    if len({len(picture.panels) for picture in pictures}) > 1:
        raise ValueError("Every picture of a lab must have the same number of panels.")
    pool = _Pool()
    by_place = list(zip(*(picture.panels for picture in pictures), strict=True))
    shared = [(_limits(ps[0].x, ps, 0), _limits(ps[0].y, ps, 1)) for ps in by_place]

    def panel(given: Panel, usual: tuple[Limits, Limits]) -> dict[str, Any]:
        limits = given.x.limits or usual[0], given.y.limits or usual[1]

        def marks(some: Sequence[Mark]) -> list[int]:
            return [_mark(mark, limits, pool) for mark in some]

        frame = {"title": given.title, "height": given.height, "square": given.square}
        frame |= {"x": _axis(given.x, limits[0]), "y": _axis(given.y, limits[1])}
        foci = [
            [*_thousandths(f.x, limits[0]), *_thousandths(f.y, limits[1]), f.says, marks(f.marks)]
            for f in given.foci
        ]
        return {"frame": pool.add(frame), "marks": marks(given.marks), "foci": pool.add(foci)}

    return {
        "pictures": [
            {"says": picture.says, "panels": list(map(panel, picture.panels, shared))}
            for picture in pictures
        ],
        "pool": pool.items,
        "roles": {name: vars(style) for name, style in ROLES.items()},
    }
