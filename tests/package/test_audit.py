import json
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from bench import leaky_tables
from leaklab import ForwardFolds, SpatialBlocks, audit, r2
from tests.package.surveys import independent, ponds


def kinds(report):
    return [finding.kind for finding in report.findings]


def test_a_group_effect_is_found_whether_declared_or_not():
    declared = audit(ponds(), "mass", group="pond")
    assert kinds(declared) == ["group"]
    random, group = declared.scores
    assert group.question == "a new pond"
    assert group.low <= group.score <= group.high < random.low
    [hidden] = audit(ponds(), "mass").findings
    assert (hidden.kind, hidden.columns[0]) == ("hidden_group", "pond")
    [unnamed] = audit(ponds().drop(columns="pond"), "mass").findings
    assert unnamed.columns == ["altitude"]


def test_a_clean_table_gets_no_finding_and_no_certificate():
    report = audit(ponds(effect=0), "mass", group="pond", time="date")
    assert [score.scheme for score in report.scores] == ["random", "group", "time", "group_time"]
    assert not report.findings
    assert "does not show that your score is honest" in str(report)


def test_a_trend_is_a_time_finding():
    table = independent().assign(year=np.arange(150) // 5)
    table["y"] += np.sin(table["year"] / 3) * 3
    report = audit(table.sample(frac=1, random_state=0), "y", time="year", predictors=["a", "year"])
    assert kinds(report) == ["time"]


def test_the_places_to_predict_decide_whether_space_is_a_finding():
    case = leaky_tables.space(np.random.default_rng(3))
    coords, places = case.declared.values()
    assert "space" in kinds(audit(case.table, "y", coords=coords, predict_at=places))
    assert "Where will you predict?" in audit(case.table, "y", coords=coords).findings[0].repair
    at_the_sites = audit(case.table, "y", coords=coords, predict_at=case.table[coords] + 0.01)
    assert "space" not in kinds(at_the_sites)
    assert "quote the space score" in at_the_sites.notes[0]


def test_copies_are_found_even_if_the_declared_group_keeps_them_together():
    table = pd.concat([independent().reset_index(names="plot")] * 2)
    report = audit(table.drop(columns="plot"), "y")
    assert kinds(report) == ["duplicates"]
    assert report.folds["copies"].nunique() == 150
    assert kinds(audit(table, "y", group="plot")) == ["duplicates"]


def test_copies_are_found_in_discrete_and_rounded_tables_and_blamed_once():
    rng = np.random.default_rng(0)
    scores = pd.DataFrame(rng.integers(4, size=(150, 5))).assign(y=rng.integers(2, size=150))
    assert kinds(audit(pd.concat([scores] * 2), "y")) == ["duplicates"]
    rounded = independent(rows=200).round(2)
    merged = pd.concat([rounded, rounded[:100]]).assign(OBJECTID=range(1001, 1301))
    assert kinds(audit(merged, "y")) == ["duplicates"]


def test_ordinary_factors_are_not_hidden_groups():
    level = np.arange(150) % 6
    table = independent().assign(y=lambda table: table["y"] + level)
    for columns in ({"regime": level.astype(str) + "x!", "dose": level**2}, {"age_group": level}):
        assert not audit(table.assign(**columns), "y").findings


def test_units_and_no_data_codes_do_not_change_the_score():
    table = independent()
    plain = audit(table, "y").scores[0].score
    assert audit(table * 1e-9, "y").scores[0].score == pytest.approx(plain, abs=0.02)
    table.loc[0, "a"] = -3.4028e38
    assert audit(table, "y").scores[0].score == pytest.approx(plain, abs=0.05)


def test_a_readers_model_sees_the_real_class_labels():
    table = independent().assign(y=lambda table: np.where(table["y"] > 0, "pres", "abs"))
    model = LogisticRegression(class_weight={"pres": 5, "abs": 1})
    assert audit(table, "y", model=model).scores[0].score > 0.7


def test_natural_ties_are_not_copies():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(3, size=(300, 3)), columns=list("abc"))
    assert not audit(table.assign(y=rng.poisson(1 + table["a"])), "y").findings
    assert not audit(table.assign(y=rng.random(300) < 0.2 + 0.3 * table["a"]), "y").findings
    counts = ponds(sites=60, visits=2).assign(mass=lambda table: table["mass"].round())
    assert "duplicates" not in kinds(audit(counts, "mass", predictors="altitude"))


@pytest.mark.parametrize("proxy", [np.exp, lambda y: np.where(y > 0, "tall", "short")])
def test_a_proxy_is_named_first(proxy):
    table = independent()
    table["later"] = proxy(table["y"])
    if proxy is not np.exp:
        table["y"] = table["y"] > 0
    first = audit(table, "y").findings[0]
    assert (first.kind, first.columns) == ("proxy", ["later"])


def test_a_column_that_only_names_the_group_is_no_proxy():
    assert kinds(audit(ponds(effect=20), "mass", group="pond")) == ["group"]


def test_the_written_folds_reproduce_the_score(tmp_path):
    table = ponds().assign(depth=lambda table: table["depth"].fillna(0))
    table.loc[3, "mass"] = np.nan
    report = audit(
        table, "mass", group="pond", time="date", predictors="depth", model=LinearRegression()
    )
    report.write_folds(tmp_path / "folds.csv")
    folds = pd.read_csv(tmp_path / "folds.csv")
    assert len(folds) == 100 and folds.filter(like="fold_").loc[3].isna().all()
    folds, table = folds.drop(3), table.drop(3)
    assert (folds.groupby("pond")["fold_group"].nunique() == 1).all()
    assert folds["fold_time"].is_monotonic_increasing
    cv = PredefinedSplit(folds["fold_group"])
    score = r2(
        table["mass"], cross_val_predict(LinearRegression(), table[["depth"]], table["mass"], cv=cv)
    )
    assert report.scores[1].low - 1e-9 <= score <= report.scores[1].high + 1e-9


