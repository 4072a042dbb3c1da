"""Draw the folds of any scikit-learn splitter."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from sklearn.model_selection import check_cv

from ..arrays import Floats, Integers
from ..splitters.base import row_values
from ..splitters.coordinates import Sites
from ..splitters.forward import ForwardFolds
from ..splitters.spatial import SpatialSplitter
from . import palette
from .placing import GRID_AXES, Placing
from .theme import WIDTH, theme_leak, titled
from .tiles import ROLES, plot_roles

_MOST_TILES = 120
_MOST_POINTS = 3000


def plot_splits(
    cv: Any,
    X: Any,
    y: Any = None,
    groups: Any = None,
    *,
    coords: Any = None,
    most: int = 12,
    title: str | None = None,
) -> p9.ggplot:
    """Draw a splitter's folds: as maps if there are coordinates, else as lines of tiles.

    Forward folds that hold out groups too are drawn as grids of groups by dates.
    Large tables are thinned evenly for drawing, after they have been split.

    Args:
        cv: Any scikit-learn splitter, or a dict of named ones to compare.
        X: The table to split, as for `cv.split`; likewise `y` and `groups`.
        coords: Two columns of coordinates, or their names in `X`.
            The spatial splitters here supply their own.
        most: How many folds of each splitter to draw.
        title: The figure's title.

    Returns:
        A plotnine figure.

    Examples:
        >>> from sklearn.model_selection import KFold
        >>> from leaklab import plot_splits
        >>> figure = plot_splits(KFold(5), range(20))
        >>> print(figure.labels.x)  # figure.show() draws it
        Rows
    """
    splitters = cv if isinstance(cv, Mapping) else {type(cv).__name__: cv}
    along, position = "Rows", None
    if coords is not None:
        names = coords if np.ndim(coords) == 1 else None
        position = Sites.from_frame(row_values(X, coords, names, "coordinates")).unwrapped()
    order, axes = np.arange(np.shape(X)[0]), None
    for splitter in splitters.values():
        if position is None and isinstance(splitter, SpatialSplitter):
            position = splitter.sites(X, groups).unwrapped()
        if isinstance(splitter, ForwardFolds):
            times = splitter.times(X, groups)[0]
            order, along = times.argsort(), "Rows, earliest first"
            if position is None and (group := splitter.group_numbers(X)) is not None:
                position, axes = np.c_[times, group], GRID_AXES
    total = max(check_cv(each).get_n_splits(X, y, groups) for each in splitters.values())
    if title is None:
        title = "What each fold holds out" + f" (the first {most} of {total:,})" * (total > most)
    splits = {
        name: list(islice(check_cv(splitter).split(X, y, groups), most))
        for name, splitter in splitters.items()
    }
    return draw_splits(splits, title, Placing(len(order), order, along, position, axes))


def draw_splits(
    splits: Mapping[str, Sequence[tuple[Integers, Integers]]], title: str, placing: Placing
) -> p9.ggplot:
    rows, order, position = placing.rows, placing.order, placing.position
    layouts = {
        name: np.array([_roles(rows, *split) for split in folds]) for name, folds in splits.items()
    }
    limit = _MOST_TILES if position is None else _MOST_POINTS
    kept = np.zeros(rows, dtype=bool)
    kept[order[np.linspace(0, len(order) - 1, min(len(order), limit)).round().astype(int)]] = True
    for roles in layouts.values():
        # However small a fold, show at least one of the rows that it holds out.
        kept[(roles == "Held out").argmax(axis=1)] = True
    shown = order[kept[order]]
    layouts = {name: roles[:, shown] for name, roles in layouts.items()}
    if position is None:
        groups = None if placing.groups is None else placing.groups[shown]
        return plot_roles(layouts, title, placing.along, groups)
    return _maps(layouts, position[shown], title, placing.axes)


def map_shape(xy: Floats) -> float:
    """A map's height over its width, within what a page can show."""
    return float(np.clip((np.ptp(xy[:, 1]) or 1) / (np.ptp(xy[:, 0]) or 1), 0.25, 2))


def theme_map(shape: float) -> p9.theme:
    return p9.theme(
        aspect_ratio=shape,
        axis_text=p9.element_blank(),
        panel_grid_major=p9.element_blank(),
        panel_border=p9.element_rect(color=palette.LINE),
    )


def _roles(rows: int, train: Any, test: Any) -> Any:
    roles = np.full(rows, "Not used")
    roles[train], roles[test] = "Training", "Held out"
    return roles


def _maps(
    layouts: Mapping[str, Any], xy: Floats, title: str, axes: tuple[str, str] | None
) -> p9.ggplot:
    maps = pd.concat(
        pd.DataFrame(xy, columns=["x", "y"]).assign(
            role=roles, panel=f"{name}\nfold {fold}" if len(layouts) > 1 else f"Fold {fold}"
        )
        for name, folds in layouts.items()
        for fold, roles in enumerate(folds, 1)
    )
    panels = maps["panel"].unique()
    maps["panel"] = pd.Categorical(maps["panel"], list(panels))
    across = min(3, len(panels))
    lines, heading = -(-len(panels) // across), 0.45 if len(layouts) > 1 else 0.3
    shape, (x, y) = (0.8, axes) if axes else (map_shape(xy), ("", ""))
    return (
        p9.ggplot(maps.sort_values("role", ascending=False), p9.aes("x", "y"))
        + p9.geom_point(p9.aes(fill="role", shape="role"), size=2, stroke=0)
        + p9.facet_wrap("panel", ncol=across)
        + p9.scale_fill_manual(ROLES)
        + p9.scale_shape_manual({"Training": "o", "Held out": "D", "Not used": "s"})
        + titled(title, x=x, y=y)
        + theme_leak(0.85 + 0.25 * bool(axes) + lines * (heading + 0.94 * shape * WIDTH / across))
        + theme_map(shape)
    )
