"""Families of table in which random folds are right, so that any finding is a false alarm."""

import numpy as np
import pandas as pd

from . import tables
from .tables import Case, Rng, cut, fields, independent, on_a_map, shape, sites, survey


def _with_idle_structure(rng: Rng, table: pd.DataFrame, rows: int) -> Case:
    """Groups, times or places that have no bearing on the response."""
    if rng.random() < 0.3:
        table["v0"] = table["v0"].mask(rng.random(len(table)) < 0.15)
    structure = rng.choice(["none", "group", "undeclared", "time", "space"])
    if structure in ("group", "undeclared"):
        table["site"] = site = rng.integers(rng.integers(3, rows // 3), size=len(table))
        for trait in range(rng.integers(4)):
            table[f"trait{trait}"] = rng.normal(size=rows)[site].round(2)
        return cut(table, rows, **({"group": "site"} if structure == "group" else {}))
    if structure == "time":
        table["t"] = np.arange(len(table)) // rng.integers(1, 9)
        return cut(table.assign(drift=rng.normal(size=len(table)).cumsum()), rows, time="t")
    if structure == "space":
        xy = sites(rng, rows, clustered=rng.random() < 0.5)
        return on_a_map(table.assign(field=fields(rng, xy, 1)[:, 0]), xy, rows)
    return cut(table, rows)


def measurements(rng: Rng) -> Case:
    rows, columns = shape(rng)
    return _with_idle_structure(rng, independent(rng, rows, columns), rows)


def all_discrete(rng: Rng) -> Case:
    rows, columns = shape(rng)
    return _with_idle_structure(rng, independent(rng, rows, columns // 2 + 1, True), rows)


def rare_presences(rng: Rng) -> Case:
    rows, columns = shape(rng)
    return _with_idle_structure(rng, independent(rng, rows + 200, columns, form="rare"), rows + 200)


def zero_inflated_counts(rng: Rng) -> Case:
    rows, columns = shape(rng)
    return _with_idle_structure(rng, independent(rng, rows, columns, form="zeros"), rows)


def heavy_tailed_counts(rng: Rng) -> Case:
    rows, columns = shape(rng)
    return _with_idle_structure(rng, independent(rng, rows, columns, form="tail"), rows)


def plots_by_years(rng: Rng) -> Case:
    return tables.plots_by_years(rng, 0, 0)


def no_skill(rng: Rng) -> Case:
    """A response of pure noise; or one that differs between groups that no predictor knows."""
    rows, columns = shape(rng)
    table = independent(rng, rows, columns)
    if rng.random() < 0.5:
        return _with_idle_structure(rng, table.assign(y=rng.permutation(table["y"])), rows)
    animal = rng.integers(rng.integers(2, 20), size=len(table))
    y = rng.normal(0, 1.5, 20)[animal] + rng.normal(size=len(table))
    return cut(table.assign(y=y, animal=animal), rows, group="animal")


def sorted_rows(rng: Rng) -> Case:
    """Sorted by the response and then numbered, with a label of many levels."""
    rows, columns = shape(rng)
    table = independent(rng, rows, columns)
    table["observer"] = [f"o{n}" for n in rng.integers(rng.integers(10, rows), size=len(table))]
    case = cut(table, rows)
    case.table = case.table.sort_values("y").assign(entry=np.arange(rows) + rng.integers(1000))
    return case


def many_species(rng: Rng) -> Case:
    """A factor with many levels and strong effects, all of which are known in use."""
    rows, columns = shape(rng)
    level = rng.integers(rng.integers(10, 50), size=rows + tables.FRESH_ROWS)
    table = survey(rng, rng.normal(size=(len(level), columns)), rng.normal(size=50)[level])
    table[rng.choice(["species", "variety", "Art"])] = [f"k{n}" for n in level]
    return cut(table, rows)


def wide(rng: Rng) -> Case:
    """Far more predictors than rows, and no signal."""
    rows = int(rng.integers(25, 60))
    table = pd.DataFrame(rng.normal(size=(rows, rng.integers(200, 2000))).round(3))
    return cut(table.add_prefix("v").assign(y=np.arange(rows) < rng.integers(5, 13)), rows)


def scattered_surveys(rng: Rng) -> Case:
    """Presence and absence at random sites, of a species that holds 15 to 60% of the map."""
    rows, columns = shape(rng)
    xy = sites(rng, rows, clustered=False)
    latent = fields(rng, xy, columns + 1)
    suits = latent[:, :3] @ [1, 1, 0.5] + rng.normal(0, 0.5, len(xy))
    y = suits > np.quantile(suits, rng.uniform(0.4, 0.85))
    return on_a_map(pd.DataFrame(latent[:, 1:]).add_prefix("v").assign(y=y), xy, rows)


def background_points(rng: Rng) -> Case:
    """The whole map was searched, for a species that holds 30 to 70% of it."""
    return tables.presence_only(rng, 1, rng.uniform(0.3, 0.7))


def derived_columns(rng: Rng) -> Case:
    family = [measurements, all_discrete, heavy_tailed_counts, plots_by_years][rng.integers(4)]
    return tables.with_derived_columns(rng, family(rng))


def other_languages(rng: Rng) -> Case:
    family = [measurements, sorted_rows, many_species][rng.integers(3)]
    return tables.in_other_languages(rng, family(rng))


FAMILIES: list[tables.Family] = [
    measurements,
    all_discrete,
    rare_presences,
    zero_inflated_counts,
    heavy_tailed_counts,
    plots_by_years,
    no_skill,
    sorted_rows,
    many_species,
    wide,
    scattered_surveys,
    background_points,
    derived_columns,
    other_languages,
]
