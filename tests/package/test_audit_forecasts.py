import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

from leaklab import auc, audit, r2
from leaklab.auditing.checks.inquiry import errors_cluster
from leaklab.auditing.options import Options
from leaklab.auditing.validation import Validation
from leaklab.cli import main
from tests.package.surveys import monitoring

LINE = {"predictors": "rain", "model": LinearRegression()}


def roles(report, scheme):
    return report.folds.filter(regex=rf"^split_{scheme}_\d+$")


@pytest.mark.parametrize(("horizon", "gap"), [(None, None), (1, None), ("2 years", "1"), (None, 3)])
def test_every_forward_fold_keeps_its_horizon_its_gap_and_its_plots(horizon, gap):
    table = monitoring().sample(frac=0.9, random_state=0).reset_index(drop=True)
    report = audit(table, "y", group="plot", time="year", horizon=horizon, gap=gap, **LINE)
    for scheme in ("time", "group_time"):
        for _, role in roles(report, scheme).items():
            past, future = table[role == "train"], table[role == "test"]
            assert future["year"].min() - past["year"].max() == 1 + int(gap or 0)
            assert np.ptp(future["year"]) < int(str(horizon or 3)[0])
            assert set(past["plot"]).isdisjoint(future["plot"]) == (scheme == "group_time")
        assert (roles(report, scheme) == "test").sum(axis="columns").max() == 1
    # With a gap, "train on the lower folds" would leak.
    assert ("fold_time" in report.folds) == ("fold_group_time" in report.folds) == (gap is None)


def test_the_roles_in_the_file_give_the_audits_own_score(tmp_path):
    table = monitoring()
    table.loc[[5, 200], "y"] = np.nan
    report = audit(table, "y", group="plot", time="year", horizon=2, gap=1, **LINE)
    report.write_folds(tmp_path / "folds.csv")
    predicted = pd.Series(np.nan, table.index)
    for _, role in pd.read_csv(tmp_path / "folds.csv").filter(like="split_group_time_").items():
        assert set(role) == {"train", "test", "unused"} and set(role[[5, 200]]) == {"unused"}
        past, future = table[role == "train"], table[role == "test"]
        fitted = LinearRegression().fit(past[["rain"]], past["y"])
        predicted[future.index] = fitted.predict(future[["rain"]])
    first = report.predictions.query("scheme == 'group_time' and round == 1")
    assert first["predicted"].to_numpy() == pytest.approx(predicted.dropna().to_numpy())
    assert r2(first["observed"], first["predicted"]) > 0


def test_the_question_names_the_reach_of_the_forecast():
    table = monitoring()
    questions = [
        audit(table, "y", time="year", **options, **LINE).scores[1].question
        for options in ({"horizon": 1}, {"horizon": 3}, {"horizon": 2, "gap": 2})
    ]
    reaches = ["1 year", "up to 3 years", "3 to 4 years"]
    assert questions == [f"a later year ({reach} ahead)" for reach in reaches]


