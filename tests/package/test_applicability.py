import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.cbook import boxplot_stats
from scipy.spatial.distance import cdist, pdist
from sklearn.model_selection import GroupKFold, KFold

from leaklab import ForwardFolds, applicability


def plots(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal([10, 800], [2, 150], (rows, 2)), columns=["temp", "rain"])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(10, 60), st.integers(1, 12))
def test_it_is_the_papers_method_written_out(seed, rows, columns):
    rng = np.random.default_rng(seed)
    X, new = rng.gamma(2, size=(rows, columns)), rng.gamma(2, 1.5, size=(30, columns))
    weights, folds = rng.uniform(0.1, 3, columns), list(KFold(4).split(X))
    old, fresh = ((table - X.mean(0)) / X.std(0, ddof=1) * weights for table in (X, new))
    unit = pdist(old).mean()
    held_out = np.concatenate([cdist(old[test], old[train]).min(1) for train, test in folds]) / unit
    area = applicability(X, new, cv=folds, weights=weights)
    assert area.dissimilarity == pytest.approx(cdist(fresh, old).min(1) / unit, abs=1e-5)
    assert area.held_out == pytest.approx(held_out, abs=1e-5)
    assert area.threshold == pytest.approx(boxplot_stats(held_out)[0]["whishi"], abs=1e-5)


def test_a_warmer_map_is_outside_and_a_like_one_is_not():
    cells = plots(2000, seed=1)
    assert applicability(plots(), cells).share_outside < 0.15
    assert applicability(plots(), cells.eval("temp = temp + 15")).share_outside > 0.99


def test_units_and_the_order_of_rows_and_columns_change_nothing():
    X, cells = plots(), plots(300, seed=1) * 1.2
    turned = cells.eval("rain = rain / 25.4")[["rain", "temp"]].rename(columns=str.upper)
    other = applicability(X.eval("rain = rain / 25.4")[::-1], turned.assign(east=1))
    assert other.dissimilarity == pytest.approx(applicability(X, cells).dissimilarity, abs=1e-5)


def test_a_predictor_without_weight_cannot_put_a_place_outside():
    cells = plots(300, seed=1).eval("temp = temp + 15")
    area = applicability(plots(), cells, weights={"rain": 1, "temp": -0.01})
    assert area.share_outside < 0.25


def test_visits_to_one_plot_need_their_group():
    X, plot = pd.concat([plots(40)] * 3), np.tile(range(40), 3)
    assert applicability(X, plots(seed=1)).threshold == 0
    by_plot = applicability(X, plots(seed=1), groups=plot)
    assert by_plot.inside.tolist() == applicability(plots(40), plots(seed=1)).inside.tolist()
    assert applicability(X, X, GroupKFold(4), plot).inside.all()


def test_rows_that_no_fold_tests_do_not_set_the_threshold():
    area = applicability(plots(), plots(), ForwardFolds(2), groups=np.arange(120))
    assert np.isnan(area.held_out[:40]).all() and area.threshold in area.held_out[40:]


def test_gaps_are_not_counted_and_what_training_never_met_is_outside():
    X = plots().assign(soil=["clay", "sand"] * 60, burnt=0)
    cells = X[:4].assign(soil=["clay", "peat", "clay", None], burnt=[0, 0, 1, 0])
    area = applicability(X, cells)
    assert area.inside.tolist() == [True, False, False, False]
    assert area.share_outside == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"new": plots()[["temp"]]}, "lacks a predictor.*'rain'"),
        ({"new": np.zeros((4, 3))}, "2 predictors, but new has 3"),
        ({"new": plots().astype({"rain": str})}, "'rain' holds numbers in X"),
        ({"new": plots().assign(rain=np.nan)}, "No row of new"),
        ({"X": plots().shift()}, "missing values in 'temp'"),
        ({"X": plots() * 0}, "No predictor"),
        ({"weights": {"temp": 1}}, "a number for each of the 2"),
        ({"cv": iter([])}, "used up"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        applicability(**{"X": plots(), "new": plots()} | change)


def test_a_column_of_fold_numbers_is_sent_to_groups():
    X = np.random.default_rng(0).normal(size=(30, 2))
    with pytest.raises(ValueError, match="give it as groups="):
        applicability(X, X, cv=pd.Series(np.arange(30) % 5))


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (pd.Series([None, *range(29)], dtype="Int64"), "groups is missing in 1 row"),
        (np.ones((30, 2)), "coordinates, give the spatial splitter as cv="),
    ],
)
def test_groups_that_cannot_be_held_out_are_refused(groups, message):
    X = np.random.default_rng(0).normal(size=(30, 2))
    with pytest.raises(ValueError, match=message):
        applicability(X, X, groups=groups)
