import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.cbook import boxplot_stats
from scipy.spatial.distance import cdist, pdist
from sklearn.model_selection import GroupKFold, KFold, LeaveOneGroupOut, LeaveOneOut
from sklearn.neighbors import NearestNeighbors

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


def written_out(X, new, groups):
    """Every distance, with a 0/1 column for each label and one group held out at a time."""
    both = pd.get_dummies(pd.concat([X, new])).to_numpy(float)
    old, fresh = np.split((both - both[: len(X)].mean(0)) / both[: len(X)].std(0), [len(X)])
    apart = np.where(groups[:, None] == groups, np.inf, cdist(old, old))
    return cdist(fresh, old).min(1) / pdist(old).mean(), apart.min(1) / pdist(old).mean()


@given(st.integers(0, 999), st.integers(2, 40), st.integers(1, 12), st.sampled_from([0, 0.01, 9]))
def test_holding_out_groups_is_exact(seed, count, columns, spread):
    """Groups of any size: revisits, tight clusters or mingled, some with the same values."""
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(range(count), rng.integers(1, 50, count)))
    values = rng.normal(size=(count, columns)).round(1)[groups]
    X = pd.DataFrame(values + rng.normal(0, spread, values.shape))
    X = X.loc[:, X.nunique() > 1].assign(soil=np.array(["clay", "sand", "peat"])[groups % 3])
    new = X.sample(30, replace=True, random_state=0).assign(soil=rng.choice(X["soil"], 30))
    dissimilarity, held_out = written_out(X, new, groups)
    for cv in (None, LeaveOneGroupOut(), list(LeaveOneGroupOut().split(X, groups=groups))):
        area = applicability(X, new, cv, groups.astype(str))
        assert area.held_out == pytest.approx(held_out, abs=1e-5)
        assert area.dissimilarity == pytest.approx(dissimilarity, abs=1e-5)


@pytest.mark.parametrize("cv", [None, LeaveOneGroupOut(), LeaveOneOut()])
def test_many_groups_need_few_searches(cv, monkeypatch):
    searches, fit = [], NearestNeighbors.fit
    monkeypatch.setattr(NearestNeighbors, "fit", lambda *a: searches.append(1) or fit(*a))
    groups = np.repeat(range(256), 20)
    applicability(plots(256).iloc[groups] + plots(5120, 1).to_numpy() / 1e4, plots(), cv, groups)
    assert len(searches) <= 2 + 2 * 9


def test_a_map_never_gets_a_column_for_every_label_at_once():
    rng = np.random.default_rng(0)
    X = plots(300).assign(soil=pd.Categorical(np.arange(300) % 150))
    cells = plots(100_000, seed=1).assign(soil=rng.integers(150, size=100_000))
    tracemalloc.start()
    area = applicability(X, cells)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 150 * len(cells)
    some = cells[::499].astype({"soil": X["soil"].dtype})
    expected = written_out(X, some, np.arange(300))[0]
    assert area.dissimilarity[::499] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("visits", [4, np.arange(60) % 7 + 1])
def test_revisiting_sites_changes_nothing(visits):
    sites, cells = plots(60).assign(soil=["clay", "sand"] * 30), plots(800, 1).assign(soil="clay")
    rows = np.random.default_rng(0).permutation(sites.index.repeat(visits))
    once, again = applicability(sites, cells), applicability(sites.loc[rows], cells)
    assert again.threshold == once.threshold
    assert again.dissimilarity == pytest.approx(once.dissimilarity, abs=1e-5)
    assert again.held_out == pytest.approx(once.held_out[rows], abs=1e-5)


@pytest.mark.parametrize(
    "folds",
    [
        {"cv": KFold(5, shuffle=True, random_state=0)},
        {"cv": LeaveOneOut()},
        {"groups": np.repeat([2020, 2021, 2022], 40)},
    ],
)
def test_folds_that_split_every_sites_visits_are_refused(folds):
    X = pd.concat([plots(40)] * 3)
    with pytest.raises(ValueError, match=r"same predictors as a row.*give the sites as groups="):
        applicability(X, plots(seed=1), **folds)
    # Those folds do test another visit to a known site.
    assert applicability(X, plots(41), **folds).inside.tolist() == [True] * 40 + [False]


