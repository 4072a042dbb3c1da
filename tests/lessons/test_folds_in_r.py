"""The audit's folds, used from R by following the page's steps in order."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from leaklab import r2
from tools.pages import find_page

SECTION = find_page("your-data").text.split("## If you work in R")[1].split("\n## ")[0]
SAVE, BY_GROUP, FORWARD = re.findall(r"(?s)```r\n(.*?)```", SECTION)
COMMANDS = re.findall(r"(?s)```sh\n(.*?)```", SECTION)
SCORE = BY_GROUP[BY_GROUP.index("tested <- ") :]


def follow(folder, command, loop):
    """The R² that the steps print."""

    def run(*words):
        done = subprocess.run(words, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("Rscript", "-e", SAVE)
    run(sys.executable, "-m", *shlex.split(command.replace("\\\n", "")))
    (folder / "loop.R").write_text(SAVE + loop, "utf-8")
    return float(run("Rscript", "loop.R").split()[-1])


def test_the_mixed_model_scores_like_a_line_on_new_broods(needs_r, tmp_path):
    # The groups lesson's linear model has 0.41 for new broods, and its forest 0.62 for known ones.
    assert 0.3 < follow(tmp_path, COMMANDS[0], BY_GROUP) < 0.5


@pytest.mark.parametrize("scheme", ["group_time", "time"])
def test_forecasts_in_r_learn_from_earlier_years_alone(scheme, needs_r, tmp_path):
    loop = FORWARD.replace("split_group_time_", f"split_{scheme}_")
    printed = follow(tmp_path, COMMANDS[1], loop + SCORE)
    chicks, folds = (pd.read_csv(tmp_path / name) for name in ("chicks.csv", "folds.csv"))
    predicted = {}
    for _, role in folds.filter(like=f"split_{scheme}_").items():
        train, test = chicks[role == "train"], chicks[role == "test"]
        assert train["YEAR"].max() < test["YEAR"].min()
        assert scheme == "time" or not test["LOCATION"].isin(train["LOCATION"]).any()
        fitted = LinearRegression().fit(train[["HEIGHT"]], train["log_ticks"])
        predicted |= dict(zip(test.index, fitted.predict(test[["HEIGHT"]]), strict=True))
    assert sorted(predicted) == list(chicks.index[chicks["YEAR"] > 95])
    expected = r2(chicks["log_ticks"][list(predicted)].to_numpy(), list(predicted.values()))
    assert printed == pytest.approx(expected, abs=1e-5)
