"""Proof that the script was really tested: it read our responses, and its rows line up with ours.

An honest script and one that ignores its input both have no echo. So we also plant a signal that
any model should learn, and look for it in the rows where we put it.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from scipy.stats import t as student

from ..arrays import Floats
from .echoes import Change
from .subject import Subject

_BY_CHANCE = 5e-4
_MOST_COLUMNS = 3


def places_to_plant(subject: Subject, predicted: Floats) -> Iterator[Floats]:
    """Patterns that the script's model is likely to be able to learn, the likeliest first."""
    known = pd.Series(predicted).rank()
    if known.nunique() > 1:
        yield np.asarray(known.fillna(known.median()), dtype=float)
    columns = subject.columns.reset_index(drop=True)
    # Labels have no order, so each stands for the mean prediction of its rows.
    labels = [name for name in columns.columns if columns[name].dtype.kind != "f"]
    numbers = columns.assign(**{n: known.groupby(columns[n]).transform("mean") for n in labels})
    ranks = numbers.rank().fillna((len(numbers) + 1) / 2).to_numpy().T
    ranks = ranks[np.ptp(ranks, axis=1) > 0]
    targets = np.array([known, rankdata(subject.y)])
    likeness = [np.abs([_cosine(column, target) for target in targets]).sum() for column in ranks]
    best = [ranks[at] for at in np.argsort(likeness)[::-1][:_MOST_COLUMNS]]
    in_order = (subject.time[1] if subject.time else subject.first_row).astype(float)
    yield from [in_order, *best] if subject.time else [*best, in_order]


def direction(planted: list[Change], nudged: list[Change]) -> int:
    """1 if the predictions show a planted signal, -1 if upside down, and 0 if not clearly.

    The random nudges say how much of a signal's pattern turns up in predictions by chance.
    """
    common = _follows_the_mean(nudged)
    if planted and common and _is_flat(planted, nudged):
        return 1
    for plant in filter(_resembles_its_pattern, planted):
        for measure in (_gain, _likeness):
            chance = np.mean([measure(plant.rank, change) ** 2 for change in nudged]) ** 0.5
            strength = measure(plant.rank, plant) / (chance + 1e-12)
            if student.sf(abs(strength), len(nudged)) < _BY_CHANCE:
                # A model with no skill leans away from held-out rows, but still follows the mean.
                return 1 if strength > 0 or common else -1
    return 0


def _resembles_its_pattern(plant: Change) -> bool:
    """More than the same predictions would in some other order."""
    rows = int(np.count_nonzero(~np.isnan(plant.predicted)))
    likeness = abs(_cosine(plant.rank, plant.predicted))
    return likeness > 0.2 and _p_of_correlation(likeness, rows) < _BY_CHANCE


def reacts(changes: list[Change]) -> bool:
    return any(map(_moved, changes))


def _moved(change: Change) -> bool:
    return bool((np.abs(change.predicted) > 1e-12).any())


def _centred(pattern: Floats, values: Floats) -> tuple[Floats, Floats]:
    known = ~np.isnan(values)
    if not known.any():
        return pattern[known], values[known]
    return pattern[known] - pattern[known].mean(), values[known] - values[known].mean()


def _cosine(pattern: Floats, values: Floats) -> float:
    a, b = _centred(pattern, values)
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-12))


def _likeness(pattern: Floats, change: Change) -> float:
    """Tells most for a flexible model, whose predictions can move in many ways."""
    return _cosine(pattern, change.predicted)


def _gain(pattern: Floats, change: Change) -> float:
    """Tells most for a stiff model: how much of the pattern, for a change of that size."""
    a, b = _centred(pattern, change.predicted)
    return float(a @ b / (np.linalg.norm(change.response) + 1e-12))


def _is_flat(planted: list[Change], nudged: list[Change]) -> bool:
    """Whether all rows get much the same prediction, so that their order cannot matter."""

    def typical(summary: Callable[[Floats], float], changes: list[Change]) -> float:
        squares = [summary(change.predicted) ** 2 for change in changes if _moved(change)]
        return float(np.mean(squares or [0]) ** 0.5)

    shift = typical(np.nanmean, nudged)
    return typical(np.nanstd, nudged) < 0.7 * shift and typical(np.nanstd, planted) < 4 * shift


def _follows_the_mean(nudged: list[Change]) -> bool:
    tested = [change for change in nudged if not np.isnan(change.predicted).all()]
    means = np.array([(c.response.mean(), np.nanmean(c.predicted)) for c in tested])
    return len(means) > 3 and _p_of_correlation(_cosine(*means.T), len(means)) < _BY_CHANCE


def _p_of_correlation(r: float, count: int) -> float:
    free = max(count - 2, 1)
    return float(student.sf(r * (free / max(1 - r**2, 1e-12)) ** 0.5, free))
