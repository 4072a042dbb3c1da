import json
import shlex

import numpy as np
import pandas as pd
import pytest

from leaklab import Report, audit
from leaklab.cli import main
from tests.package.surveys import background_survey, independent, ponds

CLEAN = ponds().to_csv(index=False)


def test_the_command_prints_json_and_writes_folds(tmp_path, capsys):
    (tmp_path / "in.csv").write_text(CLEAN, "utf-8")
    arguments = ["audit", str(tmp_path / "in.csv"), "--response", "mass", "--group", "pond"]
    assert main([*arguments, "--json", "--folds", str(tmp_path / "out.csv")]) == 0
    report = json.loads(capsys.readouterr().out)
    summary = [report[key] for key in ("rows", "rows_used", "task", "metric")]
    assert summary == [100, 100, "regression", "r2"]
    assert {"scheme", "columns", "score", "low", "high", "baseline"} <= set(report["scores"][1])
    assert [set(found) for found in report["findings"]] == [
        {"kind", "columns", "message", "options", "command", "score"}
    ]
    assert pd.read_csv(tmp_path / "out.csv")["fold_group"].nunique() == 5


def test_the_command_never_overwrites_its_input(tmp_path, capsys):
    path = tmp_path / "in.csv"
    path.write_text(CLEAN, "utf-8")
    (tmp_path / "link.csv").hardlink_to(path)
    assert main(["audit", str(path), "--response", "mass", "--folds", f"{tmp_path}/link.csv"]) == 2
    assert "is an input" in capsys.readouterr().err
    assert path.read_text("utf-8") == CLEAN
    (tmp_path / "notes.csv").write_text("precious", "utf-8")
    assert main(["audit", str(path), "--response", "mass", "--folds", f"{tmp_path}/notes.csv"]) == 2
    assert (tmp_path / "notes.csv").read_text("utf-8") == "precious"


@pytest.mark.parametrize(
    "line", ["--response mass --group pond {}", "--group pond {} --response mass"]
)
def test_the_file_may_follow_a_list_of_columns(line, tmp_path, capsys):
    (tmp_path / "in.csv").write_text(CLEAN, "utf-8")
    assert main(["audit", *(part.format(tmp_path / "in.csv") for part in line.split())]) == 0
    assert "a new pond" in capsys.readouterr().out


def _advised_tables():
    records = background_survey(0, 150)[0]
    table = ponds().drop(columns="date").rename(columns={"mass": "y"})
    number, visit = np.arange(100) % 20, np.arange(100) // 20
    unnamed, noise = table.drop(columns="pond"), independent()
    months = [
        f"{2001 + n // 12}-{n % 12 + 1:02}-{d + 1:02}" for n, d in zip(number, visit, strict=True)
    ]
    return {
        "label": (table.rename(columns={"pond": "my pond"}), {}, ["hidden_group"]),
        "measurement": (unnamed, {}, ["hidden_group"]),
        "prefix": (
            unnamed.assign(tube=[f"P{n % 20}_{n}" for n in range(100)]),
            {},
            ["hidden_group"],
        ),
        "month": (
            unnamed.assign(seen=months),
            {"predictors": ["altitude", "depth"]},
            ["hidden_group"],
        ),
        "copies and a group": (
            pd.concat([table, table[:50]]),
            {"group": "pond"},
            ["duplicates", "group"],
        ),
        "proxy": (noise.assign(later=np.exp(noise["y"])), {"seed": 3}, ["proxy"]),
        "background": (
            records.assign(later=records["y"] + noise["a"].mean() * records["a"]).replace(
                {"y": {1: "seen", 0: "random"}}
            ),
            {"coords": ["east", "north"], "search": "even", "presence": "seen"},
            ["proxy"],
        ),
    }


@pytest.mark.parametrize("case", _advised_tables())
def test_every_advised_command_gives_the_score_that_was_quoted(case, tmp_path, capsys):
    table, options, kinds = _advised_tables()[case]
    table.to_csv(path := tmp_path / "my table.csv", index=False)
    report: Report = audit(path, "y", **options)
    assert [finding.kind for finding in report.findings] == kinds
    for finding in report.findings:
        assert f"{finding.score:z.2f}".replace("-", "−") in finding.problem
        assert f"\n    {finding.command}\n" in str(report)
        assert main([*shlex.split(finding.command)[1:], "--json"]) == 0
        scores = [score["score"] for score in json.loads(capsys.readouterr().out)["scores"]]
        assert round(finding.score, 4) in scores
    again = audit(table, "y", **options | finding.options)
    assert finding.score in [pytest.approx(score.score) for score in again.scores]
