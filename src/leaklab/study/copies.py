"""Find rows that are copies of each other, and not merely ties.

Ties in nature come with near misses: for two chicks of a brood with 3 ticks each, there are others
with 3 and 4. Copies have none.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array
from scipy.stats import poisson

from ..arrays import Floats, Integers, Mask
from .study import Study

# Repeats must be this many times as common as the near misses suggest. Rows that agree in all but
# the response are visits, which may well agree in that too, so there it takes more.
_MARGIN, _MARGIN_FOR_RESPONSE = 4, 20
_BY_CHANCE = 0.001
# Any table may have a repeat or two, from a slip in typing.
_STRAY_REPEATS = 0.3
# The copies from a second source may differ in this many columns.
_MOST_DIFFERING = 3
# With fewer different rows, each could come an even number of times by design.
_FEWEST_PATTERNS = 15
# Rows are visits if this share have their like, and most have two or more.
_NEARLY_ALL = 0.9
# A second source gives sets of two rows. Larger ones are likelier to be visits.
_PAIR = 2
# A pattern is rare if chance would give it to fewer other rows than this.
_RARE = 1
# A column sets copies apart if it differs in this share of them, and not just by a slip.
_OFTEN = 0.25
# Rows that differ in this share of the columns are different records.
_TOO_DIFFERENT = 0.5

Digests = NDArray[np.uint64]


@dataclass(frozen=True)
class Copies:
    """A number for each row, shared by its copies, and the columns in which they differ."""

    sets: Integers
    differing: list[str] = field(default_factory=list)

    @property
    def extra(self) -> Mask:
        """Marks all but the first row of each set."""
        return pd.Series(self.sets).duplicated().to_numpy()


@dataclass(frozen=True)
class _Coded:
    """A column's values numbered from 0, in order if they have one. Missing is a value too."""

    # With those of any later columns that part the rows in the same way.
    names: list[str]
    codes: Integers
    is_ordered: bool
    # Rows agree in several columns if the sums of these do.
    digest: Digests


def find_copies(study: Study) -> Copies:
    """Judged on the whole table, whichever columns are predictors."""
    names = [name for name in study.columns.columns if name not in study.identifiers]
    measured = _coded(study, names)
    # Such as the chicks of a nest, when all that was recorded is the nest's.
    if any(_fixes(group, _patterns(measured)) for group in study.groups.values()):
        measured = _coded(study, list(study.columns.columns))
    if (sets := _entered_again(measured)) is not None:
        return Copies(sets, _telling_apart(study, sets, study.identifiers))
    # Copies may have kept their identifier, or been numbered anew.
    repeated = [name for name in study.identifiers if not study.columns[name].dropna().is_unique]
    options = [Copies(_repeats(_coded(study, [*names, one]))) for one in repeated]
    for differing in {(), tuple(name for column in _differing(measured) for name in column.names)}:
        compared = [column for column in measured if column.names[0] not in differing]
        sets = _repeats(compared, _patterns(measured) if differing else None)
        apart = sorted({*differing, *_telling_apart(study, sets, study.identifiers)})
        options.append(
            Copies(np.arange(len(sets)) if _are_visits(study, sets, apart) else sets, apart)
        )
    return max(options, key=lambda copies: (copies.extra.sum(), -len(copies.differing)))


def chance_of_a_tie(codes: Integers) -> float:
    """The chance that two different rows have the same code."""
    counts = np.bincount(codes)
    return float(counts @ (counts - 1)) / max(1, len(codes) * (len(codes) - 1))


def _fixes(group: Integers, values: Integers) -> bool:
    """Whether the rows of each group all have one value."""
    return len(pd.unique(group * (values.max() + 2) + values)) == len(pd.unique(group))


def _telling_apart(study: Study, sets: Integers, names: list[str]) -> list[str]:
    return [name for name in names if not _fixes(sets, pd.factorize(study.columns[name])[0])]


def _coded(study: Study, names: list[str]) -> list[_Coded]:
    """The response, and then each other column that parts the rows in a way of its own."""
    coded: dict[bytes, _Coded] = {}
    for at, name in enumerate(dict.fromkeys([study.response, *names])):
        column = study.columns[name]
        is_ordered = column.dtype != object and not (at == 0 and study.classes)
        codes = pd.factorize(column, sort=is_ordered, use_na_sentinel=False)[0]
        digest = hash_array(codes.astype(np.uint64) + np.uint64((at + 1) << 32))
        if codes.any():
            partition = pd.factorize(codes)[0].tobytes()
            coded.setdefault(partition, _Coded([], codes, is_ordered, digest)).names.append(name)
    return list(coded.values())


def _digest(columns: list[_Coded]) -> Digests:
    return sum((column.digest for column in columns[1:]), columns[0].digest)


def _patterns(columns: list[_Coded]) -> Integers:
    return pd.factorize(_digest(columns))[0]