def test_a_short_horizon_on_one_long_series_still_has_an_auc():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"day": pd.date_range("1990", periods=400, freq="MS")})
    table["rain"] = rng.normal(size=400)
    table["y"] = table["rain"] + rng.normal(size=400) > 0
    report = audit(table, "y", time="day", horizon="1 month", model=LogisticRegression())
    tested = table["day"][(roles(report, "time") == "test").any(axis="columns")]
    assert len(tested) == 50 and tested.min().year == 2006 and tested.max() == table["day"].max()
    assert 0.7 < report.scores[1].score < 0.95
    assert "joined into 5 runs" in report.methods


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--horizon 1", "needs the column of dates"),
        ("--time year --horizon 0", "above zero"),
        ("--time year --horizon soon", "must be a number"),
        ("--time year --horizon 40", "shorter horizon"),
        ("--time year --gap 40", "smaller gap"),
        ("--time year --gap=-1", "cannot be negative"),
    ],
)
def test_a_bad_horizon_or_gap_names_its_cause(line, message, tmp_path, capsys):
    monitoring().to_csv(tmp_path / "in.csv", index=False)
    assert main(["audit", f"{tmp_path}/in.csv", "--response", "y", *line.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_methods_name_the_horizon_the_gap_and_what_was_assumed():
    table = monitoring(plots=2, years=130).eval("year = year - 110")
    report = audit(table, "y", time="year", horizon=1, gap=2, **LINE)
    for words in ("a horizon of 1 year and a gap of 2 years", "50 of the 65 periods", "as known"):
        assert words in report.methods
    assert any("as known when the forecast is made" in note for note in report.notes)
    assert "horizon" not in audit(monitoring(), "y", time="year", **LINE).methods


def test_a_span_needs_no_quotation_marks(tmp_path, capsys):
    monitoring().to_csv(path := tmp_path / "plots.csv", index=False)
    options = "--json --response y --time year --horizon 2 years --gap 1 year"
    main(["audit", *options.split(), str(path)])
    assert "a horizon of 2 years and a gap of 1 year" in capsys.readouterr().out


def test_two_lakes_that_share_each_winter_give_each_other_away():
    found = 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        winters = pd.DataFrame(rng.normal(size=(60, 5)), columns=list("abcdy")).eval("y = y + a")
        table = pd.concat([winters] * 2).reset_index(names="winter")
        table["y"] += rng.normal(0, 0.7, len(table))
        found += "time" in [f.kind for f in audit(table, "y", time="winter").findings]
    assert found >= 4


@pytest.mark.parametrize("seed", range(6))
def test_errors_are_compared_without_the_random_folds_leak(seed):
    """In the untested years, a lake's twin has told the random folds the year's luck."""
    rng = np.random.default_rng(seed)
    winters = pd.DataFrame(rng.normal(size=(130, 3)), columns=list("aby")).eval("y = y + 3 * a")
    table = pd.concat([winters] * 2).reset_index(names="winter")
    table["y"] += rng.normal(0, 1.3, len(table))
    validation = Validation.read(Options(table, "y", time="winter", model=KNeighborsRegressor(1)))
    assert errors_cluster(validation, validation.declared[0])


def test_no_fold_numbers_are_saved_when_later_periods_go_untested():
    report = audit(monitoring(plots=2, years=130), "y", time="year", horizon=1, **LINE)
    assert "fold_time" not in report.folds and roles(report, "time").shape[1] == 50


def test_one_summers_survey_is_not_cut_into_several_units():
    table = monitoring(plots=30, years=6)
    days = pd.to_timedelta(160 + np.arange(len(table)) % 23, "D")
    table["date"] = pd.to_datetime(table["year"].astype(str)) + days
    report = audit(table, "y", time="date", horizon="1 year", **LINE)
    assert report.scores[1].interval is None and report.scores[1].units == "3 stretches of date"


def test_the_saved_probabilities_give_the_auc_of_each_fold():
    table = monitoring().assign(y=lambda table: np.where(table["y"] > 0, "yes", "no"))
    options = {"predictors": "rain", "model": LogisticRegression()}
    report = audit(table, "y", group="plot", time="year", **options)
    for score in report.scores:
        sets = report.predictions.query("scheme == @score.name").groupby(["round", "auc_set"])
        each = pd.Series({at: auc(s["observed"] == "yes", s["probability_yes"]) for at, s in sets})
        assert each.groupby(level=0).mean().mean() == pytest.approx(score.score)


def test_crossed_folds_say_how_few_rows_they_could_test():
    """All plots but one are new in the last year, so only their rows have others to learn from."""
    table = monitoring(plots=4, years=30).query("plot == 'P0' or year == 2029")
    report = audit(table, "y", group="plot", time="year", horizon=1, **LINE)
    assert "could test only 3 of those 16 rows" in " ".join(report.notes)
    assert "testing 3 rows" in report.methods


def test_julian_days_are_written_in_full():
    report = audit(monitoring().eval("year = year + 2455000"), "y", time="year", **LINE)
    assert "to 2457021," in report.methods


def test_random_folds_are_not_offered_as_a_test_of_filling_gaps():
    months = np.arange(200)
    walk = np.random.default_rng(0).normal(size=(200, 3)).cumsum(axis=0)
    report = audit(pd.DataFrame(walk, columns=[*"aby"]).assign(month=months), "y", time="month")
    [finding] = [finding for finding in report.findings if finding.kind == "time"]
    assert "as long as the real gaps" in finding.repair and "are right" not in finding.repair
    assert report.scores[0].question.startswith("a lone missing row")


def good_and_bad_years(seed, plots, years):
    """Presences that swing from year to year, and a predictor that knows nothing of it."""
    rng, table = np.random.default_rng(seed), monitoring(seed, plots, years)
    chance = np.where(table["year"] % 2, 0.1, 0.9)
    return table.assign(y=rng.random(len(table)) < chance).drop(columns="plot")


@pytest.mark.parametrize(("plots", "years"), [(20, 30), (1, 90)])
def test_no_skill_is_an_auc_of_a_half_however_the_years_swing(plots, years):
    table = good_and_bad_years(0, plots, years)
    report = audit(table, "y", time="year", horizon=1, model=DummyClassifier())
    assert [(s.score, s.baseline) for s in report.scores] == [pytest.approx((0.5, 0.5))] * 2


def test_noise_has_a_forward_auc_of_a_half():
    options = {"time": "year", "horizon": 1, "model": LogisticRegression()}
    trials = [
        Validation.read(Options(good_and_bad_years(s, 20, 30), "y", **options)) for s in range(6)
    ]
    assert np.mean([t.outcome(t.declared[0]).score for t in trials]) == pytest.approx(0.5, abs=0.04)


def test_a_predictor_that_is_fixed_within_a_year_keeps_its_skill():
    table = good_and_bad_years(0, 20, 30).eval("rain = year % 2")
    report = audit(table, "y", time="year", horizon=1, model=LogisticRegression())
    assert report.scores[1].score == pytest.approx(0.9, abs=0.04)
