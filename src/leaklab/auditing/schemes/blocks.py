"""Folds of whole blocks, for a study whose places to predict are not known."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ...notes import Note
from ...scoring.intervals import Units
from ...splitters.coordinates import Sites
from ...splitters.distances import nearest_distances
from ...study.study import Study
from .scheme import FOLDS, Scheme, nearby, whole_groups

# For sites that are scattered at random, the ratio of the two distances is about 1.
_CLUSTERED = 2
# Blocks start at about a quarter of the extent, and shrink until there are two for each fold.
_MOST_ACROSS, _FEWEST_ACROSS, _SHRINK = 50, 3.9, 1.3
_FEWEST_BLOCKS = 2 * FOLDS
_WHERE = Note("where_will_you_predict")


def block_scheme(study: Study, sites: Sites, seed: int) -> Scheme:
    extent = np.ptp(sites.points(), axis=0).max()
    wanted = min(_FEWEST_BLOCKS, len(np.unique(sites.xy, axis=0)))
    size = extent / _FEWEST_ACROSS
    while sites.blocks(size).max() + 1 < wanted and size > extent / _MOST_ACROSS:
        size /= _SHRINK
    shown = Note("block_size", size=size, unit="km" if sites.lonlat else "map units")
    block = pd.factorize(sites.blocks(size))[0]
    count = block.max() + 1
    return Scheme(
        "space",
        study.coord_names,
        Note("new_region", size=shown),
        whole_groups(study, block, seed),
        Note("block_method", folds=min(FOLDS, count), count=count, size=shown),
        (Units(Note("blocks"), block),),
        # Between scattered sites lies nothing but more of the same, so a drop there is no leak.
        nearby(sites.points()) if _leave_gaps(sites) else None,
        notes=[_WHERE],
        repair=_WHERE,
        awaits_map=True,
    )


def _leave_gaps(sites: Sites) -> bool:
    """Whether places between the sites lie much further from one than the sites do."""
    points, xy = sites.points(), sites.unwrapped()
    # The rows are in random order, so these are midway between random pairs.
    between = Sites((xy + np.roll(xy, 1, axis=0)) / 2, sites.lonlat).points()
    apart = KDTree(points).query(points, 2)[0][:, 1]
    return bool(nearest_distances(points, between).mean() > _CLUSTERED * apart.mean())
