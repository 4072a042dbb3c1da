"""Folds of whole blocks, for a study whose places to predict are not known."""

import numpy as np
import pandas as pd

from ..splitters.coordinates import Sites
from ..wording import roughly
from .schemes import FOLDS, Scheme, Units, whole_groups
from .study import Study


def block_scheme(study: Study, sites: Sites, seed: int) -> Scheme:
    extent = np.ptp(sites.points(), axis=0).max()
    wanted = min(2 * FOLDS, len(np.unique(sites.xy, axis=0)))
    # From a quarter of the extent down, until there are two blocks for each fold.
    size = extent / 3.9
    while sites.blocks(size).max() + 1 < wanted and size > extent / 50:
        size /= 1.3
    shown = f"{roughly(size)} {'km' if sites.lonlat else 'map units'}"
    note = (
        "The random and the spatial score answer two questions, and a gap between them is not "
        "a finding: for a map of evenly scattered sites, random folds are right. Give the "
        "places to predict with --predict-at to learn which score to quote."
    )
    block = pd.factorize(sites.blocks(size))[0]
    count = block.max() + 1
    return Scheme(
        "space",
        study.coord_names,
        f"a new region (blocks of {shown})",
        whole_groups(study, block, seed),
        f"{min(FOLDS, count)} folds that kept each of {count:,} square blocks of {shown} whole",
        (Units("blocks", block),),
        notes=[note],
    )
