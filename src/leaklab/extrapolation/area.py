"""The area of applicability: the new rows whose predictors resemble the training rows'."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, check_cv

from ..arrays import Floats, Integers, Mask
from ..columns import find_column, tidy_name
from ..reading.frames import in_pandas
from .nearest import from_other_groups, from_training, nearest, search_among
from .pairing import paired
from .scale import Scale

# The mean distance between training rows only sets the unit, so this many rows are enough for it.
_PAIRED = 2000


@dataclass(frozen=True, eq=False)
class Applicability:
    """The result of `applicability`.

    Attributes:
        dissimilarity: For each new row, its distance to the nearest training row, as a multiple
            of the mean distance between training rows. NaN if it lacks a predictor.
        held_out: The same for each training row, from the rows that its fold trains on. NaN if
            no fold holds it out.
        threshold: The largest of `held_out` that is no outlier: a box plot's upper whisker.
        unmet: For each predictor with a label that training lacks, or a change where training
            never varied, the share of the new rows that it puts outside.
        inside: For each new row, whether its dissimilarity is at most the threshold.
        share_outside: The share of the new rows that are not inside, among those with no gap.
    """

    dissimilarity: Floats
    held_out: Floats
    threshold: float
    unmet: dict[str, float] = field(default_factory=dict)

    @property
    def inside(self) -> Mask:
        return self.dissimilarity <= self.threshold

    @property
    def share_outside(self) -> float:
        return float(np.mean(~self.inside[~np.isnan(self.dissimilarity)]))

    def __repr__(self) -> str:
        known = np.count_nonzero(~np.isnan(self.dissimilarity))
        causes = "".join(
            f" In {share:.0%}, {name!r} has a value that training lacks."
            for name, share in self.unmet.items()
        )
        return (
            f"{self.share_outside:.0%} of {known:,} new rows lie outside the area of "
            f"applicability: their dissimilarity is above {self.threshold:.3g}.{causes}"
        )


def applicability(
    X: Any, new: Any, cv: Any = None, groups: Any = None, weights: Any = None, *, y: Any = None
) -> Applicability:
    """Find the new rows whose predictors are further from training than validation ever tested.

    This is the area of applicability of Meyer and Pebesma (2021). Each predictor is standardised
    and multiplied by its weight. A new row is inside if it is as near to a training row as the
    held-out rows were, outliers apart. Your validated score says nothing about rows outside.
    Rows inside can still be predicted worse than it says.

    Text or a categorical in `X` is turned into a 0/1 column for each label, and a code is the same
    label as text or as a number. A new row with a label that training lacks is outside, and so
    is one that differs, by more than rounding, in a predictor that never varied.

    If sites were revisited, give them as `groups`, or keep each in one fold of `cv`. Folds that
    split them test only known conditions, and are refused if that leaves no area at all.

    Args:
        X: The training rows' predictors, with no missing values: a table or an array.
        new: The predictors of the places to predict. Tables are matched by column name, and
            other columns are ignored.
        cv: The folds that gave your score: a scikit-learn splitter, or (train, test) pairs. By
            default each group is held out in turn, or without `groups` each row, and rows with
            the same predictors count as one. Stricter folds test longer distances, and so give
            a larger area.
        groups: As for `cv.split`; likewise `y`. For spatial folds, give the coordinates here or in
            the index of `X`, since every column of `X` counts as a predictor. Without `cv`, a
            column such as the audit's `fold_space` will do.
        weights: Each predictor's importance to your model, in the order of `X` or by name.
            Negative ones count as zero. By default they are equal, so that many useless
            predictors can hide a shift in one that matters.

    Returns:
        An `Applicability`.

    Examples:
        >>> import numpy as np
        >>> import pandas as pd
        >>> from sklearn.model_selection import KFold
        >>> from leaklab import applicability
        >>> rng = np.random.default_rng(0)
        >>> plots = pd.DataFrame(rng.normal(10, 2, (200, 2)), columns=["temp", "rain"])
        >>> cells = pd.DataFrame({"temp": [10, 11, 25], "rain": [9, 12, 10]})
        >>> print(applicability(plots, cells, cv=KFold(5)).inside)
        [ True  True False]
    """
    known, wanted = _paired_tables(X, new)
    left_out = _groups_left_out(cv, groups, len(known))
    importance = _weights(weights, list(known.columns))
    importance = importance[importance > 0]
    known, wanted = known[importance.index], wanted[importance.index]
    if gaps := list(known.columns[known.isna().any()]):
        raise ValueError(f"X has missing values in {gaps[0]!r}. Fill them as your model does.")
    complete = wanted.notna().all(axis="columns").to_numpy()
    if not complete.any():
        raise ValueError("No row of new has a value for every predictor.")
    predictors = {name: paired(known[name], wanted[name][complete]) for name in known.columns}

    values = pd.DataFrame({name: predictor.known for name, predictor in predictors.items()})
    copy_of = np.asarray(values.groupby(list(values), sort=False).ngroup(), dtype=np.intp)
    counted = np.arange(len(known))
    distinct = np.unique(copy_of, return_index=True)[1]
    if cv is None and groups is None:
        left_out, counted = copy_of, distinct
    scale = Scale(list(predictors.values()), np.asarray(importance, dtype=float), counted)
    unit = _mean_distance(scale.points[counted])

    def relative(distances: Floats) -> Floats:
        # Rounded, so that a row at the threshold does not fall to either side by rounding error.
        return np.round(distances / unit, 6)

    if left_out is None:
        held_out = relative(from_training(scale.points, check_cv(cv).split(X, y, groups)))
    else:
        held_out = relative(from_other_groups(scale.points, left_out, copy_of))
    distances, search = np.full(complete.sum(), np.inf), search_among(scale.points[distinct])
    is_unmet = np.any([predictor.is_unmet for predictor in predictors.values()], axis=0)
    for rows, places in scale.new_points(np.flatnonzero(~is_unmet)):
        distances[rows] = relative(nearest(search, places))
    dissimilarity = np.full(len(wanted), np.nan)
    dissimilarity[complete] = distances

    threshold = _upper_whisker(held_out[counted])
    if threshold == 0:
        _check_twins_are_usual(held_out, distances[~is_unmet])
    unmet = {name: float(p.is_unmet.mean()) for name, p in predictors.items() if p.is_unmet.any()}
    return Applicability(dissimilarity, held_out, threshold, unmet)


def _mean_distance(points: Floats) -> float:
    ordered = points[np.lexsort(points.T)]
    # From first to last, so that the rows taken are never all alike.
    taken = np.linspace(0, len(points) - 1, min(len(points), _PAIRED)).astype(int)
    return float(pdist(ordered[taken]).mean())


def _upper_whisker(values: Floats) -> float:
    low, high = np.nanquantile(values, [0.25, 0.75])
    return float(values[values <= high + 1.5 * (high - low)].max())


def _check_twins_are_usual(held_out: Floats, new: Floats) -> None:
    """With a few classes as predictors, new rows have twins too, and a threshold of 0 is right."""
    if len(new) and np.median(new) > 0:
        raise ValueError(
            f"{np.mean(held_out[~np.isnan(held_out)] == 0):.0%} of the held-out rows have the same "
            "predictors as a row that their fold trains on, and most new rows do not. So these "
            "folds tested no new conditions. If the rows are visits to the same sites, keep each "
            "site in one fold, for your score too: give the sites as groups=, with GroupKFold or "
            "with no cv."
        )


def _groups_left_out(cv: Any, groups: Any, rows: int) -> Integers | None:
    """A number for each row's group, if the folds hold out one group at a time."""
    if isinstance(cv, np.ndarray | pd.Series | list) and np.isscalar(next(iter(cv), None)):
        raise ValueError(
            "cv takes a splitter, or (train, test) pairs. If you have each row's fold, and train "
            "on all the other folds, give it as groups=."
        )
    if type(cv) is LeaveOneOut:
        return np.arange(rows)
    if groups is None or not (cv is None or type(cv) is LeaveOneGroupOut):
        return None
    labels = pd.DataFrame(in_pandas(groups))
    if labels.shape[1] > 1:
        raise ValueError(
            "groups has several columns. If they are coordinates, give the spatial splitter as cv=."
        )
    if missing := int(labels.isna().to_numpy().sum()):
        raise ValueError(f"groups is missing in {missing} rows. Leave those out of it and of X.")
    if len(labels) != rows:
        raise ValueError(f"X has {rows} rows, but groups has {len(labels)}.")
    numbers, names = pd.factorize(labels.iloc[:, 0])
    if len(names) < 2:
        raise ValueError("groups needs at least 2 groups, so that one can be held out.")
    return numbers


