"""Each case here is judged wrongly if one threshold in `auditing` or `scoring` is taken away."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from leaklab.auditing.checks.copies import check_copies
from leaklab.auditing.checks.inquiry import Inquiry
from leaklab.auditing.checks.proxies import _giveaways
from leaklab.auditing.extrapolation import Extrapolation
from leaklab.auditing.options import Options
from leaklab.auditing.schemes.periods import stretches
from leaklab.auditing.validation import Validation
from leaklab.notes import Note
from leaklab.scoring.comparisons import Comparison, err_alike
from leaklab.scoring.intervals import interval
from leaklab.splitters.timeline import Timeline
from tests.package.surveys import independent, study_of

XY = ("east", "north")


def validation_of(table, **options):
    return Validation.read(Options(table, "y", **{"model": LinearRegression(), **options}))


def test_a_modest_drop_from_a_modest_score_is_large():
    assert Comparison("R²", 0.45, 0.3).is_large


def test_errors_that_are_independent_do_not_cluster():
    table = independent()
    assert not err_alike(table[["y"]].to_numpy(), table[["a"]].to_numpy(), np.arange(150) % 15)


def test_a_handful_of_copies_is_only_a_doubt():
    table = independent(rows=400)
    table.loc[:4, "y"] += 15
    validation = validation_of(pd.concat([table, table[:5]]), model=KNeighborsRegressor(1))
    check_copies(inquiry := Inquiry(validation.options, validation))
    assert not inquiry.leaks and [doubt.kind for doubt in inquiry.doubts] == ["few_copies"]


def giveaways(x, y):
    study = study_of(independent(1, len(y)).assign(x=x, y=y), "y")
    return [each.name for each in _giveaways(study, np.arange(len(y)) % 5, len(y))]


def test_a_label_that_is_the_class_but_for_a_few_slips_is_a_proxy():
    y = np.arange(400) % 2 == 0
    assert giveaways(np.where(y ^ (np.arange(400) < 20), "seen", "unseen"), y)


def test_one_huge_count_does_not_make_a_proxy():
    table = independent().eval("weak = a + b")
    table.loc[0, ["weak", "y"]] = 500
    assert not giveaways(table["weak"], table["y"])


def test_a_proxy_that_is_humped_is_found_in_a_small_table():
    x = np.random.default_rng(0).normal(size=32)
    assert giveaways(x, (x > np.quantile(x, 0.25)) & (x < np.quantile(x, 0.75)))


def test_a_predictor_that_barely_leaves_its_range_is_not_blamed_for_the_map():
    outside = Extrapolation([], inside=np.arange(100) > 30, beyond={"rain": 0.01})
    assert not outside.summary.facts["beyond"]


def located(xy):
    return independent(rows=len(xy)).join(pd.DataFrame(xy, columns=XY))


def test_names_that_are_new_all_over_the_map_are_not_new_conditions():
    xy = np.random.default_rng(0).uniform(0, 9000, (400, 2))
    cells = located(xy).assign(parish=[f"P{row // 2}" for row in range(400)])
    assert not validation_of(cells[:200], coords=XY, predict_at=cells[200:]).extrapolation.is_large


def test_sites_along_a_coast_get_enough_blocks_for_an_interval():
    xy = np.random.default_rng(0).uniform(0, [90_000, 900], (150, 2))
    validation = validation_of(located(xy), coords=XY)
    [blocks] = validation.declared
    assert interval(validation.outcome(blocks), blocks.units).ends


def test_blocks_do_not_shrink_until_they_cut_up_tight_clusters():
    rng, cluster = np.random.default_rng(0), np.arange(150) % 6
    xy = rng.normal(rng.uniform(0, 90_000, (6, 2))[cluster], 1)
    validation = validation_of(located(xy), coords=XY)
    cluster = cluster[validation.study.rows]
    for train, test in validation.declared[0].splits(0):
        assert set(cluster[train]).isdisjoint(cluster[test])


def test_folds_for_a_map_among_the_sites_are_not_judged_against_random_ones():
    xy = np.random.default_rng(0).uniform(0, 9000, (600, 2))
    [matched] = validation_of(located(xy[:150]), coords=XY, predict_at=xy[150:]).declared
    assert matched.neighbours is None


def test_coordinates_too_large_for_degrees_get_no_note_on_degrees():
    xy = np.random.default_rng(0).uniform(0, 9000, (150, 2))
    assert Note("taken_as_flat") not in validation_of(located(xy), coords=XY).declared[0].notes


def test_a_few_large_groups_are_dealt_differently_in_each_repeat():
    site = np.repeat(np.arange(8), [40, 34, 29, 25, 21, 18, 15, 12])
    [scheme] = validation_of(independent(rows=len(site)).assign(site=site), group=("site",)).groups
    deals = {frozenset(tuple(test) for _, test in scheme.splits(repeat)) for repeat in range(5)}
    assert len(deals) > 2


@pytest.mark.parametrize("missed", [[*range(20, 25), *range(60, 65)], range(20, 70)])
def test_two_short_breaks_or_one_long_one_do_not_make_seasons(missed):
    days = np.delete(np.arange(100.0), missed)
    assert len(set(stretches(Timeline(days, True), days))) == 10
