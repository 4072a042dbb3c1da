"""Proof that the script was really tested: it read our responses, and its rows line up with ours.

An honest script and one that ignores its input both have no echo. So we also plant a signal that
any model should learn, and look for it in the rows where we put it.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata
from scipy.stats import t as student

from ..arrays import Floats
from .echoes import Change, centred, cosine
from .subject import Subject

_BY_CHANCE = 5e-4
_MOST_COLUMNS = 3
_ENOUGH_ROWS = 3000


def places_to_plant(subject: Subject, predicted: Floats) -> Iterator[Floats]:
    """Patterns that the script's model is likely to be able to learn, the likeliest first."""
    known = pd.Series(predicted).rank()
    columns = subject.columns.reset_index(drop=True)
    # Labels have no order, so each stands for the mean prediction of its rows.
    labels = [name for name in columns.columns if columns[name].dtype.kind != "f"]
    numbers = columns.assign(**{n: known.groupby(columns[n]).transform("mean") for n in labels})
    values = numbers.fillna(numbers.mean()).fillna(0).to_numpy().T
    values = values[np.ptp(values, axis=1) > 0]
    some = slice(None, None, 1 + len(predicted) // _ENOUGH_ROWS)
    targets = np.array([known, rankdata(subject.y)])[:, some]
    likeness = [
        np.abs([cosine(r, t) for t in targets]).sum() for r in rankdata(values[:, some], axis=1)
    ]
    best = [values[at] for at in np.argsort(likeness)[::-1][:_MOST_COLUMNS]]
    in_order = (subject.time[1] if subject.time else subject.first_row).astype(float)
    # The model's own predictions are surely learnable, but say less about the order of the rows.
    own = [np.asarray(known.fillna(known.median()), dtype=float)] * (known.nunique() > 1)
    others = [in_order, *best[1:]] if subject.time else [*best[1:], in_order]
    yield from [*best[:1], *own, *others]


def direction(planted: list[Change], nudged: list[Change], repeated: Change | None) -> int:
    """1 if the predictions show a planted signal, -1 if upside down, and 0 if not clearly.

    The random nudges say how much of a signal's pattern turns up in predictions by chance.
    """
    common = _follows_the_mean(nudged)
    # A script that ignores the table, and sets no seed, varies as much under any change.
    usual = 0 if common else 1.2 * max(map(_size, nudged))
    if repeated is not None:
        usual = min(usual, 3 * _size(repeated))
    moved = [plant for plant in planted if _size(plant) > usual + 1e-12]
    # One signal may show clearly, or several faintly.
    for plants in [*([plant] for plant in moved), *[moved] * (len(moved) > 1)]:
        for measure in (_gain, _likeness):
            # Signals that resemble each other are not separate evidence.
            overlap = sum(abs(cosine(a.rank, b.rank)) for a in plants for b in plants) ** 0.5
            each = [_evidence(plant, nudged, measure) for plant in plants]
            beyond_nudges, strength = np.sum(each, axis=0) / (overlap + 1e-12)
            is_clear = norm.sf(abs(strength)) < _BY_CHANCE
            if is_clear and norm.sf(np.sign(strength) * beyond_nudges) < 10 * _BY_CHANCE:
                # A model with no skill leans away from held-out rows, but still follows the mean.
                return 1 if strength > 0 or common else -1
    return 0


def _evidence(
    plant: Change, nudged: list[Change], measure: Callable[[Floats, Change], float]
) -> tuple[float, float]:
    """As normal scores: against the random nudges, and against these predictions shuffled."""
    chance = np.mean([measure(plant.rank, change) ** 2 for change in nudged]) ** 0.5
    ratio = measure(plant.rank, plant) / (chance + 1e-12)
    beyond_nudges = np.sign(ratio) * min(norm.isf(student.sf(abs(ratio), len(nudged))), 10)
    rows = np.count_nonzero(~np.isnan(plant.predicted))
    # Even among very many rows, a faint likeness proves nothing.
    r = np.clip(cosine(plant.rank, plant.predicted), -0.999, 0.999)
    return float(beyond_nudges), float(np.arctanh(r) * np.clip(rows - 3, 0, 270) ** 0.5)


def reacts(changes: list[Change]) -> bool:
    return any(map(_moved, changes))


def _size(change: Change) -> float:
    return float(np.nanmean(change.predicted**2) ** 0.5) if _moved(change) else 0


def _moved(change: Change) -> bool:
    return bool((np.abs(change.predicted) > 1e-12).any())


def _likeness(pattern: Floats, change: Change) -> float:
    """Tells most for a flexible model, whose predictions can move in many ways."""
    return cosine(pattern, change.predicted)


def _gain(pattern: Floats, change: Change) -> float:
    """Tells most for a stiff model: how much of the pattern, for a change of that size."""
    a, b = centred(pattern, change.predicted)
    return float(a @ b / (np.linalg.norm(change.response) + 1e-12))


def is_flat(predicted: Floats, planted: list[Change], nudged: list[Change]) -> bool:
    """Whether all rows get much the same prediction, so that their order cannot matter."""

    def typical(summary: Callable[[Floats], float], changes: list[Change]) -> float:
        squares = [summary(change.predicted) ** 2 for change in changes if _moved(change)]
        return float(np.mean(squares or [0]) ** 0.5)

    shift = typical(np.nanmean, nudged)
    spread = max(typical(np.nanstd, planted), float(np.nanstd(predicted)))
    return (
        typical(np.nanstd, nudged) < 0.7 * shift
        and spread < 4 * shift
        and _follows_the_mean(nudged)
    )


def _follows_the_mean(nudged: list[Change]) -> bool:
    tested = [change for change in nudged if not np.isnan(change.predicted).all()]
    means = np.array([(c.response.mean(), np.nanmean(c.predicted)) for c in tested])
    return len(means) > 3 and _p_of_correlation(cosine(*means.T), len(means)) < _BY_CHANCE


def _p_of_correlation(r: float, count: int) -> float:
    free = max(count - 2, 1)
    return float(student.sf(r * (free / max(1 - r**2, 1e-12)) ** 0.5, free))
