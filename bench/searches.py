"""Simulated records with background points: kinds of search, and ranges of the species."""

import numpy as np
import pandas as pd
from scipy.special import expit

from leaklab import nearest_distances
from leaklab.arrays import Floats, Integers

from .tables import FRESH_ROWS, Case, Rng, fields

CELLS = 4000
# The share of the map that the species holds.
RANGES = {"wide": (0.25, 0.5), "narrow": (0.04, 0.12)}
# How the search is declared, and where its effort went.
SEARCHES = [
    ("even", "everywhere"),
    ("uneven", "patches"),
    ("uneven", "towns"),
    ("uneven", "habitat"),
    ("target-group", "patches"),
    ("target-group", "habitat"),
]
_FEWEST_RECORDED_CELLS = 30


def draw_records(rng: Rng, search: str, effort: str, extent: str) -> Case:
    """The fresh rows are records from an even search, and random cells of the whole map."""
    recorded = 0
    while recorded < _FEWEST_RECORDED_CELLS:  # Nobody would model a handful of records.
        xy = rng.uniform(0, 100, (CELLS, 2))
        layers = _layers(rng, xy)
        lives, looked = _range(rng, layers, extent), _effort(rng, xy, layers, effort)
        records = np.unique(_draw(rng, lives * looked, int(rng.integers(60, 200))))
        recorded = len(records)
    weights = looked if search == "target-group" else np.ones(CELLS)
    background = _draw(rng, weights, int(rng.integers(300, 800)))
    cells = pd.DataFrame(layers[:, 1:]).add_prefix("v").assign(east=xy[:, 0], north=xy[:, 1])
    fresh = [_draw(rng, each, FRESH_ROWS // 2) for each in (lives, np.ones(CELLS))]
    declared = {"coords": ["east", "north"], "predict_at": xy, "search": search}
    return Case(_stack(cells, records, background), _stack(cells, *fresh), declared)


def _stack(cells: pd.DataFrame, records: Integers, background: Integers) -> pd.DataFrame:
    y = np.repeat([1, 0], [len(records), len(background)])
    return cells.take(np.r_[records, background]).assign(y=y)


def _layers(rng: Rng, xy: Floats) -> Floats:
    """The first is never measured. On half of the maps, the second rises from south to north."""
    layers = fields(rng, xy, int(rng.integers(4, 8)))
    if rng.random() < 0.5:
        layers[:, 1] = (xy[:, 1] - 50) / 29 + 0.3 * layers[:, 1]
    return layers


def _range(rng: Rng, layers: Floats, extent: str) -> Floats:
    suits = layers[:, :3] @ [rng.uniform(0, 1), 1, rng.uniform(0, 0.7)]
    edge = np.quantile(suits, 1 - rng.uniform(*RANGES[extent]))
    lives: Floats = expit(5 * (suits - edge) / suits.std())
    return lives


def _effort(rng: Rng, xy: Floats, layers: Floats, effort: str) -> Floats:
    if effort == "everywhere":
        return np.ones(CELLS)
    if effort == "habitat":
        # Recorders shun a predictor that the species may or may not care about.
        return np.exp(-rng.uniform(0.75, 1.5) * layers[:, rng.integers(1, 4)])
    if effort == "towns":
        return np.exp(-nearest_distances(rng.uniform(0, 100, (rng.integers(4, 12), 2)), xy) / 5)
    to_a_station = nearest_distances(rng.uniform(0, 100, (rng.integers(8, 30), 2)), xy)
    return (to_a_station <= np.quantile(to_a_station, rng.uniform(0.08, 0.25))).astype(float)


def _draw(rng: Rng, weights: Floats, count: int) -> Integers:
    return rng.choice(CELLS, count, p=weights / weights.sum())