CODES = {
    "integers": lambda codes: codes,
    "floats": lambda codes: codes.astype(float),
    "float32": lambda codes: codes.astype("float32"),
    "nullable": lambda codes: codes.astype("Int64"),
    "objects": lambda codes: codes.astype(object),
    "text": lambda codes: codes.astype(str),
    "text of floats": lambda codes: codes.astype(float).astype(str),
    "categories": lambda codes: codes.astype("category"),
    "categories of floats": lambda codes: codes.astype(float).astype("category"),
    "categories of text": lambda codes: codes.astype(str).astype("category"),
}


@pytest.mark.parametrize("in_x", CODES)
def test_a_code_is_the_same_however_it_is_stored(in_x):
    X = plots().assign(cover=[11, 21, 41] * 40)
    cells = plots(40, seed=1).assign(cover=[41, 11, 21, 90] * 10)
    are_labels = "text" in in_x or "categories" in in_x
    kind = {"cover": str if are_labels else int}
    expected = applicability(X.astype(kind), cells.astype(kind))
    assert expected.unmet == ({"cover": 0.25} if are_labels else {})
    for in_new, store in CODES.items():
        tables = X.assign(cover=CODES[in_x](X["cover"])), cells.assign(cover=store(cells["cover"]))
        if "text" in in_new and not are_labels:
            with pytest.raises(ValueError, match="'cover' holds numbers in X"):
                applicability(*tables)
        else:
            assert applicability(*tables).dissimilarity == pytest.approx(expected.dissimilarity)


@pytest.mark.parametrize(
    ("in_x", "in_new", "is_met"),
    [
        (["01", "02"], [1, 3], [True, False]),
        (["1.1", "01"], ["1.10", "1"], [False, False]),
        (["11", "water"], [11.0, 12.0], [True, False]),
        (pd.Categorical([0.1, 0.2]), np.float32([0.1, 0.3]), [True, False]),
        (pd.Categorical([True, False]), [1, 2], [True, False]),
        (["nan", "1"], ["nan", "inf"], [True, False]),
    ],
)
def test_which_labels_are_the_same(in_x, in_new, is_met):
    area = applicability(pd.DataFrame({"kind": in_x}), pd.DataFrame({"kind": in_new}))
    assert np.isfinite(area.dissimilarity).tolist() == is_met


@pytest.mark.parametrize(
    "store",
    [
        lambda table: table.astype("float32"),
        lambda table: table.astype("Float32"),
        lambda table: table.astype("float16"),
        lambda table: table.astype("float32").astype(float),
        lambda table: table * 3 / 10 / 0.3,
        lambda table: pd.concat([table[:60], table[60:].astype("float32")]),
    ],
)
def test_rounding_puts_nothing_outside_and_a_change_still_does(store):
    X = plots().assign(depth=0.1)
    for known, new in [(X, store(X)), (store(X), X)]:
        assert applicability(known, new).dissimilarity.max() < 0.01
        assert applicability(known, new.assign(depth=0.101)).unmet == {"depth": 1}


def test_float32_finds_its_twins_and_large_whole_numbers_stay_apart():
    X = pd.DataFrame({"pressure": [1013.1, 1013.2, 1013.3] * 10, "day": 20240101})
    assert applicability(X, X.astype({"pressure": "float32"}), KFold(3)).inside.all()
    assert not applicability(X, X.assign(day=20240100.0)).inside.any()


def test_a_rare_class_still_gives_distances_a_unit():
    X = pd.DataFrame({"burnt": [0] * 3999 + [1]})
    assert 0 < applicability(X, X[:1] + 0.5, groups=X["burnt"]).dissimilarity[0] < np.inf


def test_visits_to_one_plot_can_be_held_out_together():
    X, plot = pd.concat([plots(40)] * 3), np.tile(range(40), 3)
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
    assert "In 33%, 'soil' has a value that training lacks" in str(area)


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
        ({"groups": np.zeros(120)}, "at least 2 groups"),
        ({"groups": np.arange(60)}, "120 rows, but groups has 60"),
        ({"X": plots()[["temp", "temp"]]}, "two columns called 'temp'"),
        ({"X": plots().assign(rain=["wet", "dry"] * 60)}, "labels such as wet in X, but 7"),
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
