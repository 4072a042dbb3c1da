"""What must not change a report, and what must never beat no skill."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab import audit
from tests.package.surveys import background_survey, independent, ponds, study_of

RNGS = st.integers(0, 2**32).map(np.random.default_rng)
NAMES = ["site", "espèce", "elevation", "slope", "year", "nest", "species", "lipid", "month", "池"]


def with_a_factor():
    rng, table = np.random.default_rng(0), independent(rows=120)
    level = rng.integers(12, size=120)
    y = table["y"] + rng.normal(0, 2, 12)[level]
    return table.assign(y=y, kind=[f"k{n}" for n in level], step=100 + 5 * np.arange(120))


def broods():
    rng, brood = np.random.default_rng(0), np.arange(120) // 4
    table = pd.DataFrame({"brood": brood, "depth": rng.normal(400, 30, 30).round()[brood]})
    return table.assign(y=rng.poisson(np.exp(rng.normal(0.5, 1.3, 30))[brood]), a=brood % 3)


CASES = {
    "group and time": (ponds().rename(columns={"mass": "y"}), {"group": "pond", "time": "date"}),
    "hidden group": (ponds().assign(y=lambda t: np.where(t.pop("mass") > 22, "big", "small")), {}),
    "copies": (pd.concat([independent(rows=80).reset_index(names="entry")] * 2), {}),
    "all labels": (
        pd.DataFrame(np.random.default_rng(0).choice(list("pqr"), (90, 4)), columns=[*"abcy"]),
        {},
    ),
    "factor": (with_a_factor(), {}),
    "counts in broods": (broods(), {"group": "brood"}),
    "background": (background_survey(1, 200)[0], {"coords": ["east", "north"]}),
}


def disguised(rng, table):
    """The same data in another order, with other labels and units."""
    table = table.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
    for name, column in table.items():
        if column.dtype.kind == "f":
            table[name] = column * 10 ** rng.uniform(-6, 6) + (name == "depth") * 32
        elif column.dtype.kind == "O" and name != "date":
            codes = column.factorize()[0]
            table[name] = [f"label {n}" for n in rng.permutation(codes.max() + 1)[codes]]
    return table


def verdict(report):
    return [(found.kind, found.columns) for found in report.findings], sorted(report.predictors)


@pytest.fixture(scope="module", params=CASES)
def case(request):
    table, options = CASES[request.param]
    return table, options, audit(table, "y", **options)


@settings(max_examples=2)
@given(RNGS)
def test_order_spelling_and_units_change_nothing(case, rng):
    table, options, plain = case
    other = audit(disguised(rng, table), "y", **options)
    assert verdict(other) == verdict(plain)
    assert [s.score for s in other.scores] == pytest.approx(
        [s.score for s in plain.scores], abs=0.005
    )


def scores(report):
    return [score.score for score in report.scores]


@settings(max_examples=2)
@given(RNGS)
def test_renaming_every_column_changes_nothing(case, rng):
    table, options, plain = case
    new = dict(zip(table.columns, rng.permutation(NAMES).tolist(), strict=False))
    renamed = {key: np.vectorize(new.get)(names).tolist() for key, names in options.items()}
    other = audit(table.rename(columns=new), new["y"], **renamed)
    assert other.predictors == [new[name] for name in plain.predictors]
    assert scores(other) == pytest.approx(scores(plain), abs=0.005)
    assert verdict(other)[0] == [(kind, [new[c] for c in cs]) for kind, cs in verdict(plain)[0]]
    assert len(other.doubts) == len(plain.doubts)


def derived(rng, column):
    """Forms that keep all that the column holds, and forms that do not."""
    if column.dtype.kind not in "if":
        return [column.astype(str) + "?"], [column.astype(str).str[-1]]
    same = [np.log(column - column.min() + 1), -rng.uniform(1, 9) * column]
    return same, [(column - column.median()) ** 2, pd.qcut(column.rank(), 10, duplicates="drop")]


@settings(max_examples=2)
@given(RNGS)
def test_a_derived_column_changes_nothing_but_a_proxy_finding(case, rng):
    table, options, plain = case
    for name in [rng.choice(plain.predictors), "y"]:
        same, coarser = derived(rng, table[name])
        other = audit(table.assign(made=same[rng.integers(len(same))]), "y", **options)
        assert [each for each in verdict(other)[0] if each[0] != "proxy"] == verdict(plain)[0]
        later = [[f.score for f in r.findings if "group" in f.kind] for r in (other, plain)]
        assert later[0] == pytest.approx(later[1])
        assert ("proxy" in dict(verdict(other)[0])) == (name == "y")
        if name != "y":
            assert scores(other) == pytest.approx(scores(plain))
            other = audit(table.assign(made=coarser[rng.integers(len(coarser))]), "y", **options)
            assert verdict(other)[0] == verdict(plain)[0]


@pytest.mark.parametrize("row", [3, -1])
def test_one_blank_response_changes_no_more_than_a_new_seed(case, row):
    table, options, plain = case
    blank = np.arange(len(table)) == row % len(table)
    other = audit(table.assign(y=table["y"].mask(blank)), "y", **options)
    assert verdict(other) == verdict(plain)
    for old, new in zip(plain.scores, other.scores, strict=True):
        assert abs(new.score - old.score) <= max(old.high - old.low, new.high - new.low)


@given(RNGS, st.sampled_from(list(CASES)))
def test_the_rows_are_put_in_the_same_order_however_they_come(rng, name):
    table, options = CASES[name]
    plain, other = (study_of(each, "y", **options) for each in (table, disguised(rng, table)))
    for column in plain.X:
        assert list(plain.X[column].factorize()[0]) == list(other.X[column].factorize()[0])


@pytest.mark.parametrize("is_class", [True, False])
@pytest.mark.parametrize("levels", [60, 200])
def test_sorted_noise_does_not_beat_no_skill(is_class, levels):
    excess = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        y = np.sort(rng.normal(size=300))
        # Labels, their spelling and the row number all follow the response's order.
        label = pd.factorize(rng.integers(levels, size=300))[0]
        table = pd.DataFrame(
            {"by": [f"o{n:03}" for n in label], "n": range(7, 307), "a": rng.random(300)}
        )
        [score] = audit(table.assign(y=y > 0.5 if is_class else y), "y").scores
        excess.append(score.score - score.baseline)
    # One table's AUC has an SD of 0.045.
    assert np.mean(excess) < 0.06


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("obs", np.arange(1, 151)),
        ("reused", np.r_[np.arange(143), np.arange(7)]),
        ("zeile", np.sort(np.random.default_rng(0).choice(400, 150, replace=False))),
        *((name, np.arange(150) ** 3) for name in ("event-id", "gbifID", "Record No.", "...1")),
    ],
)
@given(rng=RNGS)
@settings(max_examples=3)
def test_an_identifier_is_no_predictor_whatever_is_missing_or_repeated(name, values, rng):
    table = independent().assign(**{name: values})
    table.loc[rng.choice(150, rng.integers(30)), "y"] = np.nan
    table = pd.concat([table, table[: rng.integers(150)]]).sample(frac=1, random_state=rng)
    assert list(study_of(table, "y").X) == ["a", "b", "c"]
    assert name in study_of(table, "y", include=name).X


@given(RNGS, st.integers(20, 400), st.sampled_from([3, 30, 300, 3000, 30_000]))
def test_a_measurement_in_whole_numbers_is_a_predictor(rng, rows, spread):
    table = independent(rows=rows).assign(lipid=rng.normal(5 * spread, spread, rows).round())
    assert "lipid" in study_of(table, "y").X


def test_a_transect_and_a_count_are_predictors_in_any_units():
    rng = np.random.default_rng(0)
    measured = {
        "elevation_m": 500 + 10 * np.arange(150),
        "tally": np.arange(150) * 13 + 70_000,
        **{name: rng.choice(10**5, 150, replace=False) for name in ("seed_number", "ndvi_index")},
    }
    for unit in (1, 0.001):
        table = independent().assign(**measured) * unit
        assert set(measured) < set(study_of(table, "y").X)
