"""Simulated tables of varied size and shape: what the clean and the leaky families share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from leaklab import nearest_distances
from leaklab.arrays import Floats

FRESH_ROWS = 2000
Rng = np.random.Generator
Family = Callable[[Rng], "Case"]


@dataclass
class Case:
    """A table, rows as they would arrive in use, and what the reader declares."""

    table: pd.DataFrame
    fresh: pd.DataFrame
    declared: dict[str, Any] = field(default_factory=dict)


def survey(
    rng: Rng, latent: Floats, effect: Floats | float = 0, discrete: bool = False, form: str = ""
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
    if form:
        return pd.DataFrame(table).assign(y=hard_response(rng, y, form))
    responses = [
        (y > rng.uniform(0, 1)).astype(int),
        rng.poisson(np.exp(1.5 + 0.6 * y)),
        y.round(3),
    ]
    return pd.DataFrame(table).assign(y=responses[rng.integers(2 if discrete else 3)])


def shape(rng: Rng) -> tuple[int, int]:
    return int(np.exp(rng.uniform(np.log(80), np.log(1200)))), int(rng.integers(3, 21))


def cut(table: pd.DataFrame, rows: int, **declared: Any) -> Case:
    return Case(table[:rows].copy(), table[rows:].copy(), declared)


def independent(
    rng: Rng, rows: int, columns: int, discrete: bool = False, form: str = ""
) -> pd.DataFrame:
    shared = rng.uniform(0, 0.5)
    latent = np.sqrt(1 - shared) * rng.normal(size=(rows + FRESH_ROWS, columns))
    latent += np.sqrt(shared) * rng.normal(size=(len(latent), 1))
    return survey(rng, latent, discrete=discrete, form=form)


def hard_response(rng: Rng, z: Floats, form: str) -> Any:
    """From a normal signal: 3 to 10% presences, or counts with many zeros or a long tail."""
    if form == "rare":
        return (z > np.quantile(z, rng.uniform(0.9, 0.97))).astype(int)
    if form == "zeros":
        # The extra zeros range from pure chance to mostly following the signal.
        occupied = rng.uniform(0, 2) * z + rng.normal(size=len(z)) > rng.uniform(-0.5, 0.5)
        return rng.poisson(np.exp(1 + 0.8 * z)) * occupied
    return rng.poisson(np.exp(1 + 1.2 * z) * rng.gamma(2, 0.5, len(z)))


def sites(rng: Rng, rows: int, clustered: bool) -> Floats:
    """`rows` sites, and then fresh places all over the map."""
    xy = rng.uniform(0, 100, (rows + FRESH_ROWS, 2))
    if clustered:
        centres = rng.uniform(0, 100, (rng.integers(6, 30), 2))
        xy[:rows] = rng.choice(centres, rows) + rng.normal(0, rng.uniform(0.5, 3), (rows, 2))
    return xy


def fields(rng: Rng, xy: Floats, count: int) -> Floats:
    """Smooth standard normal fields, a column each."""
    waves = rng.normal(0, 1 / rng.uniform(6, 15), (count, 2, 40))
    phases = rng.uniform(0, 2 * np.pi, (count, 1, 40))
    found: Floats = np.cos(xy @ waves + phases).sum(-1).T / 20**0.5
    return found


def on_a_map(table: pd.DataFrame, xy: Floats, rows: int, **declared: Any) -> Case:
    table[["east", "north"]] = xy
    return cut(table, rows, coords=["east", "north"], predict_at=xy[rows:], **declared)


def plots_by_years(rng: Rng, plot_effect: float, year_effect: float) -> Case:
    """Plots have traits, and years have weather. Fresh rows are new plots in new years."""
    plots, years = int(rng.integers(8, 40)), int(rng.integers(6, 26))
    plot, year = np.indices((plots, years)).reshape(2, -1)
    rows, new = len(plot), np.arange(FRESH_ROWS)
    plot, year = np.r_[plot, plots + new], np.r_[year, years + new]
    traits, weather = (rng.normal(size=(unit.max() + 1, 4))[unit] for unit in (plot, year))
    effect = plot_effect * traits[:, 3] + year_effect * weather[:, 3]
    latent = np.c_[rng.normal(size=(len(plot), 4)), traits[:, :3], weather[:, :3]]
    table = survey(rng, latent, effect).assign(plot=plot, year=1990 + year)
    return cut(table, rows, group="plot", time="year")


def presence_only(rng: Rng, searched_share: float, lives_share: float) -> Case:
    """Presences from patches that cover part of the map, with background points from all of it."""
    xy = rng.uniform(0, 100, (12_000, 2))
    latent = fields(rng, xy, int(rng.integers(4, 9)))
    suits = latent[:, :3] @ [1, 1, 0.5] + rng.normal(0, 0.3, len(xy))
    lives = suits > np.quantile(suits, 1 - lives_share)
    to_a_station = nearest_distances(rng.uniform(0, 100, (rng.integers(8, 20), 2)), xy)
    searched = to_a_station <= np.quantile(to_a_station, searched_share)
    found = rng.permutation(np.flatnonzero(lives & searched))[: rng.integers(50, 200)]
    parts = [found, rng.choice(len(xy), rng.integers(200, 1000), replace=False)]
    parts += [
        rng.choice(np.flatnonzero(lives), FRESH_ROWS // 2),
        rng.choice(len(xy), FRESH_ROWS // 2),
    ]
    chosen, y = np.concatenate(parts), np.repeat([1, 0, 1, 0], list(map(len, parts)))
    table = pd.DataFrame(latent[chosen, 1:]).add_prefix("v").assign(y=y)
    # An uneven search is a finding only once it is declared. An even one must never be.
    search = "uneven" if searched_share < 1 else "even" if rng.random() < 0.5 else None
    case = on_a_map(table, xy[chosen], len(chosen) - FRESH_ROWS, search=search)
    case.declared["predict_at"] = xy[:FRESH_ROWS]
    return case


def with_derived_columns(rng: Rng, case: Case) -> Case:
    """Columns worked out from the predictors: logarithms, squares, classes, sums and recodings."""
    both = pd.concat([case.table, case.fresh])
    measured = both.filter(regex=r"^(v|trait)\d")
    for at in range(rng.integers(1, 5)):
        a, b = (measured[str(name)] for name in rng.choice(measured.columns, 2))
        if a.dtype.kind not in "if" or b.dtype.kind not in "if":
            both[f"made{at}"] = a.astype(str).str.upper() + "!"
            continue
        classes = pd.cut(a.astype(float), int(rng.integers(3, 13))).astype(str)
        forms: list[Any] = [
            np.log1p(a - a.min()),
            (a - a.mean()) ** 2,
            a.round(),
            classes,
            a + b,
            a * b,
        ]
        both[f"made{at}"] = forms[rng.integers(len(forms))]
    return cut(both, len(case.table), **case.declared)


def in_other_languages(rng: Rng, case: Case) -> Case:
    """Every predictor and hidden column gets a name that says nothing of its role."""
    words = ["espèce", "Höhe", "parcela", "池", "vuosi", "ферма", "site", "species", "year", "nid"]
    kept = {
        "y",
        "east",
        "north",
        *(name for name in case.declared.values() if isinstance(name, str)),
    }
    names = {
        old: f"{rng.choice(words)} {at}" for at, old in enumerate(case.table) if old not in kept
    }
    return Case(case.table.rename(columns=names), case.fresh.rename(columns=names), case.declared)
