"""How often the audit raises a false alarm, and how often it finds a planted leak."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config

from leaklab import auc, audit, mse
from leaklab.arrays import Floats
from leaklab.auditing.options import Options
from leaklab.auditing.validation import Validation

from . import clean_tables, leaky_tables
from .tables import Case, Family

# The audit's rules were developed on seeds below this one.
FIRST_SEED = 30_000
SERIOUS = 0.1


def _validation(table: pd.DataFrame, names: list[str], task: str, model: Any = None) -> Validation:
    return Validation.read(Options(table, "y", tuple(names), task=task, model=model, seed=99))


def fresh_predictions(
    case: Case, predictors: list[str], task: str, model: Any = None
) -> tuple[Floats, Floats, float]:
    """The fresh rows' responses, the audit's model's predictions, and the table's own mean."""
    names = [name for name in predictors if name in case.fresh]
    both = _validation(pd.concat([case.table, case.fresh]), names, task, model)
    y, is_new = both.study.targets[:, 0], both.study.rows >= len(case.table)
    predicted = both.model.predict(np.flatnonzero(~is_new), np.flatnonzero(is_new), 0)[:, 0]
    return y[is_new], predicted, y[~is_new].mean()


def is_serious(case: Case, predictors: list[str], task: str) -> bool:
    """Whether random folds, on another seed, beat both no skill and fresh rows by `SERIOUS`."""
    known = _validation(case.table, predictors, task)
    reported = known.outcome(known.random).score
    y, predicted, mean = fresh_predictions(case, predictors, task)
    if known.study.classes:
        return bool(reported >= np.fmax(0.5, auc(y, predicted)) + SERIOUS)
    return bool(reported >= max(0, 1 - mse(y, predicted) / mse(y, mean)) + SERIOUS)


def one_table(kind: str, family: Family, seed: int) -> dict[str, object]:
    case = family(np.random.default_rng([seed, *f"{kind} {family.__name__}".encode()]))
    row = {"kind": kind, "family": family.__name__, "seed": seed, "rows": len(case.table)}
    with parallel_config(backend="sequential"):
        try:
            report = audit(case.table, "y", progress=False, **case.declared)
        except ValueError as error:
            return row | {"stopped": str(error)}
        found = [finding.kind for finding in report.findings]
        counts = kind == "clean" or is_serious(case, report.predictors, report.task)
    hit = bool(found) if kind == "clean" else kind.removeprefix("moderate_") in found
    return row | {"found": found, "hit": hit, "counts": counts}


def run_tables(clean: int, leaky: int, first_seed: int) -> pd.DataFrame:
    kinds: dict[str, list[Family]] = {"clean": clean_tables.FAMILIES, **leaky_tables.FAMILIES}
    kinds["moderate_proxy"] = [leaky_tables.moderate_proxy]
    jobs = [
        delayed(one_table)(kind, family, first_seed + seed)
        for kind, families in kinds.items()
        for family in families
        for seed in range(clean if kind == "clean" else leaky)
    ]
    print(f"Auditing {len(jobs):,} simulated tables ...", flush=True)
    return pd.DataFrame(Parallel(-1)(jobs))


def main() -> None:
    show(run_tables(100, 50, FIRST_SEED))


def show(results: pd.DataFrame) -> None:
    def line(label: str, tables: pd.DataFrame) -> None:
        ran = tables.dropna(subset="hit")
        hits, every = ran.loc[ran["counts"].eq(True), "hit"].astype(bool), ran["hit"].astype(bool)
        print(
            f"{label:32}{hits.sum():4} of {len(hits):4} {hits.mean():7.1%}"
            f"{every.mean():12.0%}{len(tables) - len(ran):9}"
        )

    print(f"{'':32}{'with that finding':>20}{'mild too':>12}{'stopped':>9}")
    for kind, tables in results.groupby("kind", sort=False):
        line(str(kind), tables)
        for family, some in tables.groupby("family", sort=False):
            if len(some) < len(tables):
                line(f"  {family}", some)
    line("all six kinds of leak", results[results["kind"].isin(leaky_tables.FAMILIES)])
