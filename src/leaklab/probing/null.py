"""Rerun a whole analysis on a shuffled response, where nothing can be predicted."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t as t_distribution

from ..arrays import Floats, Integers
from ..estimate import mean_of
from ..wording import number
from .shuffles import Shuffles

# For each metric: whether higher is better, and the best score that needs no skill.
_METRICS: dict[str, tuple[int, Callable[[Any], float]]] = {
    "r2": (1, lambda y: 0),
    "correlation": (1, lambda y: 0),
    "auc": (1, lambda y: 0.5),
    "accuracy": (1, lambda y: float(y.value_counts(normalize=True).max())),
    "balanced_accuracy": (1, lambda y: 1 / y.nunique()),
    # Averaged over folds, an RMSE runs below the pooled one, so chance is averaged likewise.
    "rmse": (
        -1,
        lambda y: float(
            (((y - y.mean()) ** 2).groupby(np.arange(len(y)) % 10).mean() ** 0.5).mean()
        ),
    ),
    "mae": (-1, lambda y: float((y - y.median()).abs().mean())),
    "mse": (-1, lambda y: float(y.var(ddof=0))),
}
_FALSE_ALARMS = 0.005
_OTHER_CHANCE = {
    "r2": "A squared correlation, such as caret's Rsquared, is above zero by chance, and a "
    "mean over small folds is below it. Pool the held-out predictions, then return 1 − SSE / SST "
    "with metric='r2'.",
    "rmse": "A mean over small folds is lower by chance: return one RMSE for each fold. If you "
    "transform the response, do so before this check. Then give metric='rmse'.",
    "any": "That happens if it is another kind of score, or a percentage, or if the response was "
    "transformed or its classes resampled. Transform it before this check, and score "
    "classes by their AUC, with metric='auc'.",
}


@dataclass(frozen=True, repr=False)
class NullCheck:
    """The result of `null_check`.

    Attributes:
        score: The analysis's score on the real response.
        null_scores: Its score on each shuffle.
        chance: The best score that needs no skill.
        leaks: Whether the shuffled scores beat chance by more than noise explains.
    """

    metric: str
    score: float
    null_scores: Floats
    chance: float
    leaks: bool
    by_group: bool

    def __repr__(self) -> str:
        verdict = (
            "The analysis beats chance when there is nothing to find, so it leaks. Look for a step "
            "that uses the response before the split, or folds that split a group."
            if self.leaks
            else "No leak showed. That clears nothing: tuning, proxies, filling from the response, "
            "and dependence in space or time can all pass."
        )
        return (
            f"real response: {number(self.score, 2)}\n"
            f"shuffled{' by group' * self.by_group}: {mean_of(self.null_scores).with_error}\n"
            f"chance, for {self.metric}: {number(self.chance, 2)}\n{textwrap.fill(verdict, 72)}"
        )


def null_check(
    analysis: Callable[..., Any],
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    metric: str | None = None,
    shuffles: int = 20,
    seed: int = 0,
) -> NullCheck:
    """Rerun your whole analysis on a shuffled response, and see whether it still scores.

    A score above chance exposes a leak in the script. A score at chance clears nothing.

    Up to ten more runs hold every predictor constant, to see what your score gives to a model
    that knows nothing. If that is not what `metric` implies, and it matters, there is no verdict.

    Args:
        analysis: A function `analysis(X, y)` that does *everything*, screening and resampling
            included, and returns the score that you would report (or one for each fold). If it
            has a parameter called `groups`, it gets them.
        X: The predictors, before any step has looked at the response.
        y: The response.
        groups: What rows share. If the response is constant within every group, whole groups swap
            responses; otherwise single rows do.
        metric: What the score is: `"r2"`, `"correlation"` (not squared), `"rmse"`, `"mse"` (or
            Brier score), `"mae"`, `"auc"`, `"accuracy"` or `"balanced_accuracy"`. An error may be
            negated, as scikit-learn does. By default R² for numbers and accuracy for classes;
            where that is in doubt, you are asked to choose.
        shuffles: How many times to shuffle.
        seed: The seed for shuffling.

    Returns:
        A `NullCheck`, which prints its verdict.

    Raises:
        ValueError: If no verdict would be safe. The message says which score to return instead.

    Examples:
        >>> import numpy as np
        >>> from sklearn.linear_model import LinearRegression
        >>> from leaklab import null_check
        >>> def no_test_set(X, y):
        ...     return LinearRegression().fit(X, y).score(X, y)
        >>> rng = np.random.default_rng(0)
        >>> X, y = rng.normal(size=(30, 10)), rng.normal(size=30)
        >>> print(null_check(no_test_set, X, y).leaks)
        True
    """
    if metric is not None and metric not in _METRICS:
        raise ValueError(f"metric must be one of {list(_METRICS)}, not {metric!r}.")
    if shuffles < 5:
        raise ValueError(f"At least 5 shuffles are needed, not {shuffles}.")
    if np.ndim(y) != 1 or np.shape(X)[0] != len(y):
        raise ValueError("y must be one column, with a value for each row of X.")
    values = pd.Series(np.asarray(y)).infer_objects()
    if values.isna().any() or values.nunique() < 2:
        raise ValueError("The response must vary, and have no missing values.")
    if metric and _METRICS[metric][0] < 0 and values.dtype.kind not in "biuf":
        if values.nunique() > 2:
            raise ValueError(f"metric={metric!r} needs a response of numbers, or of two classes.")
        values = pd.Series(values.factorize()[0])
    runs = Shuffles(analysis, X, y, groups, _units(values, groups), metric, shuffles, seed)
    score, null = runs.score(np.arange(len(values))), runs.null

    def chance(name: str) -> Floats:
        return np.array([_METRICS[name][1](values.iloc[rows]) for rows in runs.orders])

    if metric is None:
        metric, *others = _possible_metrics(values)
        is_other = runs.shrink() if metric == "r2" else null.mean() < 0.7 / values.nunique()
        verdicts = {_beats(name, null, chance(name)) for name in [metric, *others]}
        if is_other or len(verdicts) > 1 or max(score, null.max()) > 1:
            raise ValueError(
                f"Shuffled responses score {null.mean():.3g}, and whether that beats chance "
                f"depends on the kind of score. Say which it is with metric=, "
                f"one of {list(_METRICS)}."
            )
    level = chance(metric)
    leaks = _beats(metric, null, level)
    blind = runs.without_predictors()
    if blind is None:
        is_safe = _is_plausible(runs, metric, values, leaks, chance)
    else:
        is_safe = _blind_runs_agree(metric, null[: len(blind)], blind, level.mean(), leaks)
    if not is_safe:
        raise ValueError(
            f"No verdict is safe. Shuffled responses score {null.mean():.3g}, and chance for "
            f"{metric} is {level.mean():.3g}, but your score may have another level of chance. "
            + _OTHER_CHANCE.get(metric, _OTHER_CHANCE["any"])
        )
    return NullCheck(metric, score, null, float(level.mean()), leaks, runs.by_group)


def _beats(metric: str, scores: Floats, chance: Floats) -> bool:
    direction = _METRICS[metric][0]
    excess = mean_of(direction * (scores - chance))
    margin = 0.01 * (chance.mean() if direction < 0 else 1)
    noise = t_distribution.isf(_FALSE_ALARMS, len(scores) - 1) * excess.se
    return bool(excess.value > max(margin, noise))


def _blind_runs_agree(metric: str, null: Floats, blind: Floats, level: float, leaks: bool) -> bool:
    """Whether the analysis's own scores without predictors lead to the same verdict."""
    direction = _METRICS[metric][0]
    if not np.isfinite(blind).all():
        # A correlation with predictions that never vary is undefined.
        return not leaks or (metric == "correlation" and null.mean() > 0.4)
    if leaks:
        # A squared correlation is above zero by chance alone.
        is_squared = metric in ("r2", "correlation") and (blind > 1e-9).all()
        # Blind scores can be wildly bad, which would drown a paired test in their own noise.
        best = np.full_like(blind, direction * (direction * blind).max())
        return (_beats(metric, null, blind) or _beats(metric, null, best)) and not is_squared
    # Without predictors some models do badly, but at their best they reach the level of chance.
    best = (direction * blind).max()
    falls_short = direction * level - best > (0.1 * level or 0.05)
    return not (falls_short and np.median(direction * null) > best)


