"""The area of applicability: the new rows whose predictors resemble the training rows'."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.model_selection import LeaveOneGroupOut, check_cv
from sklearn.neighbors import NearestNeighbors

from .arrays import Floats, Mask
from .columns import find_column, tidy_name
from .reading.frames import in_pandas

MOST_LABELS = 200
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
        inside: For each new row, whether its dissimilarity is at most the threshold.
        share_outside: The share of the new rows that are not inside, among those with no gap.
    """

    dissimilarity: Floats
    held_out: Floats
    threshold: float

    @property
    def inside(self) -> Mask:
        return self.dissimilarity <= self.threshold

    @property
    def share_outside(self) -> float:
        return float(np.mean(~self.inside[~np.isnan(self.dissimilarity)]))

    def __repr__(self) -> str:
        known = np.count_nonzero(~np.isnan(self.dissimilarity))
        return (
            f"{self.share_outside:.0%} of {known:,} new rows lie outside the area of "
            f"applicability: their dissimilarity is above {self.threshold:.3g}."
        )


def applicability(
    X: Any, new: Any, cv: Any = None, groups: Any = None, weights: Any = None, *, y: Any = None
) -> Applicability:
    """Find the new rows whose predictors are further from training than validation ever tested.

    This is the area of applicability of Meyer and Pebesma (2021). Each predictor is standardised
    and multiplied by its weight. A new row is inside if it is as near to a training row as the
    held-out rows were, outliers apart. Your validated score says nothing about rows outside.
    Rows inside can still be predicted worse than it says.

    Text is turned into a 0/1 column for each label. A new row with a label that training lacks
    is outside, and so is one that differs in a predictor that never varied.

    Args:
        X: The training rows' predictors, with no missing values: a table or an array.
        new: The predictors of the places to predict. Tables are matched by column name, and
            other columns are ignored.
        cv: The folds that gave your score: a scikit-learn splitter, or (train, test) pairs. By
            default each row is held out in turn, or each group if you give `groups`. Stricter
            folds test longer distances, and so give a larger area.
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
    _check_folds(cv, groups)
    known, wanted = _paired_tables(X, new)
    importance = _weights(weights, list(known.columns))
    importance = importance[importance > 0]
    known, wanted = known[importance.index], wanted[importance.index]
    if gaps := list(known.columns[known.isna().any()]):
        raise ValueError(f"X has missing values in {gaps[0]!r}. Fill them as your model does.")
    complete = wanted.notna().all(axis="columns").to_numpy()
    if not complete.any():
        raise ValueError("No row of new has a value for every predictor.")
    points, places, is_unmet = _standardised(known, wanted[complete], importance)

    unit = float(pdist(points[np.lexsort(points.T)][:: -(-len(points) // _PAIRED)]).mean())

    def relative(distances: Floats) -> Floats:
        # Rounded, so that a row at the threshold does not fall to either side by rounding error.
        return np.round(distances / unit, 6)

    dissimilarity = np.full(len(wanted), np.nan)
    dissimilarity[complete] = np.where(is_unmet, np.inf, relative(_nearest(points, places)))
    if cv is None and groups is None:
        held_out = relative(_nearest(points, None))
    else:
        splitter = LeaveOneGroupOut() if cv is None else check_cv(cv)
        held_out = relative(_held_out(points, splitter.split(X, y, groups)))
    low, high = np.nanquantile(held_out, [0.25, 0.75])
    whisker = held_out[held_out <= high + 1.5 * (high - low)].max()
    return Applicability(dissimilarity, held_out, float(whisker))


def _check_folds(cv: Any, groups: Any) -> None:
    if isinstance(cv, np.ndarray | pd.Series | list) and np.isscalar(next(iter(cv), None)):
        raise ValueError(
            "cv takes a splitter, or (train, test) pairs. If you have each row's fold, and train "
            "on all the other folds, give it as groups=."
        )
    if cv is not None or groups is None:
        return
    labels = pd.DataFrame(in_pandas(groups))
    if labels.shape[1] > 1:
        raise ValueError(
            "groups has several columns. If they are coordinates, give the spatial splitter as cv=."
        )
    if missing := int(labels.isna().to_numpy().sum()):
        raise ValueError(f"groups is missing in {missing} rows. Leave those out of it and of X.")


def _paired_tables(X: Any, new: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    known, wanted = (pd.DataFrame(in_pandas(table)).infer_objects() for table in (X, new))
    if len(known) < 2:
        raise ValueError(f"X needs at least 2 rows, but has {len(known)}.")
    by_name = not any(isinstance(t.columns, pd.RangeIndex) for t in (known, wanted))
    known, wanted = known.rename(columns=tidy_name), wanted.rename(columns=tidy_name)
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


def _standardised(
    known: pd.DataFrame, wanted: pd.DataFrame, weights: "pd.Series[float]"
) -> tuple[Floats, Floats, Mask]:
    """Both tables on the training rows' scale; and the new rows that no distance can describe."""
    blocks, is_unmet = [], np.zeros(len(wanted), dtype=bool)
    for name in known.columns:
        values = _as_numbers(known[name], wanted[name])
        old = values[: len(known)]
        varies = np.ptp(old, axis=0) > 0
        is_unmet |= (values[len(known) :, ~varies] != old[0, ~varies]).any(axis=1)
        centre, spread = old[:, varies].mean(axis=0), old[:, varies].std(axis=0)
        blocks.append((values[:, varies] - centre) / spread * weights[name])
    both = np.hstack(blocks)
    if not both.shape[1]:
        raise ValueError("No predictor with a weight varies among the training rows.")
    return both[: len(known)], both[len(known) :], is_unmet


def _as_numbers(known: "pd.Series[Any]", wanted: "pd.Series[Any]") -> Floats:
    """One column of both tables, end to end. Labels get a column each, and one for unmet ones."""
    if known.dtype.kind in "biuf":
        if wanted.dtype.kind not in "biuf":
            raise ValueError(f"{known.name!r} holds numbers in X, but not in new.")
        numbers: Floats = np.r_[known.to_numpy(float), wanted.to_numpy(float)][:, None]
        if np.isinf(numbers).any():
            raise ValueError(f"{known.name!r} has an infinite value.")
        return numbers
    labels = pd.Index(known.astype(object).unique())
    if known.dtype.kind in "mM" or len(labels) > MOST_LABELS:
        raise ValueError(
            f"{known.name!r} holds dates, or over {MOST_LABELS} labels. Give it as numbers, or "
            "leave it out."
        )
    codes = labels.get_indexer(pd.Index([*known, *wanted], dtype=object))
    columns: Floats = np.eye(len(labels) + 1)[codes]
    return columns


def _nearest(points: Floats, places: Floats | None) -> Floats:
    """From each of `places` to the nearest point; with None, from each point to another."""
    # A tree is slower than comparing every pair once there are many predictors.
    search = NearestNeighbors(n_neighbors=1, algorithm="brute" if points.shape[1] > 8 else "auto")
    distances: Floats = search.fit(points).kneighbors(places)[0][:, 0]
    return distances


def _held_out(points: Floats, splits: Any) -> Floats:
    """A row that several folds hold out gets its mean."""
    total, tests = np.zeros(len(points)), np.zeros(len(points))
    for train, test in splits:
        total[test] += _nearest(points[train], points[test])
        tests[test] += 1
    if not tests.any():
        raise ValueError("cv holds no folds. If it is a generator, it may have been used up.")
    return total / np.where(tests > 0, tests, np.nan)
