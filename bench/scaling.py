"""Each experiment at ten times its rows, and at ten times its replicates."""

import time
import tracemalloc
from functools import partial

import numpy as np

from leaklab import replicate
from tools.pages import find_page

from .experiments import median_ms

# A lesson, its experiment, and a dial at ten times its usual value.
TENFOLD = [
    ("noise", "experiment", {"ponds": 600}),
    ("preprocessing", "experiment", {"rows": 1200}),
    ("screening", "experiment", {"rows": 600}),
    ("groups", "experiment", {"visits": 80}),
    ("groups", "experiment", {"sites": 300}),
    ("tuning", "experiment", {"rows": 500}),
    ("tuning", "ridge_experiment", {"rows": 500}),
    ("copies", "experiment", {"plots": 1500}),
    ("proxies", "experiment", {"rows": 2000}),
    ("space", "experiment", {"count": 2000}),
    ("time", "experiment", {"months": 2400}),
    ("transfer", "experiment", {"rows": 2500}),
]


def main() -> None:
    print("Time at ten times the size, as a multiple of the usual time:")
    for page, function, dial in TENFOLD:
        lesson = find_page(page).definitions()
        experiment = getattr(lesson, function)
        by_rows = median_ms(partial(experiment, **dial)) / median_ms(experiment)
        tracemalloc.start()
        experiment(np.random.default_rng(0), **dial)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        seconds = []
        for replicates in (lesson.REPLICATES, 10 * lesson.REPLICATES):
            started = time.perf_counter()
            replicate(page, experiment, "rmse", replicates, seed=0)
            seconds.append(time.perf_counter() - started)
        print(
            f"  {page:14}{function:17}10× {next(iter(dial)):7}{by_rows:5.1f}× "
            f"({megabytes:3.0f} MB of arrays), 10× replicates {seconds[1] / seconds[0]:4.1f}×",
            flush=True,
        )
