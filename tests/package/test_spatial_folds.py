import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import wasserstein_distance
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV, Ridge
from sklearn.model_selection import GroupKFold

from leaklab import (
    DistanceMatchedFolds,
    ForwardFolds,
    SpatialBlocks,
    fold_distances,
    nearest_distances,
)
from tests.package.surveys import CELLS, species_map

RNGS = st.integers(0, 2**32).map(np.random.default_rng)
XY = ["east", "north"]


@given(RNGS, st.integers(2, 6), st.integers(6, 60))
def test_blocks_are_dealt_as_evenly_as_group_k_fold_deals(rng, k, count):
    block = np.repeat(np.arange(count), 1 + rng.lognormal(2, 1.2, count).astype(int))
    xy = np.c_[block * 100 + np.arange(len(block)) % 2, 0 * block]
    ours = np.bincount(SpatialBlocks(10, k, random_state=rng.integers(99)).folds(xy, groups=xy))
    theirs = [len(test) for _, test in GroupKFold(k).split(xy, groups=block)]
    assert np.ptp(ours) <= np.ptp(theirs) + 0.02 * len(block) / k


def test_each_seed_deals_the_blocks_differently():
    xy = np.random.default_rng(0).uniform(0, 100, (400, 2))
    deals = (SpatialBlocks(15, random_state=seed).folds(xy, groups=xy) for seed in range(5))
    assert len({tuple(pd.factorize(folds)[0]) for folds in deals}) == 5


@given(RNGS, st.integers(3, 8))
def test_every_fold_gets_a_presence_or_a_warning_says_why_not(rng, occupied):
    block = np.r_[np.arange(20), rng.integers(20, size=400)]
    xy = np.c_[block * 100, np.arange(420) % 7]
    y = (block < occupied) & (rng.random(420) < np.r_[np.ones(20), rng.random(20)[block[20:]]])
    if occupied >= 5:
        assert set(SpatialBlocks(10, stratify=True).folds(xy, y, xy)[y]) == set(range(5))
    else:
        with pytest.warns(UserWarning, match=f"only {occupied} of the blocks.*fewer folds"):
            SpatialBlocks(10, stratify=True).folds(xy, y, xy)


def test_revisits_do_not_silence_the_warning_on_tiny_blocks():
    xy = np.repeat(np.random.default_rng(0).uniform(0, 1000, (100, 2)), 3, axis=0)
    with pytest.warns(UserWarning, match="its own block"):
        SpatialBlocks(1).folds(xy, groups=xy)


@pytest.mark.parametrize(("step", "start"), [(0.1, 0), (0.3, 0), (0.01, 500_000.7)])
def test_a_decimal_grid_falls_into_equal_blocks(step, start):
    xy = start + np.indices((30, 30)).reshape(2, -1).T * step
    assert set(np.bincount(SpatialBlocks(2 * step, 225).folds(xy, groups=xy))) == {4}


DEGREES = np.random.default_rng(0).uniform([10, 55], [20, 68], (200, 2))


@pytest.mark.parametrize(
    "names", [["StartLongitude", "StartLatitude"], ["x_wgs84", "y_wgs84"], ["GPSLon", "GPSLat"]]
)
def test_degrees_are_known_by_their_names_in_either_order(names):
    expected = SpatialBlocks(200, lonlat=True).folds(DEGREES, groups=DEGREES)
    for order in (names, names[::-1]):
        folds = SpatialBlocks(200, coords=order).folds(pd.DataFrame(DEGREES, columns=names))
        np.testing.assert_array_equal(folds, expected)


@pytest.mark.parametrize(
    "xy",
    [
        DEGREES,
        DEGREES[:, ::-1],
        DEGREES - [100, 20],
        DEGREES * [17, 1] - [165, 0],
        DEGREES - [-130, 90],
    ],
)
def test_unnamed_degrees_stop_and_ask(xy):
    for splitter in (SpatialBlocks(2), DistanceMatchedFolds(xy + 0.1)):
        with pytest.raises(ValueError, match="lonlat=True"):
            splitter.folds(xy, groups=xy)
        splitter.lonlat = False
        assert splitter.folds(xy, groups=xy).max() == 4


