"""How often the audit's interval holds the score that its model gets on fresh rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from scipy.signal import lfilter

from leaklab import auc, r2
from leaklab.arrays import Floats, Integers
from leaklab.auditing.options import Options
from leaklab.auditing.validation import Validation
from leaklab.scoring.intervals import interval

from .rates import FIRST_SEED, fresh_predictions
from .tables import FRESH_ROWS, Case, Rng, cut, fields, hard_response, on_a_map, sites

PREDICTORS = 5
Respond = Callable[[Rng, Floats], Floats]


def _table(rng: Rng, latent: Floats, respond: Respond) -> pd.DataFrame:
    """The last column of `latent` acts on the response, but is not measured."""
    X, unmeasured = latent[:, :-1], latent[:, -1] * rng.uniform(0.3, 1)
    signal = (X[:, :3] @ rng.normal(size=3)) * rng.uniform(0.3, 1.2) + 0.3 * X[:, 0] * X[:, 1]
    z = signal + unmeasured + rng.normal(0, rng.uniform(0.4, 1), len(X))
    return pd.DataFrame(X).add_prefix("v").assign(y=respond(rng, z / z.std()))


def _shared(rng: Rng, unit: Integers) -> Floats:
    """Columns that a unit's rows share in part or in whole."""
    fixed = np.r_[rng.choice([0, 0.5, 1], PREDICTORS), 1]
    own = rng.normal(size=(len(unit), len(fixed)))
    between = rng.normal(size=(unit.max() + 1, len(fixed)))[unit]
    shared: Floats = np.sqrt(fixed) * between + np.sqrt(1 - fixed) * own
    return shared


def independent_rows(rng: Rng, respond: Respond) -> Case:
    rows = int(np.exp(rng.uniform(np.log(30), np.log(400))))
    return cut(_table(rng, rng.normal(size=(rows + FRESH_ROWS, PREDICTORS + 1)), respond), rows)


def groups(rng: Rng, respond: Respond, count: int, known: bool = False) -> Case:
    site = np.repeat(range(count), rng.integers(2, 2 * rng.integers(4, 13), count))
    new = rng.choice(site, FRESH_ROWS) if known else count + np.arange(FRESH_ROWS)
    every = np.r_[site, new]
    return cut(
        _table(rng, _shared(rng, every), respond).assign(site=every), len(site), group="site"
    )


def series(rng: Rng, respond: Respond) -> Case:
    """Fresh rows are many different futures, each as long as one of the audit's periods."""
    rows, memory = int(rng.integers(100, 400)), rng.uniform(0, 0.9)
    form = [np.sqrt(1 - memory**2)], [1, -memory]
    past = lfilter(*form, rng.normal(size=(rows + 100, PREDICTORS + 1)), axis=0)[100:]
    shocks = rng.normal(size=(rows // 10, 100, PREDICTORS + 1))
    futures = lfilter(*form, shocks, axis=0, zi=np.tile(memory * past[-1], (1, 100, 1)))[0]
    table = _table(rng, np.r_[past, futures.reshape(-1, PREDICTORS + 1)], respond)
    return cut(table.assign(t=range(len(table))), rows, time="t")


def plots_by_years(rng: Rng, respond: Respond) -> Case:
    plots, years = int(rng.integers(10, 25)), int(rng.integers(20, 28))
    plot, year = np.indices((plots, years)).reshape(2, -1)
    rows, new = len(plot), np.arange(FRESH_ROWS)
    plot, year = np.r_[plot, plots + new], np.r_[year, years + new]
    table = _table(rng, (_shared(rng, plot) + _shared(rng, year)) / 2**0.5, respond)
    return cut(table.assign(plot=plot, year=year), rows, group="plot", time="year")


def a_map(rng: Rng, respond: Respond, clustered: bool) -> Case:
    rows = int(rng.integers(100, 400))
    xy = sites(rng, rows, clustered)
    return on_a_map(_table(rng, fields(rng, xy, PREDICTORS + 1), respond), xy, rows)


def new_region(rng: Rng, respond: Respond) -> Case:
    rows = int(rng.integers(100, 400))
    xy = sites(rng, rows, clustered=False)
    xy[rows:] = 100 + 10 * xy[rows:]
    case = on_a_map(_table(rng, fields(rng, xy, PREDICTORS + 1), respond), xy, rows)
    del case.declared["predict_at"]
    return case


# Each design, and the scheme that asks about its fresh rows.
DESIGNS: dict[str, tuple[Callable[[Rng, Respond], Case], str]] = {
    "30 to 400 independent rows": (independent_rows, "random"),
    "new rows in 10 known groups": (partial(groups, count=10, known=True), "random"),
    "10 groups": (partial(groups, count=10), "group"),
    "30 groups": (partial(groups, count=30), "group"),
    "a series": (series, "time"),
    "plots by years": (plots_by_years, "group_time"),
    "a map, scattered sites": (partial(a_map, clustered=False), "space"),
    "a map, clustered sites": (partial(a_map, clustered=True), "space"),
    "a new region": (new_region, "space"),
}
RESPONSES: dict[str, Respond] = {
    "measurement": lambda rng, z: z,
    "skewed count": lambda rng, z: hard_response(rng, z, rng.choice(["zeros", "tail"])),
    "presence": lambda rng, z: (z > np.quantile(z, rng.uniform(0.5, 0.9))).astype(float),
}


def one_table(design: str, response: str, seed: int) -> dict[str, object]:
    (draw, kind), row = DESIGNS[design], {"design": design, "response": response}
    case = draw(
        np.random.default_rng([seed, *f"{design} {response}".encode()]), RESPONSES[response]
    )
    task = "classification" if response == "presence" else "regression"
    names = [f"v{at}" for at in range(PREDICTORS)]
    surveyed: dict[str, Any] = {"background": False, "lonlat": False} if kind == "space" else {}
    options = Options(
        table=case.table,
        response="y",
        predictors=tuple(names),
        task=task,
        **case.declared | surveyed,
    )
    with parallel_config(backend="sequential"):
        try:
            validation = Validation.read(options)
            [scheme] = [
                each for each in [validation.random, *validation.declared] if each.kind == kind
            ]
        except ValueError:
            return {**row}  # Too few presences to audit.
        outcome = validation.outcome(scheme)
    y, predicted, _ = fresh_predictions(case, names, task)
    truth = (auc if response == "presence" else r2)(y, predicted)
    if (ends := interval(outcome, scheme.units).ends) is None:
        return {**row}
    return {**row, "holds": float(ends[0] <= truth <= ends[1]), "width": ends[1] - ends[0]}


def main(tables: int = 120) -> None:
    jobs = [
        delayed(one_table)(design, response, FIRST_SEED + seed)
        for design in DESIGNS
        for response in RESPONSES
        for seed in range(tables)
    ]
    print(f"Scoring {len(jobs):,} simulated tables ...", flush=True)
    results = pd.DataFrame(Parallel(-1)(jobs))
    for by in (["design", "response"], ["response"]):
        summary = results.groupby(by, sort=False).agg(
            intervals=("holds", "count"), hold=("holds", "mean"), median_width=("width", "median")
        )
        print(summary.round(2).to_string(), end="\n\n")
