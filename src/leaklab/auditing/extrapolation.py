"""How much of a map lies outside the conditions that the table covers."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..extrapolation import applicability
from ..notes import Note
from ..reading.parsing import Column
from ..splitters.coordinates import Sites
from ..study.places import Places
from ..study.study import Study
from .options import Options
from .schemes.scheme import Splits

# Enough for a share to within a point, and for the threshold, however large the tables.
_SAMPLED_PLACES, _SAMPLED_TESTS = 10_000, 1000
_MOST_LABELS = 50
_NOTABLE_SHARE, LARGE_SHARE = 0.05, 0.2


@dataclass(frozen=True, eq=False)
class Extrapolation:
    """The area of applicability in `predictors`, at places `xy`. With none, it has only notes."""

    notes: list[Note]
    predictors: list[str] = field(default_factory=list)
    xy: Floats = field(default_factory=lambda: np.empty((0, 2)))
    inside: Mask = field(default_factory=lambda: np.empty(0, dtype=bool))
    sites: Floats = field(default_factory=lambda: np.empty((0, 2)))
    # For each predictor, the share of places beyond the values in the table, largest first.
    beyond: dict[str, float] = field(default_factory=dict)

    @property
    def share_outside(self) -> float:
        return float((~self.inside).mean())

    @property
    def is_large(self) -> bool:
        """One predictor's range counts too, since many others can hide its shift."""
        return bool(self.beyond) and max(self.share_outside, *self.beyond.values()) >= LARGE_SHARE

    @property
    def summary(self) -> Note:
        name, share = next(iter(self.beyond.items()))
        beyond = share * (share >= _NOTABLE_SHARE)
        return Note("outside", share=self.share_outside, column=name, beyond=beyond)


def extrapolation(study: Study, places: Places, folds: Splits, options: Options) -> Extrapolation:
    assert study.coords is not None
    places, names, known, wanted = places.sample(_SAMPLED_PLACES), sorted(study.X.columns), {}, {}
    for name, other in places.namesakes(names).items():
        if study.X[name].dtype.kind == "f" or study.X[name].nunique() <= _MOST_LABELS:
            try:
                known[name], wanted[name] = places.paired(study.X[name], other)
            except ValueError as error:
                # A share from the other predictors could be far too low.
                return Extrapolation([Note("not_comparable", column=name, error=error)])
    if not known:
        return Extrapolation([Note("map_lacks_predictors")])
    X, new = pd.DataFrame(known), pd.DataFrame(wanted)
    if new.isna().any(axis="columns").all():
        return Extrapolation([Note("map_is_all_gaps")])
    try:
        area = applicability(X, new, [(train, test[:_SAMPLED_TESTS]) for train, test in folds])
    except ValueError as error:
        return Extrapolation([Note("no_area", error=error)])
    notes = [Note("background_is_inside")] * options.has_background
    if lacking := [name for name in names if name not in known]:
        counts = {"used": len(known), "count": len(names), "most": _MOST_LABELS}
        notes.insert(0, Note("map_lacks_some", lacking=lacking, **counts))
    complete = ~np.isnan(area.dissimilarity)
    if not complete.all():
        notes.append(Note("map_has_gaps", share=1 - complete.mean()))
    guesses = places.parser.source.notes + places.parser.notes
    beyond = {name: _share_beyond(X[name], new[name][complete]) for name in known}
    both = pd.concat([study.coords, places.coords.set_axis(study.coords.columns, axis="columns")])
    xy = Sites.from_frame(both, options.lonlat).unwrapped()
    return Extrapolation(
        notes + [Note("in_the_map", note=guess) for guess in guesses],
        list(known),
        xy[len(X) :][complete],
        area.inside[complete],
        xy[: len(X)],
        dict(sorted(beyond.items(), key=lambda item: -item[1])),
    )


def _share_beyond(known: Column, wanted: Column) -> float:
    is_number = known.dtype.kind == "f"
    met = wanted.between(known.min(), known.max()) if is_number else wanted.isin(known)
    return float(1 - met.mean())
