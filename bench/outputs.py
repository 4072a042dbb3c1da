"""Time the audit's maps, forecasts and files, at a usual size and at ten times that."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from .commands import report, survey

_APPLICABILITY = """
import numpy as np, leaklab
from sklearn.model_selection import KFold
rng = np.random.default_rng(0)
X, cells = rng.normal(size=({rows}, 20)), rng.normal(size=(100 * {rows}, 20))
leaklab.applicability(X, cells, list(KFold(5).split(X)))
"""
_BY_GROUP = """
import numpy as np, leaklab
rng, site = np.random.default_rng(0), np.arange({rows}) // 5
X = rng.normal(size=({rows}, 5))[site] + rng.normal(0, 0.1, ({rows}, 5))
leaklab.applicability(X, rng.normal(size=({rows}, 5)), groups=site)
"""
_LABELLED = """
import numpy as np, pandas as pd, leaklab
rng, soils = np.random.default_rng(0), np.array([f"soil {{n}}" for n in range(150)], dtype=object)
X, cells = (
    pd.DataFrame(rng.normal(size=(rows, 5))).assign(soil=soils[np.arange(rows) % 150])
    for rows in (1000, 100 * {rows})
)
leaklab.applicability(X, cells)
"""
_CROSSED = """
import numpy as np, leaklab
X = np.random.default_rng(0).integers([30, {rows}], size=(100 * {rows}, 2))
assert len(list(leaklab.ForwardFolds(10, date=0, horizon=1, group=1).split(X))) == 50
"""


def placed(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    east, north = np.random.default_rng(seed).uniform(0, 1e5, (2, len(table))).round()
    return table.drop(columns=["site", "day"]).assign(east=east, north=north)


def audits(rows: int, folder: Path) -> None:
    table = survey(rows, 20)
    table.to_csv(folder / "survey.csv", index=False)
    placed(table, 0).to_csv(folder / "sites.csv", index=False)
    placed(survey(10 * rows, 20), 1).drop(columns="y").to_csv(folder / "map.csv", index=False)
    files = ["--html", f"{folder}/report.html", "--predictions", f"{folder}/held-out.csv"]
    forecast = ["--time", "day", "--horizon", "365", "--gap", "30"]
    mapping = ["--coords", "east", "north", "--predict-at", f"{folder}/map.csv"]
    for label, name, options in [
        ("by group", "survey", ["--group", "site"]),
        ("by group, with both files", "survey", ["--group", "site", *files]),
        ("by group and horizon", "survey", ["--group", "site", *forecast]),
        (f"with a map of {10 * rows:,} cells", "sites", mapping),
    ]:
        command = ["-m", "leaklab", "audit", f"{folder}/{name}.csv", "--response", "y"]
        report(f"audit {label}", *command, *options)


def main() -> None:
    for rows in (1000, 10_000):
        print(f"{rows:,} rows of 20 predictors, with Python's start-up:")
        with tempfile.TemporaryDirectory() as folder:
            audits(rows, Path(folder))
        report(f"applicability at {100 * rows:,} cells", "-c", _APPLICABILITY.format(rows=rows))
        report(f"applicability by {rows // 5:,} groups", "-c", _BY_GROUP.format(rows=rows))
        report(f"150 labels at {100 * rows:,} cells", "-c", _LABELLED.format(rows=rows))
        report(f"ForwardFolds by group, {100 * rows:,} rows", "-c", _CROSSED.format(rows=rows))
