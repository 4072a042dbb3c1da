from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression

from leaklab import audit, r2
from leaklab.auditing.options import Options
from leaklab.auditing.validation import Validation
from leaklab.scoring import intervals
from tests.package.surveys import independent, monitoring, ponds


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([0, 2, 3]), st.integers(5, 14))
def test_the_shortcut_equals_leaving_out_each_unit_and_scoring_again(seed, classes, sites):
    table = ponds(seed, sites, 8).assign(depth=lambda table: table["depth"].round())
    if classes:
        table["mass"] = pd.qcut(table["mass"], classes, labels=list("abc")[:classes])
    model = LogisticRegression() if classes else LinearRegression()
    validation = Validation.read(Options(table, "mass", ("depth",), group=("pond",), model=model))
    [scheme] = validation.groups
    outcome, unit = validation.outcome(scheme), scheme.units[0].number
    slow = [outcome.score_on(unit != left) for left in range(sites)]
    if classes:
        assert intervals._auc_without(outcome, unit) == pytest.approx(slow)
    else:
        assert 1 - np.exp(intervals._error_without(outcome, unit)) == pytest.approx(slow)


def test_an_interval_from_sites_holds_the_truth_where_one_from_rows_does_not():
    held = []
    for seed in range(60):
        table = ponds(seed, sites=2012, visits=8)
        is_new = table["pond"].str.split().str[1].astype(int) >= 12
        known, fresh, names = table[~is_new], table[is_new], ["altitude", "depth"]
        fitted = LinearRegression().fit(known[names], known["mass"])
        truth = r2(fresh["mass"], fitted.predict(fresh[names]))
        options = Options(known, "mass", tuple(names), group=("pond",), model=LinearRegression())
        validation = Validation.read(options)
        [by_site] = validation.groups
        schemes = by_site, replace(by_site, units=validation.random.units)
        ends = [intervals.interval(validation.outcome(by_site), s.units).ends for s in schemes]
        held.append([low <= truth <= high for low, high in ends])
    from_sites, from_rows = np.mean(held, axis=0)
    assert from_sites >= 0.85 > from_rows


def test_each_scheme_counts_its_own_units():
    report = audit(monitoring(), "y", group="plot", time="year", model=LinearRegression())
    assert [score.units for score in report.scores] == [
        "264 rows",
        "12 groups of plot",
        "10 stretches of year",
        "12 groups of plot by 10 stretches of year",
    ]
    assert all(score.interval[0] < score.score < score.interval[1] < 1 for score in report.scores)
    widths = [np.ptp(score.interval) for score in report.scores]
    assert widths[3] > max(widths[1:3]) and min(widths[1:3]) > widths[0]


@pytest.mark.parametrize(
    ("table", "options", "why"),
    [
        (monitoring(plots=9), {"group": "plot"}, "only 9 groups of plot were tested"),
        (monitoring(years=12), {"time": "year"}, "only 6 stretches of year were tested"),
        (
            monitoring().assign(y=lambda t: (t["y"] > 0) & t["plot"].isin(["P1", "P2", "P3"])),
            {"group": "plot"},
            "under 5 of 12 groups of plot have the rarer class",
        ),
        (independent().assign(y=lambda t: t["y"].mask(t.index == 7, 1e4)), {}, "one row decides"),
        (pd.concat([independent()] * 2), {}, "copies distort the score"),
        (independent().assign(y=lambda t: t["a"] > 0, a=lambda t: t["y"] * 9.0), {}, "not vary"),
    ],
)
def test_the_report_says_why_there_is_no_interval(table, options, why):
    report = audit(table, "y", **options)
    assert report.scores[-1].interval is None is report.to_dict()["scores"][-1]["interval"]
    assert any(why in note for note in report.notes)
    assert "none" in str(report)


def test_a_forward_auc_and_its_jackknife_count_the_same_pairs():
    table = monitoring(plots=5, years=40).eval("y = y > 0")
    options = Options(table, "y", ("rain",), time="year", horizon=1, model=LogisticRegression())
    validation = Validation.read(options)
    study, [scheme] = validation.study, validation.declared
    outcome, unit = validation.outcome(scheme), scheme.units[0].number

    def pair_by_pair(rows):
        aucs = []
        for run in outcome.repeats[0]:
            right = [
                (fit.predicted[i, 1] > fit.predicted[j, 1]) == study.y[fit.rows[i]]
                for fit in run
                for i in range(fit.own)
                for j in range(i, len(fit.rows))
                if np.ptp(study.y[fit.rows[[i, j]]]) and rows[fit.rows[[i, j]]].all()
            ]
            aucs += [np.mean(right)] if right else []
        return np.mean(aucs)

    assert outcome.score == pytest.approx(pair_by_pair(unit >= 0))
    slow = [pair_by_pair(unit != left) for left in range(10)]
    assert intervals._auc_without(outcome, unit) == pytest.approx(slow)
