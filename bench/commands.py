"""Time the splitters and the audit, each in a new process, as a reader would run them."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

_SPLIT = """
import numpy as np, leaklab
rng = np.random.default_rng(0)
sites = np.repeat(rng.uniform(0, 1e5, (500, 2)), 200, axis=0) + rng.normal(0, 200, (100_000, 2))
cells, days = rng.uniform(0, 1e5, (1_000_000, 2)), rng.integers(5000, size=100_000)
assert len(list(leaklab.{}.split(sites, groups={}))) == 5
"""


def measure(*arguments: str) -> tuple[float, float]:
    """The seconds that Python takes with these arguments, and its peak memory in MB."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"Failed: python {' '.join(arguments)}")
    return time.perf_counter() - started, peak / 1e6


def report(label: str, *arguments: str) -> None:
    seconds, megabytes = measure(*arguments)
    print(f"  {label:44}{seconds:7.2f} s {megabytes:6.0f} MB", flush=True)


def survey(rows: int, columns: int) -> pd.DataFrame:
    """Ten visits to each site. A fifth of the predictors describe the site."""
    rng, site = np.random.default_rng(0), np.arange(rows) % (rows // 10)
    X = rng.normal(size=(rows, columns))
    X[:, : columns // 5] = X[site, : columns // 5]
    y = X[:, 0] + X[:, -1] + rng.normal(size=rows)[site] + rng.normal(size=rows)
    table = pd.DataFrame(X).add_prefix("x").assign(y=y).round(4)
    return table.assign(site=site, day=rng.integers(3000, size=rows))


def main() -> None:
    print("Splitting 100,000 sites into 5 folds, with Python's start-up:")
    for splitter, groups in [
        ("SpatialBlocks(5000)", "sites"),
        ("DistanceMatchedFolds(cells)", "sites"),
        ("ForwardFolds(horizon=365)", "days"),
    ]:
        report(splitter, "-c", _SPLIT.format(splitter, groups))
    print("The leaklab command:")
    report("--help", "-m", "leaklab", "audit", "--help")
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in [(1000, 20), (100_000, 50)]:
            path = Path(folder) / "survey.csv"
            survey(rows, columns).to_csv(path, index=False)
            for structure in ("--group site", "--time day"):
                command = ["-m", "leaklab", "audit", str(path), "--response", "y"]
                report(f"audit {rows:,} × {columns} {structure}", *command, *structure.split())
