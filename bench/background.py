"""How near the audit's score for records with background points comes to the true AUC."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from sklearn.linear_model import LogisticRegression

from leaklab import auc
from leaklab.auditing.options import Options
from leaklab.auditing.schemes.scheme import Scheme
from leaklab.auditing.validation import Validation

from .rates import FIRST_SEED, fresh_predictions
from .searches import RANGES, SEARCHES, draw_records
from .tables import Case

MODELS = {"forest": None, "logistic": LogisticRegression()}


def first_auc(validation: Validation, scheme: Scheme) -> float:
    """The audit's score from its first repeat, which has the same mean over maps as all five."""
    y = validation.study.targets[:, 0]
    folds = [
        (train, test) for train, test in scheme.splits(0) if np.ptp(y[test]) * np.ptp(y[train])
    ]
    aucs = [auc(y[test], validation.model.predict(train, test, 0)[:, 0]) for train, test in folds]
    return float(np.mean(aucs)) if aucs else np.nan


def one_model(case: Case, model: Any) -> dict[str, float]:
    options = Options(table=case.table, response="y", model=model, **case.declared)
    validation = Validation.read(options)
    [space] = validation.declared
    y, predicted, _ = fresh_predictions(
        case, list(validation.study.X.columns), "classification", model
    )
    true = auc(y, predicted)
    error = first_auc(validation, space) - true
    is_advised = any(note.kind == "quote_space" for note in space.notes)
    return {
        "true": true,
        "random": first_auc(validation, validation.random) - true,
        "space": error,
        "advised": is_advised,
        "where_advised": error if is_advised else np.nan,
    }


def one_map(search: str, effort: str, extent: str, seed: int) -> list[dict[str, Any]]:
    rng = np.random.default_rng([seed, *f"{search} {effort} {extent}".encode()])
    case = draw_records(rng, search, effort, extent)
    design = {"search": search, "effort": effort, "range": extent}
    with parallel_config(backend="sequential"):
        return [design | {"model": name} | one_model(case, model) for name, model in MODELS.items()]


def main(maps: int = 50) -> None:
    jobs = [
        delayed(one_map)(search, effort, extent, FIRST_SEED + seed)
        for search, effort in SEARCHES
        for extent in RANGES
        for seed in range(maps)
    ]
    print(f"Scoring {len(jobs):,} simulated maps ...", flush=True)
    results = pd.DataFrame([row for rows in Parallel(-1)(jobs) for row in rows])
    designs = results.groupby(["search", "effort", "range", "model"], sort=False)
    summary = designs.mean().assign(standard_error=designs["where_advised"].sem())
    print("The true AUC, each score less the truth, and the share of maps with a score to quote:")
    print(summary.round(3).to_string())
