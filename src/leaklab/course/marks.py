"""What a lab's picture is made of: a few kinds of mark, in panels.

A mark's `role` gives its colour, shape and dashes. A mark with a `label` is listed in the key.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import ArrayLike

from ..plotting import palette
from ..plotting.palette import Style

ROLES = palette.SCHEMES | {
    "training": Style("Training", palette.SAGE, "o"),
    "held_out": Style("Held out", palette.INK, "D"),
    "prediction": Style("Prediction", palette.INK, "X"),
    "guide": Style("Guide", palette.SLATE, "P", "dashed"),
    "background": Style("Background", palette.LINE, "o"),
}


@dataclass(frozen=True)
class Mark:
    """`x` and `y` may be numbers or arrays. `size` and `opacity` are 1 for the usual look."""

    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    role: str = "training"
    label: str = ""
    size: float = 1
    opacity: float = 1


@dataclass(frozen=True)
class Points(Mark):
    """A symbol at each place."""


@dataclass(frozen=True)
class Line(Mark):
    """One line through the places, in order. A NaN breaks it."""


@dataclass(frozen=True)
class Links(Mark):
    """A straight line from each place to its end."""

    x_end: ArrayLike
    y_end: ArrayLike


@dataclass(frozen=True)
class Boxes(Mark):
    """A rectangle from each place to the opposite corner: bars, or shading."""

    x_end: ArrayLike
    y_end: ArrayLike


@dataclass(frozen=True)
class Words(Mark):
    """A few words at one place, which is their "start", "middle" or "end"."""

    text: str
    anchor: str = "middle"


@dataclass(frozen=True)
class Raster(Mark):
    """A map of `values[i, j]`, with i along x, between the two values of `x` and of `y`."""

    values: ArrayLike


@dataclass(frozen=True)
class Axis:
    """Without `limits`, it holds all its marks at every setting, and so never moves."""

    title: str = ""
    limits: tuple[float, float] | None = None
    # Each value's label. An empty mapping gives no ticks, and None gives round numbers.
    ticks: Mapping[float, str] | None = None


@dataclass(frozen=True)
class Focus:
    """A held-out row. Pointing at it shows what helped to predict it, in marks and in words."""

    x: float
    y: float
    says: str
    marks: Sequence[Mark] = ()


@dataclass(frozen=True)
class Panel:
    """Two panels stand side by side where there is room. A `square` one ignores `height`."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    # The first is shown until the reader chooses another.
    foci: Sequence[Focus] = ()
    height: int = 230
    square: bool = False


@dataclass(frozen=True)
class Picture:
    """One data set under one validation. `says` must serve a reader who cannot see it."""

    panels: Sequence[Panel]
    says: str


@dataclass(frozen=True)
class Try:
    """A button that sets every dial, and what the reader should then notice."""

    label: str
    setting: Any
    view: str
    says: str


@dataclass(frozen=True)
class Switch:
    """The choice between the validations. `views` gives each one's name and label."""

    label: str
    views: Mapping[str, str]
    # What a `Focus` is, as in "Next held-out row".
    focus: str = "held-out row"
