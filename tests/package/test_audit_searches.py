"""Records with background points, in the splitter and in the audit."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from leaklab import DistanceMatchedFolds, auc, audit, nearest_distances
from leaklab.cli import main
from tests.package.surveys import CELLS, background_survey, species_map

XY, LAYERS = ["east", "north"], list("abcd")
STIFF, FLEXIBLE = LogisticRegression(), KNeighborsClassifier(15)
RECORDS = background_survey(2, 300)[0]


def searched(seed, search, narrow):
    rng = np.random.default_rng(seed)
    whole = species_map(rng)
    if narrow:
        whole["y"] *= whole["a"] > whole.loc[whole["y"] == 1, "a"].median()
    looked = whole
    if search != "even":
        looked = whole[nearest_distances(rng.uniform(0, 63, (25, 2)), CELLS) <= 3.5]
    found = looked[looked["y"] == 1].sample(frac=1, random_state=rng)[:100]
    background = (looked if search == "target-group" else whole).sample(400, random_state=rng)
    return pd.concat([found, background.assign(y=0)]), whole


def straight_line(X, y, new):
    return new @ np.linalg.lstsq(X - X.mean(axis=0), y)[0]


def nearest_fifteen(X, y, new):
    return y[KDTree(X).query(new, 15)[1]].mean(axis=1)


def audited(table=RECORDS, model=STIFF, **options):
    return audit(table, "y", coords=XY, model=model, **{"predict_at": CELLS} | options)


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("search", ["even", "uneven", "target-group"])
def test_each_search_gets_folds_that_give_the_true_auc(search, narrow):
    errors = []
    for seed in range(60):
        table, whole = searched(seed, search, narrow)
        X, y = table[LAYERS].to_numpy(), table["y"].to_numpy()
        cv = list(DistanceMatchedFolds(CELLS, coords=XY, search=search).split(table, y))
        cells, lives = whole[LAYERS].to_numpy()[::3], whole["y"].to_numpy()[::3] == 1
        for model in (straight_line, nearest_fifteen):
            mapped = model(X, y, cells)
            both = np.r_[mapped[lives], mapped]
            aucs = [auc(y[test], model(X[train], y[train], X[test])) for train, test in cv]
            errors.append(np.nanmean(aucs) - auc(np.arange(len(both)) < lives.sum(), both))
    assert np.abs(np.reshape(errors, (-1, 2)).mean(axis=0)).max() < 0.05


def test_an_even_search_is_not_accused_however_small_the_range():
    report = audited(searched(0, "even", narrow=True)[0], FLEXIBLE, search="even")
    random, space = report.scores
    assert not report.findings and space.score == pytest.approx(random.score, abs=0.02)


def test_an_even_search_of_one_half_is_no_test_of_the_other():
    table = searched(0, "even", narrow=False)[0].query("east < 32")
    distances = audited(table, search="even").first_splits[1].distances
    assert distances["Spatial folds"].mean() > 2 * distances["Random folds"].mean()


def test_an_uneven_search_is_a_finding_and_is_warned_of_bias():
    report = audited(model=FLEXIBLE, search="uneven")
    [finding] = report.findings
    assert finding.score == report.scores[1].score and 'search="uneven"' in finding.repair
    assert "no folds can give the true AUC" in " ".join(report.doubts)


def test_records_from_one_corner_get_no_score_to_quote():
    corner = species_map(np.random.default_rng(0)).query("east < 8 and north < 8").assign(y=1)
    report = audited(pd.concat([corner, RECORDS.query("y == 0")]), search="uneven")
    assert "no folds can give the true one" in report.doubts[0]
    assert "quote the space score" not in " ".join(str(report).split())


@pytest.mark.parametrize("background", [None, True])
def test_until_the_search_is_declared_each_score_has_its_condition(background):
    report = audited(model=FLEXIBLE, background=background)
    assert not report.findings and "quote the space score" not in " ".join(report.notes)
    assert all(f"{score.score:.2f}" in report.doubts[0] for score in report.scores)
    assert "searched evenly" in report.doubts[0] and "search was uneven" in report.doubts[0]
    assert report.scores[-1].score == audited(model=FLEXIBLE, search="uneven").scores[1].score
    assert ("fold_space_background" in report.folds) == (background is None)
    assert "fold_space" in report.folds


@pytest.mark.parametrize(
    ("labels", "presence"),
    [(("yes", "no"), "yes"), ((0, 1), 0), ((2, 1), "2"), (("TRUE", "FALSE"), None)],
)
def test_the_presences_are_the_rows_that_were_named(labels, presence):
    records = background_survey(2, 60)[0]  # The presences are the commoner class.
    named = records.assign(y=np.where(records["y"] == 1, *labels))
    folds = [
        DistanceMatchedFolds(CELLS, coords=XY, search="uneven", presence=p).folds(t, t["y"])
        for t, p in [(records, None), (named, presence)]
    ]
    np.testing.assert_array_equal(*folds)
    distances = audited(named, search="uneven", presence=presence).first_splits[1].distances
    assert len(distances["Spatial folds"]) == records["y"].sum()


def test_other_labels_are_never_guessed(tmp_path, capsys):
    named = RECORDS.assign(y=RECORDS["y"].map({1: "yes", 0: "no"}))
    for options in ({"background": True}, {"search": "even"}, {}):
        with pytest.raises(ValueError, match="whether 'no' or 'yes' marks a presence"):
            DistanceMatchedFolds(CELLS, coords=XY, **options).folds(named, named["y"])
    report = audited(named)
    assert len(report.scores) == 2 and not report.findings and "--presence" in str(report)
    named.to_csv(path := tmp_path / "records.csv", index=False)
    assert main(["audit", str(path), "--response", "y", "--coords", *XY, "--background"]) == 2
    assert "--presence" in capsys.readouterr().err


def test_the_splitter_runs_without_a_search_but_says_what_it_assumed():
    with pytest.warns(UserWarning, match="suit an uneven search"):
        DistanceMatchedFolds(CELLS, coords=XY, background=True).folds(RECORDS, RECORDS["y"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search": "random"}, "search must be"),
        ({"search": "even", "background": False}, "implies background"),
        ({"search": "even", "presence": "yes"}, "presence must be 0 or 1"),
    ],
)
def test_a_bad_declaration_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        audited(**options)
    with pytest.raises(ValueError, match=message):
        DistanceMatchedFolds(CELLS, coords=XY, **options).folds(RECORDS, RECORDS["y"])
