"""Which columns are x and y, whether they are degrees, and how a map's columns pair with them."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..columns import no_such_column, same_name, words
from ..wording import listed

_DEGREES = (
    {"lon", "long", "lng", "longitude", "decimallongitude", "londd", "longdd"},
    {"lat", "latitude", "decimallatitude", "latdd"},
)
_FLAT = (
    {"x", "east", "easting", "eastings", "utmx", "utme", "xcoord", "coordx"},
    {"y", "north", "northing", "northings", "utmy", "utmn", "ycoord", "coordy"},
)
_DEGREE_UNITS = {"wgs", "4326", "deg", "degrees", "dd"}


def axis_of(name: Hashable) -> int | None:
    """0 for a name that means x or longitude, 1 for y or latitude, and None for any other."""
    parts = set(words(name))
    axes = [axis for axis in (0, 1) if parts & (_DEGREES[axis] | _FLAT[axis])]
    return axes[0] if len(axes) == 1 else None


def named_as_degrees(names: Iterable[Hashable]) -> bool:
    return all(set(words(name)) & (_DEGREES[0] | _DEGREES[1] | _DEGREE_UNITS) for name in names)


def x_then_y(names: Sequence[Hashable]) -> list[Hashable]:
    """Two names, turned round if they say that y comes first."""
    return list(names)[:: -1 if list(map(axis_of, names)) == [1, 0] else 1]


def likely_pair(names: Iterable[Hashable]) -> list[Hashable]:
    """An x and a y whose names differ in nothing else, such as `startLon` and `startLat`."""
    pairs: dict[tuple[str, ...], dict[int, Hashable]] = {}
    for name in sorted(names, key=str):
        if (axis := axis_of(name)) is not None:
            parts = words(name)
            if {"east", "north"} & set(parts) and set(parts) - _FLAT[axis] - {"m", "km", "utm"}:
                continue  # Such as the rainfall in the east and in the north.
            rest = ["degrees" if p in _DEGREES[axis] else p for p in parts if p not in _FLAT[axis]]
            pairs.setdefault(tuple(rest), {})[axis] = name
    return next(([pair[0], pair[1]] for pair in pairs.values() if len(pair) == 2), [])


def could_be_degrees(xy: Floats) -> bool:
    """Whether these fit on the globe, and lie unlike a local grid, which starts near zero."""
    if (np.abs(xy) > [360, 90]).any() or not (xy % 1).any():
        return False
    low, high = xy.min(axis=0), xy.max(axis=0)
    is_far = np.linalg.norm(np.clip(0, low, high)) > max(2, np.linalg.norm(high - low) / 2)
    is_far = is_far or low[1] > max(25, high[1] - low[1])
    is_south_or_west = (high < 0).any() and np.abs(xy).max() > 10
    return bool(is_far or is_south_or_west or low[0] < -90)


def place_columns(available: Sequence[Hashable], sites: Sequence[Hashable]) -> list[Hashable]:
    """The columns of `predict_at` that go with the sites' two, in the same order."""
    named = [[other for other in available if same_name(other, name)] for name in sites]
    if all(len(found) == 1 for found in named):
        return [found[0] for found in named]
    if len(available) != 2 and not (available := likely_pair(everything := available)):
        raise no_such_column(sites[bool(named[0])], everything)
    axes = [list(map(_axis_in_a_pair, names)) for names in (available, sites)]
    is_turned = any(named[at] == [available[1 - at]] for at in (0, 1)) or (
        set(axes[0]) == {0, 1} and (axes[0] == [1, 0]) != (axes[1] == [1, 0])
    )
    return list(available)[:: -1 if is_turned else 1]


def _axis_in_a_pair(name: Hashable) -> int | None:
    """Names that would mean nothing elsewhere: E and N, or those of R's sp and sf."""
    short = {"e": 0, "n": 1, "coords.x1": 0, "coords.x2": 1}
    return short.get(str(name).lower(), axis_of(name))


def check_same_map(sites: pd.DataFrame, places: pd.DataFrame) -> None:
    """Refuse places that only make sense with their axes swapped, or in other units."""
    here, there = sites.to_numpy(float), places.to_numpy(float)
    sizes = [np.abs(xy).max(axis=1) for xy in (here, there)]
    if sizes[1].max() <= 360 and sizes[0].min() > 1e4:
        raise ValueError("predict_at looks like degrees, but the sites are projected.")
    if sizes[0].max() <= 360 and sizes[1].min() > 1e4:
        raise ValueError("The sites look like degrees, but predict_at is projected.")
    centre, middle = np.median(here, axis=0), np.median(there, axis=0)
    low, high = there.min(axis=0), there.max(axis=0)
    is_apart = ((high < here.min(axis=0)) | (low > here.max(axis=0))).any()
    if is_apart and any(((low < centre * by) & (centre * by < high)).all() for by in (1e3, 1e-3)):
        raise ValueError(
            "The places to predict lie far from the sites, but among them if one table is in "
            "metres and the other in km. Give both in the same units."
        )
    extent = max(np.ptp(here, axis=0).max(), np.ptp(there, axis=0).max())
    given, swapped = (np.linalg.norm(centre - point) for point in (middle, middle[::-1]))
    if given > max(3 * swapped, extent):
        raise ValueError(
            f"The places to predict lie far from the sites, but among them if their two axes are "
            f"swapped. Give them in the order of the sites' columns: {listed(sites.columns)}."
        )
