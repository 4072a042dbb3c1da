"""Small tables for the audit's tests."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from leaklab import nearest_distances
from leaklab.auditing.options import Options
from leaklab.auditing.validation import Validation
from leaklab.reporting.sentences import say

CELLS = np.indices((64, 64)).reshape(2, -1).T


def study_of(table, response, **options):
    """What an audit would work on, without fitting anything."""
    return Validation.read(Options(table=table, response=response, **options)).study


def left_out(study):
    return list(map(say, study.left_out))


def ponds(seed=0, sites=20, visits=5, effect=2.0):
    rng = np.random.default_rng(seed)
    site = np.tile(np.arange(sites), visits)
    rows = len(site)
    table = pd.DataFrame(
        {
            "pond": [f"Étang {number}" for number in site],
            "date": pd.date_range("2019-03-01", periods=rows, freq="9D").strftime("%Y-%m-%d"),
            "habitat": rng.choice(["wet meadow", "forest", "scrub"], rows),
            "altitude": rng.uniform(1000, 3000, sites).round(1)[site],
            "depth": rng.gamma(3, 1, rows).round(2),
        }
    )
    mass = 20 + 0.5 * table["depth"] + effect * rng.normal(size=sites)[site] + rng.normal(size=rows)
    return table.assign(mass=mass.round(2))


def independent(seed=0, rows=150):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    return table.assign(y=table["a"] + rng.normal(size=rows))


def species_map(rng):
    """Every cell, with four mapped predictors and whether the species lives there."""
    fields = gaussian_filter(rng.normal(size=(5, 64, 64)), (0, 5, 5), mode="wrap").reshape(5, -1).T
    fields /= fields.std(axis=0)
    suits = fields @ [1, 0.5, 0, 0, 1] + rng.normal(0, 0.3, len(CELLS))
    table = pd.DataFrame(fields[:, :4], columns=list("abcd"))
    return table.assign(
        east=CELLS[:, 0], north=CELLS[:, 1], y=(suits > np.quantile(suits, 0.65)) * 1
    )


def background_survey(seed, background=500):
    """Presences from twelve searched patches with background points; and the whole map."""
    rng = np.random.default_rng(seed)
    whole = species_map(rng)
    searched = nearest_distances(rng.uniform(3, 60, (12, 2)), CELLS) <= 3.5
    found = whole[searched & (whole["y"] == 1)].sample(frac=1, random_state=rng)[:100]
    return pd.concat([found, whole.sample(background, random_state=rng).assign(y=0)]), whole


def monitoring(seed=0, plots=12, years=22):
    """Every plot in every year, with an effect of each."""
    rng = np.random.default_rng(seed)
    plot, year = np.indices((plots, years)).reshape(2, -1)
    table = pd.DataFrame({"plot": [f"P{number}" for number in plot], "year": 2000 + year})
    table["rain"] = rng.normal(size=len(table))
    shared = rng.normal(0, 0.5, plots)[plot] + rng.normal(0, 0.5, years)[year]
    return table.assign(y=table["rain"] + shared + rng.normal(0, 0.5, len(table)))
