"""The ways of splitting a study that has coordinates."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...notes import Note
from ...plotting.placing import Placing
from ...splitters.coordinates import Sites
from ...splitters.spatial import DistanceMatchedFolds
from ...study.study import Study
from ..options import Options
from .designs import Design
from .scheme import Scheme

# Larger coordinates cannot be degrees, so there is no guess to point out.
_MOST_DEGREES = 360


def space_schemes(study: Study, options: Options, predict_at: pd.DataFrame | None) -> list[Scheme]:
    """One scheme; or two, if the rows could be either a survey or presences with a background."""
    assert study.coords is not None
    if predict_at is None:
        sites, places = Sites.from_frame(study.coords, options.lonlat), None
        if options.lonlat is None:
            sites.check_flat()
    else:
        matcher = DistanceMatchedFolds(predict_at, lonlat=options.lonlat)
        sites, mapped = matcher.sites_and_places(None, study.coords)
        places = mapped.points()
    if len(np.unique(sites.xy, axis=0)) < 2:
        raise ValueError("Every row has the same coordinates, so no place can be held out.")
    schemes = Design(study, options, sites, places).schemes()
    if options.lonlat is None and (np.abs(sites.xy) <= _MOST_DEGREES).all():
        note = Note("taken_as_degrees" if sites.lonlat else "taken_as_flat")
        schemes[0] = replace(schemes[0], notes=[*schemes[0].notes, note])
    placing = Placing(len(sites.xy), np.arange(len(sites.xy)), position=sites.unwrapped())
    return [replace(scheme, placing=placing) for scheme in schemes]
