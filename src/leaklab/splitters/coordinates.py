"""Sites on a plane or on the globe."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from .axes import could_be_degrees, named_as_degrees, x_then_y

EARTH_RADIUS_KM = 6371.0
# A tenth of a millimetre: finer than any survey, and coarser than the rounding in 359.9 − 360.
_DECIMALS_OF_A_DEGREE = 9


@dataclass(frozen=True)
class Sites:
    """Pairs of x and y, or of longitude and latitude in degrees if `lonlat`."""

    xy: Floats
    lonlat: bool

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, lonlat: bool | None = None) -> "Sites":
        """Read two columns. Unless told, take them for degrees if their names and values fit."""
        if frame.shape[1] != 2 or frame.empty:
            raise ValueError(f"Coordinates need two columns and some rows, not {frame.shape}.")
        if frame.columns.has_duplicates:
            raise ValueError("Coordinates need two different columns.")
        named = named_as_degrees(frame.columns)
        names: list[Hashable] = list(frame.columns)
        order = [names.index(name) for name in x_then_y(names)]
        try:
            xy = frame.to_numpy(dtype=float).take(order, axis=1)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Coordinates must be plain numbers: {error}.") from None
        if not np.isfinite(xy).all():
            raise ValueError("Some coordinates are missing or infinite.")
        fits = (np.abs(xy) <= [360, 90]).all(axis=1)
        if lonlat is None:
            # Most rows decide, so that one mistyped latitude is an error, not a projection.
            lonlat = named and bool(fits.mean() > 0.5)
        if lonlat and not fits.all():
            longitude, latitude = xy[~fits][0]
            raise ValueError(
                f"Longitude {longitude:g}, latitude {latitude:g} is not on the globe. Check the "
                "value, and that longitude comes first."
            )
        return cls(_one_name_each(xy) if lonlat else xy, lonlat)

    def check_flat(self) -> None:
        """Stop if these are taken as flat but look like degrees, which would give other folds."""
        if not self.lonlat and (could_be_degrees(self.xy) or could_be_degrees(self.xy[:, ::-1])):
            x, y = self.xy[0]
            raise ValueError(
                f"Coordinates such as {x:g}, {y:g} could be degrees, or units on a flat map. For "
                "degrees, with longitude first, give lonlat=True (--lonlat in the command). For a "
                "flat map, give lonlat=False (--no-lonlat)."
            )

    def points(self) -> Floats:
        """Positions whose straight-line distances rank like the real ones (km for degrees)."""
        if not self.lonlat:
            return self.xy
        longitude, latitude = np.radians(self.xy[:, 0] % 360), np.radians(self.xy[:, 1])
        ring = np.cos(latitude)
        unit = [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
        return np.column_stack([EARTH_RADIUS_KM * axis for axis in unit])

    def unwrapped(self) -> Floats:
        """`xy`, with longitudes running on past 180 where the sites cross the date line."""
        if not self.lonlat:
            return self.xy
        longitude = (self.xy[:, 0] + 180) % 360 - 180
        around = np.unique(longitude)
        west = around[np.diff(around, prepend=around[-1] - 360).argmax()]
        return np.column_stack([longitude + 360 * (longitude < west), self.xy[:, 1]])

    def blocks(self, size: float) -> Integers:
        """A number for each site's square block, of side `size` (km for degrees)."""
        if isinstance(size, str) or not size > 0:
            raise ValueError(f"The block size must be a number above zero, not {size!r}.")
        xy = self.unwrapped()
        east, north = (xy - xy.min(axis=0)).T
        if self.lonlat:
            size = float(np.degrees(size / EARTH_RADIUS_KM))
        # A site on an edge must not fall to either side by rounding, as 0.6 / 0.2 would.
        band = np.floor(north / size + 1e-7)
        if self.lonlat:
            # A degree of longitude shrinks towards the poles.
            middle = np.minimum(xy[:, 1].min() + (band + 0.5) * size, xy[:, 1].max())
            east = east * np.cos(np.radians(middle))
        return np.unique(band + 1j * np.floor(east / size + 1e-7), return_inverse=True)[1]


def _one_name_each(lonlat: Floats) -> Floats:
    """Give each place one longitude: −180 is 180, 350 is −10, and at a pole any will do."""
    longitude, latitude = lonlat.T
    longitude = ((longitude + 180) % 360 - 180).round(_DECIMALS_OF_A_DEGREE)
    latitude = latitude.round(_DECIMALS_OF_A_DEGREE)
    longitude[longitude == 180] = -180
    longitude[np.abs(latitude) == 90] = 0
    return np.column_stack([longitude, latitude])
