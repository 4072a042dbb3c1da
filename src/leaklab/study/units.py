"""Find columns that could be a sampling unit, such as a site, from their values alone."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.stats import f as f_distribution

from ..arrays import Floats, Integers, Mask
from ..reading.parsing import Column
from .copies import chance_of_a_tie
from .groupings import PERIODS, Grouping, part_of
from .ordering import distinct_columns
from .study import Study

_FEWEST_LEVELS, _MANY_LEVELS = 5, 10
# With more levels for each row than this, few rows have a group-mate.
_MOST_LEVELS = 0.7
_MOST_SCREENED = 40
_BY_CHANCE = 0.001
# Shares of a measurement's variance that lie between the levels.
_CLUSTERED, _FIXED = 0.5, 0.95
# Two groupings are the same if each keeps this share of the other's pairs of rows together.
_SAME = 0.75
# Unrelated neighbours have a von Neumann ratio of 1, and a smooth curve one near 0.
_ROUGH = 0.6
# If one level has more of the rows than this, it is a value such as zero, and not a group.
_COMMONEST_LEVEL = 0.5
# A unit has at least this many measurements of its own.
_FEWEST_TRAITS = 2
# Numbered labels may skip some, so only this share need be one step from the next.
_EVEN_STEPS = 0.5
# Classes of a measurement fill this share of its range. Tight clusters leave it mostly empty.
_FILLED = 0.5


@dataclass(frozen=True)
class Candidate:
    """A grouping with which the response varies, and the other columns that describe the same.

    It `is_unit` if its levels have measurements of their own, by which a model can tell them.
    """

    grouping: Grouping
    group: Integers
    is_measurement: bool
    is_unit: bool
    twins: list[str] = field(default_factory=list)


def candidates(study: Study) -> list[Candidate]:
    """The likeliest first: labels, then periods, then measurements that repeat."""
    y = study.targets[:, [study.targets.var(axis=0).round(12).argmax()]]
    if not (screened := _screened(study, y)):
        return []
    numbers, found = _measurements(study), list[Candidate]()
    # Along a measurement that belongs to units, the response jumps from one value to the next.
    repeating = [c.group for c, _ in screened if c.is_measurement and _could_be_labels(y, c.group)]
    for candidate, is_number in screened:
        grouping, group = candidate.grouping, candidate.group
        if twin := next((other for other in found if _is_same(other.group, group)), None):
            twin.twins.append(grouping.name)
            continue
        shares, is_many = share_between(numbers, group), bool(group.max() + 1 >= _MANY_LEVELS)
        if not grouping.part and any(_is_cut(x, group) for x in numbers.T[shares > _CLUSTERED]):
            continue
        if is_number:
            # What changes smoothly with a number could have been worked out from it.
            shares *= _is_rough(numbers, group)
        # One fixed column could be a second name for the levels: a code, or a treatment's dose.
        fixed = [pd.Series(x) for x in numbers.T[shares > _FIXED]]
        is_unit = bool(grouping.part) or len(fixed) >= _FEWEST_TRAITS
        is_unit |= is_many and any(map(_is_measurement, fixed))
        is_unit |= is_many and any(_pairs_kept(group, other) > _SAME for other in repeating)
        if is_number and not is_unit and not _could_be_labels(y, group):
            continue
        is_unit |= is_many and bool((shares > _CLUSTERED).sum() >= _FEWEST_TRAITS)
        if is_unit or grouping.name in study.X:
            found.append(replace(candidate, is_unit=is_unit))
    return found


def _screened(study: Study, y: Floats) -> list[tuple[Candidate, bool]]:
    """The groupings with which the response varies, and whether each is a column of numbers."""
    ranked = []
    for grouping, column in _groupings(study).items():
        is_number = column.dtype != object
        group = pd.factorize(column, sort=is_number)[0]
        if not (_could_be_groups(study, group) and (share := share_between(y, group)[0])):
            continue
        # A number's commonest value may be a state, as zero is for the dead, so it is no evidence.
        is_commonest = is_number & (group == np.bincount(group + 1).argmax() - 1)
        if share_between(y, np.where(is_commonest, -1, group))[0]:
            candidate = Candidate(grouping, group, _is_measurement(column), is_unit=False)
            rank = candidate.is_measurement, bool(grouping.part), -round(share, 9)
            ranked.append((rank, (candidate, is_number)))
    return [each for _, each in sorted(ranked, key=lambda each: each[0])[:_MOST_SCREENED]]


def _could_be_labels(y: Floats, group: Integers) -> bool:
    return bool(group.max() + 1 >= _MANY_LEVELS and _is_rough(y, group)[0])


def share_between(columns: Floats, group: Integers) -> Floats:
    """The share of the variance of each column's ranks that lies between groups; 0 if by chance.

    Rows whose group is −1 are left out.
    """
    values = pd.DataFrame(columns[group >= 0]).rank()
    by_group, rows = values.groupby(group[group >= 0]), values.count().to_numpy()
    levels, total = (by_group.count() > 0).sum().to_numpy(), values.var().to_numpy()
    with np.errstate(all="ignore"):
        within = ((values - by_group.transform("mean")) ** 2).sum().to_numpy() / (rows - levels)
        between = (total * (rows - 1) - within * (rows - levels)) / (levels - 1)
        is_clear = f_distribution.sf(between / within, levels - 1, rows - levels) < _BY_CHANCE
        return np.where(is_clear, 1 - within / total, 0)


def _groupings(study: Study) -> dict[Grouping, Column]:
    """Every undeclared column, with the periods of dates and the prefixes of sample names."""
    offered: dict[Grouping, Column] = {}
    for name in study.columns.columns.difference([study.response, *study.declared], sort=False):
        column = study.columns[name]
        if column.dtype.kind == "M":
            offered |= {Grouping((name,), part): part_of(column, part) for part in PERIODS}
        elif column.dtype == object and column.nunique() > _MOST_LEVELS * len(column):
            offered[Grouping((name,), "prefix")] = part_of(column, "prefix")
        else:
            offered[Grouping((name,))] = column
    return offered


def _measurements(study: Study) -> Floats:
    """The table's columns of numbers, other than counters and the response, each once."""
    numbers = study.columns.drop(columns=study.identifiers).select_dtypes(float)
    response = study.columns[study.response]
    with_response = pd.concat(
        [response, numbers.drop(columns=study.response, errors="ignore")], axis=1
    )
    names = distinct_columns(with_response, response).columns.drop(study.response)
    return numbers[names].to_numpy()