def _entered_again(columns: list[_Coded]) -> Integers | None:
    """Sets of k rows, if every pattern comes a multiple of k times, as chance never has it."""
    same = _patterns(columns)
    times = np.gcd.reduce(np.bincount(same))
    if times == 1 or same.max() < _FEWEST_PATTERNS:
        return None
    turn = pd.Series(same).groupby(same).cumcount().to_numpy() // times
    sets: Integers = pd.factorize(same * len(same) + turn)[0]
    return sets


def _repeats(columns: list[_Coded], apart: Integers | None = None) -> Integers:
    """A number for each row, shared only by rows whose likeness nature does not explain.

    With `apart`, only rows that differ in that are evidence.
    """
    same = _patterns(columns)
    own, rows = np.arange(len(same)), np.bincount(same)[same]
    if rows.max() == 1:
        return own
    # Common patterns, such as all zeros, tie in any table and say nothing either way.
    shares = ((np.bincount(c.codes)[c.codes] - rows + 0.1) / len(same) for c in columns)
    is_rare = sum(map(np.log, shares)) + np.log(len(same)) < np.log(_RARE)
    versions = pd.Series(own if apart is None else apart).groupby(same).transform("nunique")
    repeated = len(np.unique(same[is_rare & (versions > 1)]))
    first = np.unique(same, return_index=True)[1]
    # A column worked out from two others hides their near misses, and may be any of the three.
    finest = sorted(columns, key=lambda column: chance_of_a_tie(column.codes[first]))
    response_last = sorted(finest, key=lambda column: column is columns[0])
    keys = [_smallest_key(order, first) for order in (finest, finest[::-1], response_last)]
    natural = max(
        _natural_ties(column, _digest(key), first).sum() for key in keys for column in key
    )
    digest = _digest(columns)
    as_visits = _natural_ties(columns[0], digest, first).sum()
    if (
        repeated < max(_MARGIN * natural, _MARGIN_FOR_RESPONSE * as_visits)
        or poisson.sf(repeated - 1, natural + _STRAY_REPEATS) > _BY_CHANCE
    ):
        return own
    # A table with copies may have natural ties too, and those are the patterns with near misses.
    is_sure = _MARGIN * sum(_natural_ties(column, digest, first) for column in columns) < 1
    return pd.factorize(np.where(is_rare & np.asarray(is_sure)[same], same, len(same) + own))[0]


def _smallest_key(columns: list[_Coded], first: Integers) -> list[_Coded]:
    """Drop each column in turn, if the rest still tell the patterns apart."""
    key, digest = [], _digest(columns)[first]
    for column in columns:
        if len(pd.unique(without := digest - column.digest[first])) == len(first):
            digest = without
        else:
            key.append(column)
    return key


def _natural_ties(column: _Coded, digest: Digests, first: Integers) -> Floats:
    """For each pattern, the ties that nature would give it, going by its misses in `column`.

    The odds of a tie against a near miss come from how common the two values are among patterns.
    """
    codes = column.codes[first]
    others = pd.factorize((digest - column.digest)[first])[0]
    counts = np.bincount(codes)
    if column.is_ordered:
        cells = others * (len(counts) + 1) + codes
        misses = sum(np.isin(cells + step, cells) * 1 for step in (-1, 1))
        near = np.r_[0, counts][codes] + np.r_[counts, 0][codes + 1]
    else:
        misses, near = np.bincount(others)[others] - 1, len(codes) - counts[codes]
    ties: Floats = misses * (counts[codes] - 1) / (2 * np.maximum(near, 1))
    return ties


def _differing(columns: list[_Coded]) -> list[_Coded]:
    """The few columns that tell apart rows which tie in their response and finest measurements."""
    response, *others = columns
    finest = sorted(others, key=lambda column: chance_of_a_tie(column.codes))
    # The finest may themselves differ, as a voucher's number or rounded coordinates do.
    for skipped in range(_MOST_DIFFERING):
        key, expected = [response], len(response.codes) * chance_of_a_tie(response.codes)
        for column in finest[skipped:]:
            key.append(column)
            if (expected := expected * chance_of_a_tie(column.codes)) < _BY_CHANCE:
                break
        tied = _patterns(key)
        twin = np.unique(tied, return_index=True)[1][tied]
        later = np.flatnonzero(twin != np.arange(len(twin)))
        differing = [
            c
            for c in others
            if np.sum(c.codes[later] != c.codes[twin[later]]) > _OFTEN * len(later)
        ]
        too_many = _TOO_DIFFERENT * sum(len(c.names) for c in columns)
        is_few = sum(len(c.names) for c in differing) < too_many
        if is_few and 0 < len(differing) <= _MOST_DIFFERING:
            return differing
    return []


def _are_visits(study: Study, sets: Integers, differing: list[str]) -> bool:
    """Whether sets of rows that differ in a few columns are a design, and not an accident."""
    time = None if study.dates is None else study.dates.name
    if any(name == time or study.columns[name].dtype.kind == "M" for name in differing):
        return True
    sizes = np.bincount(sets)
    is_regular = bool((sizes > 1).mean() >= _NEARLY_ALL and np.median(sizes) > _PAIR)
    is_declared = any(np.array_equal(sets, group) for group in study.groups.values())
    return bool(differing) and (is_regular or is_declared)
