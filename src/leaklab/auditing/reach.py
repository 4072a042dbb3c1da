"""How much of a map lies outside the conditions that the table covers."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..columns import words
from ..extrapolation import applicability
from ..reading.no_data import is_missing_code, is_no_data
from ..reading.times import days
from ..reading.values import Column, Reader, spelling
from ..splitters.coordinates import Sites
from ..wording import listed
from .options import Options
from .places import Places
from .response import class_name
from .schemes import Splits
from .study import Study

# Enough for a share to within a point, and for the threshold, however large the tables.
SAMPLED_PLACES = 10_000
_SAMPLED_TESTS = 1000
_MOST_LABELS = 50
NOTABLE_SHARE, LARGE_SHARE = 0.05, 0.2


@dataclass(frozen=True, eq=False)
class Reach:
    """The area of applicability in `predictors`, at places `xy`. With none, it has only notes."""

    notes: list[str]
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
    def is_far(self) -> bool:
        """One predictor's range counts too, since many others can hide its shift."""
        return (
            bool(self.predictors) and max(self.share_outside, *self.beyond.values()) >= LARGE_SHARE
        )

    @property
    def sentence(self) -> str:
        name, share = next(iter(self.beyond.items()))
        sentence = (
            f"Of the places that you will predict, {self.share_outside:.0%} lie outside the area "
            "of applicability: their predictors are further from your rows than the folds tested."
        )
        beyond = f" At {share:.0%} of the places, {name!r} is beyond the values in your table."
        return sentence + beyond * (share >= NOTABLE_SHARE)


def map_reach(study: Study, places: Places, folds: Splits, options: Options) -> Reach:
    assert study.coords is not None
    # Sorted, so that the sample does not depend on the order of the file.
    coords = places.coords.iloc[np.lexsort(places.coords.to_numpy().T)]
    coords = coords.sample(min(len(coords), SAMPLED_PLACES), random_state=0).sort_index()
    table = places.reader.source.table.loc[coords.index]
    known, wanted = {}, {}
    for name, other in _namesakes(study.names, list(table.columns)).items():
        if _is_comparable(study.X[name]):
            try:
                known[name], wanted[name] = _paired(study.X[name], table[other], places.reader)
            except ValueError as error:
                # A share from the other predictors could be far too low.
                return Reach([f"No area of applicability: {name!r} could not be compared. {error}"])
    if not known:
        hint = "To learn how much of the map is unlike your sites, give its predictors as well as "
        return Reach([hint + "its coordinates in --predict-at."])
    X, new = pd.DataFrame(known), pd.DataFrame(wanted)
    try:
        area = applicability(X, new, [(train, test[:_SAMPLED_TESTS]) for train, test in folds])
    except ValueError:
        why = "The area of applicability needs places with a value for each predictor compared."
        return Reach([why])
    notes = []
    if lacking := [name for name in study.names if name not in known]:
        notes.append(
            f"The area of applicability rests on only {len(known)} of your {len(study.names)} "
            f"predictors, so the share outside may be too low. It leaves out "
            f"{listed(map(repr, lacking), 12)}, which the map lacks or which have over "
            f"{_MOST_LABELS} labels."
        )
    if options.has_background and options.search != "target-group":
        notes.append(
            "The background points count as training rows, so the map that they came from is "
            "nearly all inside the area of applicability, wherever people searched."
        )
    complete = ~np.isnan(area.dissimilarity)
    if not complete.all():
        notes.append(f"It does not count the {1 - complete.mean():.1%} of places with a gap.")
    beyond = {name: _share_beyond(X[name], new[name][complete]) for name in known}
    both = pd.concat([study.coords, coords.set_axis(study.coords.columns, axis="columns")])
    xy = Sites.from_frame(both, options.lonlat).unwrapped()
    return Reach(
        notes + places.reader.source.notes,
        list(known),
        xy[len(X) :][complete],
        area.inside[complete],
        xy[: len(X)],
        dict(sorted(beyond.items(), key=lambda item: -item[1])),
    )


def _namesakes(names: list[str], columns: list[str]) -> dict[str, str]:
    """Each name's one column. R writes `Mean temp` as `Mean.temp`, so the same words will do."""
    by_words: dict[tuple[str, ...], list[str]] = {}
    for column in columns:
        by_words.setdefault(tuple(words(column)), []).append(column)
    alike = {name: by_words.get(tuple(words(name)), []) for name in names}
    return {
        name: name if name in same else same[0]
        for name, same in alike.items()
        if name in same or len(same) == 1
    }


def _is_comparable(predictor: Column) -> bool:
    return predictor.dtype.kind == "f" or predictor.nunique() <= _MOST_LABELS


def _paired(known: Column, typed: Column, reader: Reader) -> tuple[Column, Column]:
    """A predictor of the study with its gaps filled, and the same one of the places."""
    if known.dtype.kind == "f":
        wanted = reader.values(typed)
        if wanted.dtype.kind == "O":
            raise ValueError("It holds text there, and numbers in your table.")
        if wanted.dtype.kind == "M":
            return known.fillna(known.median()), days(wanted)
        return known.fillna(known.median()), _without(wanted, is_no_data(wanted, known), reader)
    old, new = (
        labels.map(lambda label: spelling(str(class_name(label))), na_action="ignore")
        for labels in (known, reader.labels(typed))
    )
    sampled, cells = (pd.to_numeric(each, errors="coerce").astype(float) for each in (old, new))
    is_code = (is_missing_code(cells) | is_no_data(cells, sampled)) & ~new.isin(old)
    return old.fillna(""), _without(new, is_code, reader)


def _without(cells: Column, is_code: Column, reader: Reader) -> Column:
    for code in sorted(set(map(float, cells[is_code]))):
        reader.source.notes.append(f"In the map's {cells.name!r}, {code:.10g} was read as missing.")
    return cells.mask(is_code)


def _share_beyond(known: Column, wanted: Column) -> float:
    is_number = known.dtype.kind == "f"
    met = wanted.between(known.min(), known.max()) if is_number else wanted.isin(known)
    return float(1 - met.mean())