def _could_be_groups(study: Study, group: Integers) -> bool:
    """Not if the declared folds already keep its rows together."""
    sizes = np.bincount(group + 1)
    if not _FEWEST_LEVELS <= len(sizes) - 1 <= _MOST_LEVELS * (len(group) - sizes[0]):
        return False
    if sizes.max() > _COMMONEST_LEVEL * len(group):
        return False
    if any(_pairs_kept(group, declared) > _SAME for declared in study.groups.values()):
        return False
    return study.times is None or not _are_runs(study.times, group)


def _is_measurement(column: Column) -> bool:
    """Numbers that stand for labels run in even steps, and measurements of a few units do not."""
    if column.dtype.kind != "f":
        return False
    steps = np.diff(np.unique(column.dropna()))
    even = np.isclose(steps, steps.min(initial=np.inf), 1e-4, 0).sum()
    return bool(even < _EVEN_STEPS * (len(steps) + 1))


def _ranges(values: Floats, group: Integers) -> pd.DataFrame:
    ranges = pd.Series(values[group >= 0]).groupby(group[group >= 0]).agg(["min", "max"])
    return ranges.dropna().sort_values("min")


def _are_runs(values: Floats, group: Integers) -> bool:
    """Whether each level has a stretch of `values` to itself."""
    low, high = _ranges(values, group).to_numpy().T
    return bool((low[1:] > high[:-1]).all())


def _is_cut(values: Floats, group: Integers) -> bool:
    """Whether the levels are classes of `values`, such as 0–10 and 10–20."""
    low, high = _ranges(values, group).to_numpy().T
    return _are_runs(values, group) and bool((high - low).sum() > _FILLED * (high[-1] - low[0]))


def _is_rough(columns: Floats, group: Integers) -> Mask:
    """For each column, whether neighbouring levels have unrelated means, as labels do."""
    means = pd.DataFrame(columns[group >= 0]).rank().groupby(group[group >= 0]).mean()
    return np.asarray((means.diff() ** 2).mean() / 2 > _ROUGH * means.var(ddof=0))


def _pairs_kept(group: Integers, other: Integers) -> float:
    """The share of the pairs of rows in one of `group` that are also in one of `other`."""
    group, other = group[group >= 0], other[group >= 0]
    joint = pd.factorize(group * (other.max() + 2) + other)[0]
    return chance_of_a_tie(joint) / chance_of_a_tie(group)


def _is_same(group: Integers, other: Integers) -> bool:
    return min(_pairs_kept(group, other), _pairs_kept(other, group)) > _SAME
