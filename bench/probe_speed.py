"""The probe's own time, as a share of its reruns' time in the same run, and its memory."""

import sys
import tempfile
import time
import tracemalloc
from contextlib import chdir
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from leaklab import probe
from leaklab.arrays import Floats

from .commands import measure, survey

COLUMNS = 20
SMALL = 300
_SCRIPT = """
import sys
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
table = pd.read_csv(sys.argv[1])
X, y = table.filter(like="x"), table["y"]
predicted = cross_val_predict(Ridge(), X, y, groups=table["site"], cv=GroupKFold())
pd.DataFrame({"row": table.index + 1, "predicted": predicted}).to_csv(sys.argv[2], index=False)
"""
# Times the script from outside, so that its start-up counts as its own.
_STOPWATCH = """
import subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[2:], check=True)
with open(sys.argv[1], "a") as log:
    print(time.perf_counter() - started, file=log)
"""


def analysis(table: pd.DataFrame) -> Floats:
    """An honest one, and quick: a small forest, or on a large table a ridge regression."""
    forest = RandomForestRegressor(20, max_features="sqrt", random_state=0)
    model = forest if len(table) <= SMALL else Ridge()
    X, y = table.filter(like="x"), table["y"]
    predicted: Floats = cross_val_predict(model, X, y, groups=table["site"], cv=GroupKFold())
    return predicted


def report(label: str, total: float, reruns: list[float], megabytes: float | None) -> None:
    own, peak = total - sum(reruns), f"{megabytes:8.0f} MB" if megabytes else ""
    print(
        f"  {label:26}{len(reruns):5}{sum(reruns):9.1f} s{own:9.2f} s"
        f"{own / sum(reruns):10.1%}{peak}",
        flush=True,
    )


def time_function(table: pd.DataFrame) -> None:
    reruns: list[float] = []

    def timed(nudged: pd.DataFrame) -> Floats:
        started = time.perf_counter()
        predicted = analysis(nudged)
        reruns.append(time.perf_counter() - started)
        return predicted

    started = time.perf_counter()
    probe(timed, table, "y", group="site", progress=False)
    total = time.perf_counter() - started
    megabytes = traced_megabytes(table) if len(table) > SMALL else None
    report(f"function, {len(table):,} rows", total, reruns, megabytes)


def traced_megabytes(table: pd.DataFrame) -> float:
    """In a probe of its own, since tracing slows it down."""
    tracemalloc.start()
    probe(analysis, table, "y", group="site", progress=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def time_command(table: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, log = Path(folder) / "survey.csv", Path(folder) / "seconds.txt"
        table.to_csv(path, index=False)
        log.touch()
        total, megabytes = measure(
            *["-m", "leaklab", "probe", str(path), "--response", "y", "--group", "site"],
            *["--jobs", "1", "--writable", str(log)],
            *["--", sys.executable, "-S", "-c", _STOPWATCH, str(log)],
            *[sys.executable, "-c", _SCRIPT, "{table}", "{predictions}"],
        )
        reruns = [float(line) for line in log.read_text().split()]
    report(f"command, {len(table):,} rows", total, reruns, megabytes)


def large_project(folder: Path) -> None:
    """8 GB of rasters, which take no room on the disk, and 30,000 small files."""
    for name, count in [("scripts", 200), ("photos", 10_000), (".git", 10_000), ("env", 10_000)]:
        (folder / name).mkdir()
        for number in range(count):
            (folder / name / str(number)).write_text("0" * 2000)
    (folder / "env/pyvenv.cfg").touch()
    for number in range(20):
        with (folder / f"layer{number}.tif").open("wb") as raster:
            raster.truncate(400_000_000)


def main() -> None:
    print(f"Probing an honest analysis of {COLUMNS} predictors, one run at a time:")
    print(f"{'runs':>33}{'their time':>11}{'probe':>11}{'overhead':>10}{'peak':>11}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for measure_probe in (time_function, time_command):
            for rows in (SMALL, 10_000, 100_000):
                measure_probe(survey(rows, COLUMNS))
        print("In a folder of 8 GB and 30,000 files:")
        large_project(Path(folder))
        for measure_probe in (time_function, time_command):
            measure_probe(survey(SMALL, COLUMNS))
    print("The function's peak is what it and the analysis allocate. The command's is its process.")
