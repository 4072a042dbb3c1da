import json
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score

from leaklab import __version__, audit
from leaklab.cli import main
from tests.package.surveys import independent, monitoring, ponds
from tests.package.test_audit_maps import MAP, mapped

HOSTILE = '<img src=x onerror="alert(1)">$a^$'


def page_of(report, folder):
    report.write_html(folder / "report.html")
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


def test_the_saved_predictions_give_every_printed_r2(tmp_path):
    table = monitoring()
    table.loc[7, "y"] = np.nan
    report = audit(table, "y", group="plot", time="year", model=Ridge())
    report.write_predictions(tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv")
    assert saved["observed"].to_numpy() == pytest.approx(table["y"][saved["row"] - 1].to_numpy())
    rounds = saved.groupby(["scheme", "round"])[["observed", "predicted"]]
    scores = rounds.apply(lambda rows: r2_score(*rows.to_numpy().T)).groupby("scheme").mean()
    assert scores.to_dict() == pytest.approx({score.name: score.score for score in report.scores})
    first = saved.query("scheme == 'group' and round == 1")
    assert first["fold"].tolist() == report.folds["fold_group"].dropna().tolist()


def test_the_saved_probabilities_give_each_folds_auc_and_stay_text(tmp_path):
    table = independent().assign(y=lambda table: np.where(table["y"] > 0, "=seen", "not"))
    report = audit(table, "y", model=LogisticRegression())
    report.write_predictions(tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv").query("round == 1")
    assert set(saved["observed"]) == {"'=seen", "not"}
    aucs = [
        roc_auc_score(fold["observed"] == "not", fold["probability_not"])
        for _, fold in saved.groupby("fold")
    ]
    assert aucs == pytest.approx(report.fold_scores["score"].tolist())


def test_the_page_stands_alone_and_keeps_names_as_text(tmp_path):
    names = {"y": f"y{HOSTILE}", "plot": f"plot{HOSTILE}", "year": f"t{HOSTILE}", "rain": HOSTILE}
    table = monitoring().rename(columns=names)
    report = audit(table, names["y"], group=names["plot"], time=names["year"], model=Ridge())
    page = page_of(report, tmp_path)
    assert not page.select("script, link, a, [onerror]") and "url(" not in page.style.text
    images = page.select("img")
    assert len(images) == 4 and all(i["src"].startswith("data:") and i["alt"] for i in images)
    assert (
        page.h1.text == f"Audit of y{HOSTILE}"
        and page.select_one("#methods").text == report.methods
    )
    sizes = [[cell.text for cell in row.select("td")[1:3]] for row in page.select("tbody tr")[4:]]
    assert sizes == report.fold_scores[["trained", "tested"]].astype(str).to_numpy().tolist()


def test_the_page_of_a_map_shows_its_distances_and_where_it_applies(tmp_path):
    report = mapped(MAP.eval("temp = temp + 6"))
    alts = " ".join(image["alt"] for image in page_of(report, tmp_path).select("img"))
    assert f"{report.share_outside:.0%} of them marked as outside" in alts
    assert re.search(r"spatial folds, [\d,]+; mapped places, \d", alts)


def test_the_methods_state_only_what_was_run():
    plain = audit(independent(), "y", seed=7).methods
    assert all(
        words in plain for words in ("all 150 rows", "5 random folds", "50 extremely", "seed 7")
    )
    assert not re.search("forward|whole|stratified|applicab|flagged|AUC|copies|you", plain)
    table = ponds().assign(later=lambda table: table["mass"] * 2)
    table.loc[0, "mass"] = np.nan
    report = audit(table, "mass", group="pond", model=Ridge(alpha=3))
    assert all(words in report.methods for words in ("99 of 100", "Ridge(alpha=3)", "away (later)"))
    assert "trees" not in report.methods and "each of the 20 groups of pond" in report.methods
    assert "you" not in mapped(MAP).methods


def test_the_command_writes_all_three_files_and_says_how_to_repeat_it(tmp_path, capsys):
    monitoring().to_csv(tmp_path / "in.csv", index=False)
    line = f"audit {tmp_path}/in.csv --response y --group plot --seed 4 --json"
    files = [f"--{kind}={tmp_path}/{kind}.out" for kind in ("folds", "predictions", "html")]
    for _ in range(2):  # Each may replace an earlier one of its kind.
        assert main([*line.split(), *files]) == 0
        report = json.loads(capsys.readouterr().out)
    assert (report["seed"], report["version"]) == (4, __version__)
    assert "randomised trees" in report["model"]
    tested = [fold["tested"] for fold in report["folds"] if fold["scheme"] == "group"]
    assert tested == np.bincount(pd.read_csv(tmp_path / "folds.out")["fold_group"])[1:].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--html {}/in.csv", "is an input"),
        ("--predictions {}/in.csv", "is an input"),
        ("--html {}/mine.txt", "no record of writing it"),
        ("--predictions {}/mine.txt", "no record of writing it"),
        ("--html {}/no/out.html", "a folder that exists"),
        ("--folds {0}/out.csv --predictions {0}/./out.csv", "a file of its own"),
    ],
)
def test_no_output_replaces_a_file_of_the_readers(options, message, tmp_path, capsys):
    monitoring().to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "mine.txt").write_text("row,predicted\n1,2\n", "utf-8")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    line = ["audit", f"{tmp_path}/in.csv", "--response", "y", *options.format(tmp_path).split()]
    assert main(line) == 2 and message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_page_about_classes_never_speaks_of_r2(tmp_path):
    report = audit(independent().eval("y = y > 0"), "y", model=LogisticRegression())
    assert "R²" not in page_of(report, tmp_path).text


def test_a_row_of_empty_cells_is_said_not_to_be_counted(tmp_path):
    """R and pandas keep such a row, so their numbers differ from ours below it."""
    lines = independent().to_csv(index=False).splitlines()
    empty = "," * lines[0].count(",")
    (tmp_path / "plots.csv").write_text("\n".join([*lines[:5], empty, *lines[5:], empty]))
    report = audit(tmp_path / "plots.csv", "y", model=Ridge())
    assert [note for note in report.left_out if "row numbers" in note] == [
        "Line 6: only empty cells, and not counted in the row numbers of saved files."
    ]
