"""Each table here is judged wrongly if one threshold in `study` or `reading` is taken away."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE

from leaklab.reading.table import total_row
from leaklab.study.copies import find_copies
from leaklab.study.identifiers import is_identifier
from leaklab.study.response import check_quantity, scored_classes
from leaklab.study.synthetic import synthetic_rows
from leaklab.study.units import candidates
from tests.package.surveys import independent, study_of


def test_smote_is_found_in_two_columns_where_real_rows_nearly_line_up():
    table = independent(rows=300)[["a", "b"]]
    X, y = SMOTE(random_state=0).fit_resample(table, np.arange(300) < 40)
    study = study_of(X.assign(y=y), "y")
    assert synthetic_rows(study)[study.rows >= 300].mean() > 0.9


def test_rows_that_smote_made_are_found_among_many_more_of_their_kind():
    table = independent(rows=1040).rename(columns={"y": "d"})
    X, y = SMOTE(random_state=0).fit_resample(table, table.index < 40)
    study = study_of(X.assign(y=y), "y")
    assert synthetic_rows(study)[study.rows >= len(table)].all()


def test_two_gaps_filled_from_their_neighbours_are_not_smote():
    table = independent(rows=60)
    table.loc[[5, 15]] = np.nan
    table = table.interpolate().assign(y=np.arange(60) < 30)
    assert not synthetic_rows(study_of(table, "y")).any()


def test_a_track_that_is_interpolated_in_every_class_is_not_smote():
    fixes = independent(rows=200).cumsum()
    is_resting = np.arange(200) < 80
    fixes.loc[np.arange(200) % np.where(is_resting, 2, 4) == 1] = np.nan
    assert not synthetic_rows(study_of(fixes.interpolate().assign(y=is_resting), "y")).any()


def test_an_id_that_many_rows_share_does_not_name_the_rows():
    assert not is_identifier(pd.Series(np.arange(100.0) % 10, name="site_id"))


def visited(sites, visits=10, traits=0, noise=0.0):
    """Sites that differ in the response, and in `traits` that are measured with `noise`."""
    rng, site = np.random.default_rng(0), np.repeat(np.arange(sites), visits)
    table = independent(1, len(site)).assign(site=[f"S{number}" for number in site])
    for trait in range(traits):
        table[f"trait{trait}"] = rng.normal(size=sites)[site] + rng.normal(0, noise, len(site))
    return table.assign(y=table["y"] + rng.normal(0, 3, sites)[site])


def groupings(table):
    """For each grouping that is found, whether it is taken for a sampling unit."""
    return {each.grouping.name: each.is_unit for each in candidates(study_of(table, "y"))}


def test_three_treatments_are_no_sampling_units_whatever_describes_them():
    table = independent().assign(
        feed=["hay", "oats", "silage"] * 50, protein=[8.5, 11.2, 14.6] * 50, fat=[2.5, 6, 3.1] * 50
    )
    assert not groupings(table.eval("y = y + protein"))


def test_a_label_that_the_response_ignores_is_no_grouping():
    tables = (independent(seed).assign(tray=[*"abcdefghij"] * 15) for seed in range(4))
    assert not any(map(groupings, tables))


def test_sites_are_units_if_their_traits_are_measured_anew_at_each_visit():
    assert groupings(visited(20, traits=2, noise=0.5)) == {"site": True}


def test_a_measurement_in_whole_numbers_with_a_smooth_effect_is_no_grouping():
    table = independent(rows=300).assign(age=np.arange(300) % 20)
    assert not groupings(table.eval("y = y + age / 2"))


def test_a_remark_that_is_mostly_the_same_is_no_grouping():
    remark = ["healthy"] * 120 + ["lame", "thin", "wounded", "mangy", "blind"] * 6
    table = independent().assign(remark=remark)
    assert not groupings(table.assign(y=table["y"] - 3 * (table["remark"] != "healthy")))


def copies(table):
    return find_copies(study_of(table, "y"))


def test_two_stray_repeats_are_not_copying():
    table = independent()
    assert not copies(pd.concat([table, table[:2]])).extra.any()


def test_a_small_design_whose_replicates_all_agree_was_not_entered_twice():
    dose, is_warm, _ = np.indices((4, 2, 4)).reshape(3, -1)
    table = pd.DataFrame({"dose": dose, "is_warm": is_warm, "y": dose + is_warm > 2})
    assert not copies(table).extra.any()


@pytest.mark.parametrize(("of_the_plot", "of_the_visit"), [(12, 5), (3, 3)])
def test_second_visits_that_differ_in_many_columns_are_not_copies(of_the_plot, of_the_visit):
    rng = np.random.default_rng(0)
    plots = pd.DataFrame(rng.normal(size=(60, of_the_plot))).round(2).rename(columns={0: "y"})
    weather = pd.DataFrame(rng.integers(5, size=(120, of_the_visit))).add_prefix("weather")
    assert not copies(pd.concat([plots] * 2, ignore_index=True).join(weather)).extra.any()


def test_records_that_three_sources_share_are_copies_if_others_stand_alone():
    table = independent()
    merged = pd.concat([table.assign(by="A"), *(table[:90].assign(by=by) for by in "BC")])
    assert copies(merged).extra.sum() == 180


def test_empty_traps_are_not_copies_even_in_a_table_that_has_some():
    rng = np.random.default_rng(0)
    grams = rng.gamma(2, 9, (1000, 3)).round(2) * (rng.random((1000, 3)) > 0.2)
    traps = pd.DataFrame(grams, columns=[*"aby"])
    again = traps[(traps > 0).all(axis="columns")]
    assert copies(pd.concat([traps, again])).extra.sum() == len(again)


def test_a_few_slips_in_a_second_source_do_not_hide_its_copies():
    rng = np.random.default_rng(0)
    table = independent().join(pd.DataFrame(rng.integers(9, size=(150, 4))).add_prefix("n"))
    again = table[:60].copy()
    again.iloc[:4, -4:] += np.eye(4, dtype=int)
    found = copies(pd.concat([table.assign(by="A"), again.assign(by="B")]))
    assert (found.extra.sum(), found.differing) == (56, ["by"])


def test_rows_that_only_crossed_labels_tell_apart_are_put_in_one_order():
    rng = np.random.default_rng(0)
    labels = pd.DataFrame({"site": rng.integers(20, size=100), "by": rng.integers(12, size=100)})
    table = labels.astype(str).radd("k").assign(y=rng.integers(2, size=100))
    assert study_of(table, "y").X.equals(study_of(table[::-1], "y").X)


def test_a_dozen_rows_are_refused():
    with pytest.raises(ValueError, match="Only 12 of the 12 rows"):
        study_of(independent(rows=12), "y")


def test_the_hours_of_a_logger_that_ran_for_two_days_are_times():
    table = independent(rows=48).assign(at=pd.date_range("2020-06-01", periods=48, freq="h"))
    assert len(set(study_of(table, "y", time="at").times)) == 48


def test_hundreds_of_classes_are_refused():
    with pytest.raises(ValueError, match="has 400 classes"):
        scored_classes(pd.Series([f"tag {number}" for number in range(400)] * 6))


def asks(y, x):
    """Whether the audit stops to ask if `y` holds codes for classes."""
    try:
        check_quantity(pd.Series(y, dtype=float), pd.DataFrame({"x": x}, dtype=float))
    except ValueError:
        return True
    return False


def test_a_few_large_counts_are_not_codes():
    rng = np.random.default_rng(0)
    assert not asks(rng.integers(1000, size=25), rng.normal(size=25))


def test_percentages_that_never_reach_zero_are_not_codes():
    cover = np.arange(5, 101, 5).repeat(10)
    assert not asks(cover, cover)


def test_scores_whose_means_zigzag_by_chance_are_not_codes():
    score = np.arange(1, 8).repeat(20)
    assert not any(asks(score, independent(seed, 140)["a"]) for seed in range(5))


def test_a_slight_bend_in_a_large_table_does_not_make_scores_codes():
    step = np.arange(5).repeat(2000)
    x = np.random.default_rng(0).normal(np.array([0, 1, 2, 3, 2.6])[step])
    assert not asks(step + 1, x)


def test_thinly_spread_counts_that_peak_midway_are_not_codes():
    count = np.arange(20).repeat(6)
    assert not asks(count, np.random.default_rng(0).normal(abs(count - 10)))


def test_one_entry_that_is_a_number_does_not_make_labels_numbers():
    independent().assign(stage=["egg", "larva", "pupa", "adult", "2"] * 30).to_csv("stages.csv")
    assert study_of("stages.csv", "y").X["stage"].nunique() == 5


def test_a_count_among_mostly_zeros_that_equals_the_rest_is_no_total():
    assert not total_row(pd.Series([0.0] * 40 + [1, 2, 1, 1, 5])).any()


def test_a_total_that_was_rounded_is_still_one():
    mass = np.random.default_rng(0).gamma(9, 2, 100)
    assert total_row(pd.Series([*mass, mass.sum().round(1)])).iloc[-1]


def test_a_change_that_equals_the_sum_of_the_other_gains_and_losses_is_no_total():
    assert not total_row(pd.Series([*range(-12, 13), 3, 3], dtype=float)).any()
