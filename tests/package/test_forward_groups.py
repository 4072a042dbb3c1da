import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

from leaklab import ForwardFolds, audit, plot_splits


def visits(plots=12, years=9, kept=1.0, seed=0):
    rng = np.random.default_rng(seed)
    plot, year = np.indices((plots, years)).reshape(2, -1)
    table = pd.DataFrame({"plot": [f"P{p}" for p in plot], "year": 2000 + year})
    table = table.assign(rain=rng.normal(size=len(table)), y=rng.normal(size=len(table)))
    return table.sample(frac=kept, random_state=seed)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(3, 15), st.integers(1, 2), st.integers(0, 2), st.integers(0, 999))
def test_each_fold_tests_new_plots_in_later_years(plots, horizon, gap, seed):
    X = visits(plots, 14, kept=0.8, seed=seed)
    folds = ForwardFolds(3, date="year", horizon=horizon, gap=gap, group="plot", random_state=seed)
    splits = list(folds.split(X))
    for train, test in splits:
        past, future = X.iloc[train], X.iloc[test]
        assert not set(past["plot"]) & set(future["plot"])
        assert past["year"].max() + gap < future["year"].min()
        assert np.ptp(future["year"]) < horizon
    plain = ForwardFolds(3, date="year", horizon=horizon, gap=gap).split(X)
    tested = [sorted(np.concatenate([test for _, test in each])) for each in (splits, plain)]
    assert tested[0] == tested[1] and folds.get_n_splits(X) == len(splits)


def test_a_fold_trains_on_all_that_it_may():
    X = visits()
    for train, test in ForwardFolds(3, date="year", horizon=1, group="plot").split(X):
        future = X.iloc[test]
        allowed = ~X["plot"].isin(future["plot"]) & (X["year"] < future["year"].min())
        assert train.tolist() == np.flatnonzero(allowed).tolist()


def test_the_folds_do_not_depend_on_the_order_of_the_rows():
    folds, X = ForwardFolds(3, date="year", group="plot"), visits()
    first, second = ([set(t.index[test]) for _, test in folds.split(t)] for t in (X, X[::-1]))
    assert first == second


def test_a_search_runs_although_some_plots_were_abandoned():
    table = visits(5).query("plot != 'P0' or year < 2005").set_index(["plot", "year"])
    folds = ForwardFolds(3, date="year", horizon=1, group="plot")
    search = GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=folds, scoring="neg_mean_squared_error")
    assert search.fit(table[["rain"]], table["y"]).n_splits_ == 12


def test_a_search_inside_an_audit_gets_its_plots_and_years():
    folds = ForwardFolds(2, date="year", group="plot", group_splits=2)
    search = GridSearchCV(Ridge(), {"alpha": [1]}, cv=folds, scoring="neg_mean_squared_error")
    report = audit(visits(2 * 2, 8), "y", group="plot", time="year", model=search)
    assert np.isfinite([score.score for score in report.scores]).all()


@pytest.mark.parametrize(
    ("options", "table", "message"),
    [
        ({"group": "plots"}, visits(), "no column 'plots'"),
        ({"group": "plot"}, visits(1), "one group"),
        ({"group": "plot", "group_splits": 1}, visits(), "at least 2"),
        ({"group": "plot"}, visits().replace("P1", None), "groups are missing in 9"),
    ],
)
def test_bad_groups_are_refused(options, table, message):
    with pytest.raises(ValueError, match=message):
        list(ForwardFolds(2, date="year", **options).split(table))


def test_they_are_drawn_as_a_grid_of_plots_by_years():
    figure = plot_splits(ForwardFolds(2, date="year", horizon=1, group="plot"), visits())
    first = figure.data.query("panel == 'Fold 1'")
    held, train = (first[first["role"] == role] for role in ("Held out", "Training"))
    assert figure.labels.y == "Groups" and set(held["x"]) == {2007}
    assert train["x"].max() == 2006 and not set(held["y"]) & set(train["y"])


def test_plots_given_as_groups_are_not_passed_over_in_silence():
    table = visits()
    with pytest.warns(UserWarning, match="name their column with group="):
        list(ForwardFolds(2, date="year").split(table, groups=table["plot"]))
    with pytest.raises(ValueError, match="name the dates with date="):
        list(ForwardFolds(2, group="plot").split(table, groups=table["plot"].factorize()[0]))


@pytest.mark.parametrize("group", [visits()["plot"], ["plot", "year"]])
def test_a_group_must_be_one_name(group):
    with pytest.raises(ValueError, match="groups must be named by a column"):
        list(ForwardFolds(2, date="year", group=group).split(visits()))
