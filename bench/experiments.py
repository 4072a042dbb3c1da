"""Time one replicate of each published experiment, beside its scikit-learn loop."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from tools.pages import find_page

from .baselines import EXPERIMENTS


def median_ms(replicate: Callable[[np.random.Generator], object], seconds: float = 1) -> float:
    """The median time of a call, over at least five seeds, after one call to warm up."""
    times: list[float] = []
    with threadpool_limits(1):
        while len(times) < 6 or sum(times) < seconds:
            rng, started = np.random.default_rng(len(times)), time.perf_counter()
            replicate(rng)
            times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[1:])


def main() -> None:
    timings = {}
    print("One replicate of each experiment, all its settings, on one thread:")
    for name, (page, function, baseline) in EXPERIMENTS.items():
        lesson = find_page(page).definitions()
        ours, loop = median_ms(getattr(lesson, function)), median_ms(partial(baseline, lesson))
        timings[name] = ours, loop
        print(f"  {name:14}{ours:7.2f} ms against {loop:7.1f} ms: {loop / ours:4.0f}×", flush=True)
    ours, loop = np.sum(list(timings.values()), axis=0)
    print(f"  {'all six':14}{ours:7.2f} ms against {loop:7.1f} ms: {loop / ours:4.0f}×")
    print("\nexperiment,ms,baseline_ms")
    for name, (ours, loop) in timings.items():
        print(f"{name},{ours:.3f},{loop:.3f}")