def _paired_tables(X: Any, new: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    known, wanted = (pd.DataFrame(in_pandas(table)).infer_objects() for table in (X, new))
    if len(known) < 2:
        raise ValueError(f"X needs at least 2 rows, but has {len(known)}.")
    by_name = not any(isinstance(t.columns, pd.RangeIndex) for t in (known, wanted))
    known, wanted = known.rename(columns=tidy_name), wanted.rename(columns=tidy_name)
    if known.columns.has_duplicates:
        raise ValueError(
            f"X has two columns called {known.columns[known.columns.duplicated()][0]!r}."
        )
    if by_name:
        try:
            wanted = wanted[[find_column(name, wanted.columns) for name in known.columns]]
        except ValueError as error:
            raise ValueError(f"new lacks a predictor of X. {error}") from None
    if known.shape[1] != wanted.shape[1]:
        raise ValueError(f"X has {known.shape[1]} predictors, but new has {wanted.shape[1]}.")
    return known, wanted.set_axis(known.columns, axis="columns")


def _weights(given: Any, names: list[str]) -> "pd.Series[float]":
    if given is None:
        return pd.Series(1.0, names)
    if isinstance(given, Mapping | pd.Series):
        given = pd.Series(given).rename(tidy_name).reindex(names)
    values = np.asarray(given, dtype=float)
    if values.shape != (len(names),) or not np.isfinite(values).all() or values.max() <= 0:
        raise ValueError(
            f"weights needs a number for each of the {len(names)} predictors, some above zero."
        )
    return pd.Series(values, names)
