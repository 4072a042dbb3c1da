"""Time the audit against plain scikit-learn loops over the same folds, in one run."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from leaklab import audit, r2
from leaklab.auditing.fitting import count_repeats
from leaklab.auditing.options import Options
from leaklab.auditing.validation import Validation

from .commands import survey

# Both try 7 of the 20 predictors at a split, as the audit's trees do.
FORESTS = {
    "random forest": RandomForestRegressor(50, max_features=7, random_state=0),
    "the audit's trees": ExtraTreesRegressor(
        50, max_features=7, min_samples_leaf=2, random_state=0
    ),
}


def plain_loop(forest: Any, validation: Validation) -> list[float]:
    """Only the scores: no reading, no search for leaks and no intervals."""
    X, y, scores = validation.study.X.to_numpy(), validation.study.y, []
    for scheme in [validation.random, *validation.declared]:
        for repeat in range(count_repeats(len(y))):
            predicted = np.empty(len(y))
            for train, test in scheme.splits(repeat):
                predicted[test] = forest.fit(X[train], y[train]).predict(X[test])
            scores.append(r2(y, predicted))
    return scores


def seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def race(table: pd.DataFrame, rounds: int) -> None:
    validation = Validation.read(Options(table, "y", group=("site",)))
    jobs: dict[str, Callable[[], object]] = {
        "audit": partial(audit, table, "y", group="site", progress=False),
        **{name: partial(plain_loop, forest, validation) for name, forest in FORESTS.items()},
    }
    times = pd.DataFrame({name: seconds(job) for name, job in jobs.items()} for _ in range(rounds))
    ours, *loops = times.median()
    print(f"{len(table):,} × {validation.study.X.shape[1]}: the audit takes {ours:.2f} s")
    for name, loop in zip(FORESTS, loops, strict=True):
        print(f"  loop with {name:20}{loop:7.2f} s {loop / ours:5.1f} times as long", flush=True)


def main() -> None:
    audit(survey(200, 20), "y", group="site", progress=False)  # so that no import is timed
    for rows, rounds in [(1000, 5), (10_000, 3)]:
        race(survey(rows, 20).drop(columns="day"), rounds)
