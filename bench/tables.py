"""Simulated tables of varied size and shape, clean or with one planted leak."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from leaklab.arrays import Floats

LEAKS = ["group", "hidden_group", "time", "space", "duplicates", "proxy"]
FRESH_ROWS = 400
Rng = np.random.Generator


@dataclass
class Case:
    """A table, rows as they would arrive in use, and what the reader declares."""

    table: pd.DataFrame
    fresh: pd.DataFrame
    declared: dict[str, Any] = field(default_factory=dict)


def _survey(
    rng: Rng, latent: Floats, effect: Floats | float = 0, discrete: bool = False
) -> pd.DataFrame:
    """Dress standard normal columns as field measurements, and add a response."""
    rows, columns = latent.shape
    forms = ["binary", "score", "label", "count"] + ["normal", "rounded", "skewed"] * 2 * (
        not discrete
    )
    table: dict[str, Any] = {}
    for at, z in enumerate(latent.T):
        levels = np.digitize(z, np.sort(rng.normal(size=rng.integers(2, 10))))
        table[f"v{at}"] = {
            "binary": (z > rng.normal(0, 0.6)).astype(int),
            "score": levels,
            "label": rng.permutation(list("abcdefghij"))[levels],
            "count": np.floor(np.exp(z - 0.5)),
            "normal": z,
            "rounded": (10 + 3 * z).round(1),
            "skewed": np.exp(z).round(3),
        }[rng.choice(forms)]
    slopes = rng.normal(size=columns) * (np.arange(columns) < 4)
    signal = latent @ slopes / np.linalg.norm(slopes)
    signal *= rng.uniform(0, 1.2 if np.ndim(effect) else 2)
    y = (
        signal
        + effect
        + rng.normal(size=rows) * (1 if np.ndim(effect) == 0 else rng.uniform(0.3, 0.8))
    )
    y = y / y.std()
    responses = [
        (y > rng.uniform(0, 1)).astype(int),
        rng.poisson(np.exp(1.5 + 0.6 * y)),
        y.round(3),
    ]
    return pd.DataFrame(table).assign(y=responses[rng.integers(2 if discrete else 3)])


def _shape(rng: Rng) -> tuple[int, int]:
    return int(np.exp(rng.uniform(np.log(80), np.log(1200)))), int(rng.integers(3, 21))


def _cut(table: pd.DataFrame, rows: int, **declared: Any) -> Case:
    return Case(table[:rows].copy(), table[rows:].copy(), declared)


def _independent(rng: Rng, rows: int, columns: int, discrete: bool = False) -> pd.DataFrame:
    shared = rng.uniform(0, 0.5)
    latent = np.sqrt(1 - shared) * rng.normal(size=(rows + FRESH_ROWS, columns))
    latent += np.sqrt(shared) * rng.normal(size=(len(latent), 1))
    return _survey(rng, latent, discrete=discrete)


def clean(rng: Rng) -> Case:
    """Independent rows, a third of them all discrete, with a structure that does not matter."""
    rows, columns = _shape(rng)
    discrete = rng.random() < 1 / 3
    table = _independent(rng, rows, columns // (1 + discrete) + 1, discrete)
    if rng.random() < 0.3:
        table["v0"] = table["v0"].mask(rng.random(len(table)) < 0.15)
    structure = rng.choice(["none", "group", "undeclared", "time", "space"])
    if structure in ("group", "undeclared"):
        table["site"] = rng.integers(rng.integers(3, rows // 3), size=len(table))
        return _cut(table, rows, **({"group": "site"} if structure == "group" else {}))
    if structure == "time":
        return _cut(table.assign(t=np.arange(len(table)) // rng.integers(1, 9)), rows, time="t")
    if structure == "space":
        table[["east", "north"]] = xy = _sites(rng, rows, clustered=rng.random() < 0.5)
        return _cut(table, rows, coords=["east", "north"], predict_at=xy[rows:])
    return _cut(table, rows)


def _grouped(rng: Rng) -> tuple[pd.DataFrame, int, Any]:
    rows, columns = _shape(rng)
    count = int(np.clip(rows // rng.integers(3, 25), 6, None))
    site = np.r_[rng.integers(count, size=rows), count + np.arange(FRESH_ROWS)]
    fixed = np.where(rng.random(columns) < 0.5, 1, rng.uniform(0, 0.9, columns))
    latent = np.sqrt(fixed) * rng.normal(size=(site.max() + 1, columns))[site]
    latent += np.sqrt(1 - fixed) * rng.normal(size=latent.shape)
    effect = rng.normal(0, rng.uniform(0.5, 1.5), site.max() + 1)[site]
    return _survey(rng, latent, effect, discrete=rng.random() < 0.2), rows, site


def group(rng: Rng) -> Case:
    table, rows, site = _grouped(rng)
    return _cut(table.assign(site=site), rows, group="site")


def hidden_group(rng: Rng) -> Case:
    """The site has a telling name, or a meaningless one, or no column at all."""
    table, rows, site = _grouped(rng)
    if name := rng.choice(["plot_id", "code", ""]):
        table[name] = site if rng.random() < 0.5 else [f"s{number}" for number in site]
    return _cut(table, rows)


def time(rng: Rng) -> Case:
    rows, columns = _shape(rng)
    total, memory = rows + rows // 10, rng.uniform(0.8, 0.99)
    shocks = rng.normal(size=(total + 200, columns + 1))
    drifting = lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)[200:]
    table = _survey(rng, drifting[:, 1:], drifting[:, 0] * rng.uniform(0.7, 1.5))
    return _cut(table.assign(t=np.arange(total)), rows, time="t")


def _sites(rng: Rng, rows: int, clustered: bool) -> Floats:
    xy = rng.uniform(0, 100, (rows + FRESH_ROWS, 2))
    if clustered:
        centres = rng.uniform(0, 100, (rng.integers(6, 30), 2))
        xy[:rows] = rng.choice(centres, rows) + rng.normal(0, rng.uniform(0.5, 3), (rows, 2))
    return xy


def space(rng: Rng) -> Case:
    rows, columns = _shape(rng)
    xy = _sites(rng, rows, clustered=True)
    waves = rng.normal(0, 1 / rng.uniform(6, 15), (columns + 1, 2, 40))
    fields = (
        np.cos(xy @ waves + rng.uniform(0, 2 * np.pi, (columns + 1, 1, 40))).sum(-1).T / 20**0.5
    )
    table = _survey(rng, fields[:, 1:], fields[:, 0] * rng.uniform(0.7, 1.5))
    table[["east", "north"]] = xy
    return _cut(table, rows, coords=["east", "north"], predict_at=xy[rows:])


def duplicates(rng: Rng) -> Case:
    rows, columns = _shape(rng)
    case = _cut(_independent(rng, rows, columns, discrete=rng.random() < 0.2), rows)
    copies = case.table.sample(frac=rng.uniform(0.2, 1.2), replace=True, random_state=rng)
    case.table = pd.concat([case.table, copies]).sample(frac=1, random_state=rng)
    return case


def proxy(rng: Rng, correlations: tuple[float, float] = (0.95, 1)) -> Case:
    rows, columns = _shape(rng)
    case, tie = _cut(_independent(rng, rows, columns), rows), rng.uniform(*correlations)
    y = case.table["y"]
    later = tie * (y - y.mean()) / y.std() + np.sqrt(1 - tie**2) * rng.normal(size=rows)
    case.table["later"] = np.exp(later) if rng.random() < 0.3 else later
    return case


def moderate_proxy(rng: Rng) -> Case:
    return proxy(rng, (0.6, 0.95))