@pytest.mark.parametrize(
    "names",
    [
        ["X", "Y"],
        ["utm_x", "utm_y"],
        ["EAST", "NORTH"],
        ["east", "n"],
        ["E", "N"],
        ["coords.x1", "coords.x2"],
    ],
)
def test_the_places_axes_are_matched_by_name(names):
    sites = pd.DataFrame([[0, 0], [3, 1]], columns=XY)
    places = pd.DataFrame([[1, 2], [3, 5]], columns=names)
    for given_places in (places, places[names[::-1]]):
        for order in (XY, XY[::-1]):
            _, found = DistanceMatchedFolds(given_places, coords=order).sites_and_places(sites)
            np.testing.assert_array_equal(found.xy, places)


def test_swapped_places_without_names_are_refused():
    xy = np.random.default_rng(0).uniform([4e5, 5.4e6], [5e5, 5.5e6], (50, 2))
    with pytest.raises(ValueError, match="swapped"):
        DistanceMatchedFolds(xy[:, ::-1]).folds(xy, groups=xy)
    with pytest.raises(ValueError, match="use SpatialBlocks"):
        DistanceMatchedFolds(None).folds(xy, groups=xy)


@pytest.mark.parametrize("model", [LassoCV, lambda cv: RFECV(Ridge(), cv=cv)])
def test_an_estimator_that_drops_the_names_gets_a_remedy_that_works(model):
    table = species_map(np.random.default_rng(0))[::20].set_index(XY)
    X, y, cv = table[["a", "b"]], table["c"], SpatialBlocks(16, coords=XY)
    with pytest.raises(ValueError, match=r"cv=list\(splitter.split\(X, y\)\)"):
        model(cv=cv).fit(X, y)
    assert len(model(cv=list(cv.split(X, y))).fit(X, y).predict(X)) == len(X)


@pytest.mark.parametrize("reach", [3, 4, 6])
def test_the_chosen_folds_test_at_the_distances_of_the_map(reach):
    rng = np.random.default_rng(0)
    xy = np.repeat(rng.uniform(0, 64, (40, 2)), 6, axis=0) + rng.normal(0, 0.1, (240, 2))
    xy[::2] += 1.5
    places = CELLS[nearest_distances(xy, CELLS) < reach]
    wanted = nearest_distances(xy, places)

    def mismatch(folds):
        return wasserstein_distance(fold_distances(xy, folds), wanted)

    # Random folds test too near, and whole strips too far.
    extremes = min(map(mismatch, [np.arange(240) % 5, (xy[:, 0] // 13).astype(int)]))
    assert mismatch(DistanceMatchedFolds(places).folds(xy, groups=xy)) < 0.6 * extremes


@pytest.mark.parametrize("spread", [0.5, 2, 5])
def test_a_table_of_distances_gives_the_same_folds_as_trees(monkeypatch, spread):
    rng = np.random.default_rng(0)
    sites = rng.normal(rng.uniform(4, 60, (10, 2)).repeat(20, axis=0), spread).round()
    matched = DistanceMatchedFolds(CELLS, lonlat=False)
    from_table = matched.folds(sites, groups=sites)
    monkeypatch.setattr("leaklab.splitters.distances._PAIRS", 0)
    np.testing.assert_array_equal(matched.folds(sites, groups=sites), from_table)


@given(RNGS, st.sampled_from([100, 400]))
def test_an_ordinary_survey_gets_the_same_folds_with_or_without_its_response(rng, rows):
    table = species_map(rng).sample(rows, random_state=rng)
    splitter = DistanceMatchedFolds(CELLS, coords=XY)
    np.testing.assert_array_equal(splitter.folds(table, table["y"]), splitter.folds(table))


def test_forward_folds_refuse_numbers_that_are_dates_in_the_wrong_order():
    dates = [
        int(day) for day in pd.date_range("2005-01-01", periods=40, freq="29D").strftime("%d%m%y")
    ]
    with pytest.raises(ValueError, match="wrong order"):
        list(ForwardFolds().split(dates, groups=dates))


def test_a_horizon_counts_days_and_not_digits():
    weeks = pd.date_range("2020-01-05", periods=80, freq="7D").strftime("%Y%m%d").astype(int)
    folds = ForwardFolds(date="day", horizon="8 weeks").split(pl.DataFrame({"day": list(weeks)}))
    assert [len(test) for _, test in folds] == [8] * 5


def test_fold_distances_take_the_columns_of_a_table():
    sites = pd.DataFrame({"east": [0, 3, 10], "north": 0, "fold": [1, 2, 2]}, index=[7, 5, 9])
    assert fold_distances(sites[["east", "north"]], sites["fold"]).tolist() == [3, 3, 10]