class Spy(TransformerMixin, BaseEstimator):
    overlaps: ClassVar = []

    def fit(self, X, y):
        self.seen_ = X
        return self

    def transform(self, X):
        if X is not self.seen_:
            self.overlaps.append(len(X.index.intersection(self.seen_.index)))
        return X


def test_no_step_learns_from_a_test_row():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(60, 300))).add_prefix("x").assign(y=rng.normal(size=60))
    model = make_pipeline(Spy(), SelectKBest(f_regression, k=8), LinearRegression())
    assert audit(noise, "y", model=model).scores[0].high < 0.1
    assert set(Spy.overlaps) == {0}


class WatchedGroups(GroupKFold):
    seen: ClassVar = []

    def split(self, X, y=None, groups=None):
        self.seen.append(X["altitude"].groupby(groups).nunique().tolist())
        return super().split(X, y, groups)


def test_a_search_gets_the_groups_of_its_own_training_rows():
    search = GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=WatchedGroups(3))
    audit(ponds(), "mass", group="pond", model=search)
    # Each pond has one altitude, and four of the twenty are held out by group.
    assert WatchedGroups.seen[-1] == [1] * 16


@pytest.mark.parametrize(
    "cv",
    [
        SpatialBlocks(20, 3, coords=["east", "north"]),
        SpatialBlocks(20, 3),
        ForwardFolds(3, date="t"),
    ],
)
def test_inner_folds_get_coordinates_and_dates(cv):
    east, north = np.random.default_rng(0).uniform(0, 100, (2, 150))
    table = independent().assign(east=east, north=north, t=range(150))
    model = LassoCV(alphas=[0.01, 0.1], cv=cv)
    report = audit(table, "y", coords=["east", "north"], time="t", model=model)
    assert min(score.score for score in report.scores) > 0.2


def test_auc_is_averaged_within_folds_so_no_skill_is_a_half():
    table = ponds().assign(mass=lambda table: np.where(table["mass"] > 22, "heavy", "light"))
    report = audit(table, "mass", group="pond")
    assert (report.task, report.metric) == ("classification", "auc")
    assert [score.baseline for score in report.scores] == [0.5, 0.5]


def test_an_undefined_score_is_null_and_explained():
    table = ponds(sites=4, visits=10)
    table["mass"] = table["pond"].isin(["Étang 0", "Étang 1"])
    report = audit(table, "mass", group="pond")
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["scores"][1]["score"] is None
    assert "one class only" in " ".join(report.notes)
    assert "none" in report._repr_html_()


def test_a_rare_class_and_numbered_classes_work():
    table = independent().assign(y=[1] * 70 + [2] * 78 + [3] * 2, site=np.arange(150) % 12)
    report = audit(table, "y", group="site", model=KNeighborsClassifier())
    assert report.metric == "auc"
    assert "'3' (2)" in report.notes[-1]


def test_a_seed_fixes_the_report_and_the_table_is_untouched():
    table = ponds()
    reports = [audit(table, "mass", group="pond", seed=seed).to_dict() for seed in (1, 1, 2)]
    assert reports[0] == reports[1] != reports[2]
    pd.testing.assert_frame_equal(table, ponds())


def test_names_and_values_stay_text(tmp_path):
    name = "=<script>alert($x^$)</script>"
    table = ponds().rename(columns={"pond": name})
    table[name] = "@" + table[name]
    report = audit(table, "mass", group=name, model=KNeighborsRegressor())
    page = BeautifulSoup(report._repr_html_(), "html.parser")
    assert not page.script and name in page.text
    report.write_folds(tmp_path / "folds.csv")
    assert pd.read_csv(tmp_path / "folds.csv")[f"'{name}"].str.startswith("'@").all()


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        ({}, {"group": "pnd"}, "nearest names are 'pond'"),
        ({}, {"predictors": ["mass"]}, "is the response"),
        ({"mass": 1}, {}, "same value in every row"),
        ({"mass": [1, 1] + [0] * 98}, {}, "has only 2 of the rows"),
        ({"pond": "a"}, {"group": "pond"}, "has one group"),
        ({"date": "2020-01-01"}, {"time": "date"}, "3 different times"),
        ({}, {"time": "habitat"}, "neither a number nor a date"),
        ({}, {"coords": ["depth", "habitat"]}, "plain numbers"),
        ({}, {"predict_at": [[0, 0]]}, "give coords"),
        ({"depth": [np.inf, *np.linspace(0, 1, 99)]}, {}, "infinite in row 1"),
        ({}, {"exclude": "dept"}, "nearest names are 'depth'"),
        ({}, {"background": True}, "give coords"),
        ({}, {"coords": ["depth", "altitude"], "background": True}, "two classes"),
        ({}, {"group": "depth:month"}, "needs dates"),
        ({}, {"model": GridSearchCV(Ridge(), {}, cv=GroupKFold(3))}, "declare group="),
        ({}, {"model": GridSearchCV(Ridge(), {}, cv=[([0], [1])])}, "ready-made folds"),
        ({}, {"model": LinearRegression}, "must be an instance"),
        ({}, {"model": make_pipeline(LinearRegression())}, "Fitting your Pipeline failed"),
    ],
)
def test_bad_input_names_its_cause(change, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        audit(ponds().assign(**change), "mass", **arguments)


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="The limit is 200,000 rows"):
        audit(pd.DataFrame({"x": 0, "y": range(200_001)}), "y")
