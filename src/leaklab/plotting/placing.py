"""Where a picture of folds puts each row. It loads no plotting library."""

from dataclasses import dataclass

from ..arrays import Floats, Integers

GRID_AXES = "Time, earliest first", "Groups"


@dataclass(frozen=True, eq=False)
class Placing:
    """Of `rows` rows, those in `order` are drawn.

    They are tiles in that order, with gaps between `groups`. With a `position` for each row they
    are points instead, on a map unless `axes` names its two columns.
    """

    rows: int
    order: Integers
    along: str = "Rows"
    position: Floats | None = None
    axes: tuple[str, str] | None = None
    groups: Integers | None = None