def _is_plausible(
    runs: Shuffles, metric: str, y: "pd.Series[Any]", leaks: bool, chance: Callable[[str], Floats]
) -> bool:
    """What can still be checked when the analysis refuses constant predictors."""
    null = runs.null
    if not leaks:
        # Resampling before the split lowers the accuracy that chance achieves.
        even = np.full_like(null, 1 / y.nunique())
        return not (
            metric == "accuracy"
            and _beats(metric, null, even)
            and _beats(metric, chance(metric), even)
        )
    if metric == "r2":
        return bool(null.min() < 0 or null.mean() > 1.5 * null.std())
    if metric == "rmse":
        return _beats(metric, null, chance("mae")) or runs.pool_errors()
    return _METRICS[metric][0] < 0 or null.max() <= 1


def _possible_metrics(values: "pd.Series[Any]") -> list[str]:
    """The scores that usually go with such a response, the likeliest first."""
    if values.nunique() == 2:
        return ["accuracy", "auc"]
    if values.dtype.kind not in "iuf":
        return ["accuracy", "balanced_accuracy"]
    could_be_classes = values.nunique() <= 10 and (values % 1 == 0).all()
    return ["r2", "accuracy"] if could_be_classes else ["r2"]


def _units(values: "pd.Series[Any]", groups: Any) -> Integers:
    """A number for each set of rows that swaps its response as one."""
    # Two columns are coordinates for a splitter, which say nothing about shuffling.
    if groups is not None and np.ndim(groups) == 1:
        group = pd.factorize(np.asarray(groups))[0]
        if len(group) != len(values) or group.min() < 0:
            raise ValueError("groups must have a value for each row.")
        if (values.groupby(group).nunique() == 1).all():
            return group
    return np.arange(len(values))
