"""Folds of whole blocks, for a study whose places to predict are not known."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..splitters.coordinates import Sites
from ..splitters.distances import nearest_distances
from ..wording import roughly
from .schemes import FOLDS, Scheme, Units, neighbours, whole_groups
from .study import Study

# For sites that are scattered at random, the ratio of the two distances is about 1.
_CLUSTERED = 2
_WHERE = (
    "Where will you predict? Quote the random score only for places as near to your sites as they "
    "are to each other, and the space score for a new region. For a map, give its places with "
    "--predict-at, and the folds will be matched to it."
)


def block_scheme(study: Study, sites: Sites, seed: int) -> Scheme:
    extent = np.ptp(sites.points(), axis=0).max()
    wanted = min(2 * FOLDS, len(np.unique(sites.xy, axis=0)))
    # From a quarter of the extent down, until there are two blocks for each fold.
    size = extent / 3.9
    while sites.blocks(size).max() + 1 < wanted and size > extent / 50:
        size /= 1.3
    shown = f"{roughly(size)} {'km' if sites.lonlat else 'map units'}"
    block = pd.factorize(sites.blocks(size))[0]
    count = block.max() + 1
    return Scheme(
        "space",
        study.coord_names,
        f"a new region (blocks of {shown})",
        whole_groups(study, block, seed),
        f"{min(FOLDS, count)} folds that kept each of {count:,} square blocks of {shown} whole",
        (Units("blocks", block),),
        # Between scattered sites lies nothing but more of the same, so a drop there is no leak.
        neighbours(sites.points()) if _leave_gaps(sites) else None,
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
