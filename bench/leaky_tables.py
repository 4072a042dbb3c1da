"""Families of table with one planted leak."""

from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from scipy.signal import lfilter

from . import tables
from .tables import FRESH_ROWS, Case, Rng, cut, fields, independent, on_a_map, shape, sites, survey


def _grouped(rng: Rng, form: str = "") -> tuple[pd.DataFrame, int, Any]:
    rows, columns = shape(rng)
    rows += 200 * (form == "rare")
    count = int(np.clip(rows // rng.integers(3, 25), 6, None))
    site = np.r_[rng.integers(count, size=rows), count + np.arange(FRESH_ROWS)]
    fixed = np.where(rng.random(columns) < 0.5, 1, rng.uniform(0, 0.9, columns))
    latent = np.sqrt(fixed) * rng.normal(size=(site.max() + 1, columns))[site]
    latent += np.sqrt(1 - fixed) * rng.normal(size=latent.shape)
    effect = rng.normal(0, rng.uniform(0.5, 1.5), site.max() + 1)[site]
    return survey(rng, latent, effect, rng.random() < 0.2, form), rows, site


def group(rng: Rng, form: str = "") -> Case:
    table, rows, site = _grouped(rng, form)
    return cut(table.assign(site=site), rows, group="site")


def rare_presences(rng: Rng) -> Case:
    return group(rng, "rare")


def zero_inflated_counts(rng: Rng) -> Case:
    return group(rng, "zeros")


def heavy_tailed_counts(rng: Rng) -> Case:
    return group(rng, "tail")


def plot_effects(rng: Rng) -> Case:
    return tables.plots_by_years(rng, rng.uniform(0.5, 1.5), 0)


def year_effects(rng: Rng) -> Case:
    return tables.plots_by_years(rng, 0, rng.uniform(0.5, 1.5))


def hidden_group(rng: Rng) -> Case:
    """The site has a telling name, or a meaningless one, or no column at all."""
    table, rows, site = _grouped(rng)
    if name := rng.choice(["plot_id", "code", ""]):
        table[name] = site if rng.random() < 0.5 else [f"s{number}" for number in site]
    return cut(table, rows)


def hidden_in_other_languages(rng: Rng) -> Case:
    return tables.in_other_languages(rng, tables.with_derived_columns(rng, hidden_group(rng)))


def time(rng: Rng) -> Case:
    rows, columns = shape(rng)
    total, memory = rows + rows // 10, rng.uniform(0.8, 0.99)
    shocks = rng.normal(size=(total + 200, columns + 1))
    drifting = lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)[200:]
    table = survey(rng, drifting[:, 1:], drifting[:, 0] * rng.uniform(0.7, 1.5))
    return cut(table.assign(t=np.arange(total)), rows, time="t")


def space(rng: Rng) -> Case:
    rows, columns = shape(rng)
    xy = sites(rng, rows, clustered=True)
    latent = fields(rng, xy, columns + 1)
    return on_a_map(survey(rng, latent[:, 1:], latent[:, 0] * rng.uniform(0.7, 1.5)), xy, rows)


def background_points(rng: Rng) -> Case:
    return tables.presence_only(rng, rng.uniform(0.05, 0.25), rng.uniform(0.25, 0.5))


def duplicates(rng: Rng) -> Case:
    rows, columns = shape(rng)
    case = cut(independent(rng, rows, columns, discrete=rng.random() < 0.2), rows)
    return _copied(rng, case)


def copies_under_a_group(rng: Rng) -> Case:
    rows, columns = shape(rng)
    table = independent(rng, rows, columns)
    table["site"] = rng.integers(rng.integers(5, rows // 3), size=len(table))
    return _copied(rng, cut(table, rows, group="site"))


def copies_from_another_source(rng: Rng) -> Case:
    rows, columns = shape(rng)
    case = cut(independent(rng, rows, columns).assign(source="field"), rows)
    return _copied(rng, case, source="museum")


def copies_with_derived_columns(rng: Rng) -> Case:
    return tables.in_other_languages(rng, tables.with_derived_columns(rng, duplicates(rng)))


def saved_after_smote(rng: Rng) -> Case:
    rows, columns = shape(rng)
    table = independent(rng, rows + 200, columns, form="rare")
    case = cut(pd.get_dummies(table, dtype=float).astype(float), rows + 200)
    smote = SMOTE(k_neighbors=3, random_state=int(rng.integers(2**31)))
    X, y = smote.fit_resample(case.table.drop(columns="y"), case.table["y"])
    return Case(X.round(int(rng.choice([5, 15]))).assign(y=y), case.fresh)


def _copied(rng: Rng, case: Case, **changed: str) -> Case:
    copies = case.table.sample(frac=rng.uniform(0.2, 1.2), replace=True, random_state=rng)
    case.table = pd.concat([case.table, copies.assign(**changed)]).sample(frac=1, random_state=rng)
    return case


def proxy(rng: Rng, correlations: tuple[float, float] = (0.95, 1)) -> Case:
    rows, columns = shape(rng)
    case, tie = cut(independent(rng, rows, columns), rows), rng.uniform(*correlations)
    y = case.table["y"]
    later = tie * (y - y.mean()) / y.std() + np.sqrt(1 - tie**2) * rng.normal(size=rows)
    case.table["later"] = np.exp(later) if rng.random() < 0.3 else later
    return case


def moderate_proxy(rng: Rng) -> Case:
    return proxy(rng, (0.6, 0.95))


# The kind of finding that each family should get.
FAMILIES: dict[str, list[tables.Family]] = {
    "group": [group, rare_presences, zero_inflated_counts, heavy_tailed_counts, plot_effects],
    "hidden_group": [hidden_group, hidden_in_other_languages],
    "time": [time, year_effects],
    "space": [space, background_points],
    "duplicates": [
        duplicates,
        copies_under_a_group,
        copies_from_another_source,
        copies_with_derived_columns,
        saved_after_smote,
    ],
    "proxy": [proxy],
}
