"""Whether the predictions would fit the response, or a planted signal, better in another order.

Rows that a script has sorted can still resemble the table's, if the table was nearly in that order.
"""

from collections.abc import Iterator
from itertools import chain, product

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ..arrays import Floats, Integers
from .echoes import Change, cosine
from .subject import Subject

_MOST_PLACES = 3000
_MOST_KEYS, _MOST_FOLDS = 40, 10
_MOST_FIRST_KEYS, _MOST_SECOND_KEYS = 3, 10
_NEAR_PERFECT = 0.999


def shows_row_by_row(subject: Subject, planted: list[Change], direction: int) -> bool:
    """Whether the predictions rise and fall with a planted signal from each row to the next."""
    in_order = subject.first_row.argsort()
    for plant in planted:
        tested = in_order[~np.isnan(plant.predicted[in_order])]
        if len(tested) < 5 or plant.along is None:
            continue
        pattern, shown = plant.along[tested], plant.predicted[tested]
        # A pattern with no trend along the rows has already been found in the right ones.
        needed = 2 if cosine(pattern[1:], pattern[:-1]) < 0.25 else 4
        steps = direction * cosine(np.diff(pattern), np.diff(shown))
        if steps * min(len(tested), _MOST_PLACES) ** 0.5 > needed:
            return True
    return False


def better_order(subject: Subject, predicted: Floats, planted: list[Change]) -> str:
    """What the script seems to have done to its rows, or nothing."""

    def by_row(values: Floats) -> Floats:
        return np.append(values, np.nan)[subject.record]

    ranks = rankdata(subject.y)
    signals = [(ranks - ranks.mean(), predicted), *((c.rank, c.predicted) for c in planted)]
    signals = [(np.nan_to_num(by_row(pattern)), by_row(shown)) for pattern, shown in signals]
    # A large table need not be compared whole.
    places = [np.flatnonzero(~np.isnan(shown))[:_MOST_PLACES] for _, shown in signals]
    compared = [
        (p, shown[at], at) for (p, shown), at in zip(signals, places, strict=True) if len(at) > 4
    ]

    def fit(order: Integers) -> float:
        """In level, and from row to row: the right order is better in both."""
        likeness = [
            cosine(view(pattern[order[at]]), view(shown))
            for pattern, shown, at in compared
            for view in (np.asarray, np.diff)
        ]
        return float(np.arctanh(np.minimum(np.abs(likeness), _NEAR_PERFECT)).sum())

    rows = np.arange(len(subject.record))
    enough = fit(rows) + np.linalg.norm([max(0.3, 5 / len(at) ** 0.5) for *_, at in compared])
    orders = _orders(subject.keys, rows)
    # In a table that starts with the newest date, an honest forecast follows the next row.
    if not (subject.time and np.nanmedian(np.diff(by_row(subject.time[1].astype(float)))) < 0):
        orders = chain([("counted its rows from 0", np.roll(rows, -1))], orders)
    best, fault = max((fit(order), name) for name, order in orders)
    return fault if best > enough else ""


def _orders(keys: pd.DataFrame, rows: Integers) -> Iterator[tuple[str, Integers]]:
    """For each place in the output, the row of the table that may really be there."""
    yield "reversed its rows", rows[::-1]
    for folds in range(2, _MOST_FOLDS + 1):
        yield "listed its rows fold by fold", (rows % folds).argsort(kind="stable")
    codes = {name: pd.factorize(keys[name], sort=True)[0] for name in keys.columns[:_MOST_KEYS]}
    # In the smallest type that holds them, for which NumPy has a much quicker sort.
    codes = {n: c.astype(np.min_scalar_type(-c.max() - 1)) for n, c in codes.items() if c.max() > 0}
    ascending = {name: code.argsort(kind="stable") for name, code in codes.items()}
    for name, code in codes.items():
        yield f"sorted its rows by {name!r}", ascending[name]
        yield f"sorted its rows by {name!r}", (-code).argsort(kind="stable")
    shared = [name for name, code in codes.items() if code.max() < len(rows) / 2]
    for first, second in product(shared[:_MOST_FIRST_KEYS], list(codes)[:_MOST_SECOND_KEYS]):
        for order in (ascending[second], ascending[second][::-1]):
            name = f"sorted its rows by {first!r} and {second!r}"
            yield name, order[codes[first][order].argsort(kind="stable")]
