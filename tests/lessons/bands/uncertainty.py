import re

import numpy as np
from pytest import approx
from scipy import stats

from tests.lessons.printed import near, rising

RECIPES = {
    "recipe": {
        "Units": (63, 63),
        "Linear RMSE": (0.82, 1.0),
        "lower": (0.66, 0.86),
        "upper": (0.98, 1.2),
        "Forest RMSE": (0.95, 1.35),
        "Difference in MSE": (0.1, 0.9),
    }
}


def _held(shown):
    return shown.numbers[-1]


PROMISES = {
    "Count the ponds": lambda shown, _: (
        shown.mean["Ponds"] > 5 * shown.mean["Ten splits"] and _held(shown) >= 14
    ),
    "Count the visits": lambda shown, _: (
        shown.mean["Visits"] < shown.mean["Ponds"] / 2 and _held(shown) < 19
    ),
    "Ponds alike": lambda shown, _: near(shown.mean["Visits"] / shown.mean["Ponds"], 1, 0.1),
    "Ten ponds": lambda shown, others: (
        shown.mean["Ponds"] > 1.6 * others["Count the ponds"].mean["Ponds"]
    ),
}


def check_coverage(printed):
    held = printed.table("uncertainty", "share")
    assert near(printed.number("coverage") / 100, held(30, "by_row"), 0.14)
    for ponds in (10, 30, 100):
        assert held(ponds) < 0.35 and 0.55 < held(ponds, "by_row") < 0.77
        assert 0.8 < held(ponds, "leak_free") < 0.965
    assert held(100) < held(10) and held(100) < held(30)
    assert held(10, "leak_free") < held(30, "leak_free") < 0.95
    assert held(10, "leak_free") < held(100, "leak_free")
    assert held("single", "by_row") == held("single", "leak_free") > 2 * held("single")

    harder = printed.table("uncertainty_harder", "share")
    separate, extreme, by_pond, by_valley = (
        harder(name, "coverage")
        for name in ("separate", "extreme", "valleys_by_pond", "valleys_by_valley")
    )
    assert separate < 0.955 and near(separate, held(30, "leak_free"), 0.04)
    assert rising([by_pond, extreme, held(30, "leak_free")]) and by_valley > by_pond + 0.1
    per_pond = harder("per_pond", "coverage")
    assert by_pond < per_pond < min(held(30, "leak_free"), harder("per_pond_separate", "coverage"))

    folds = printed.table("uncertainty_folds", "share")
    assert folds("repeated", "coverage") < 0.6 < folds("once", "coverage") < 0.92
    assert near(folds("once_t", "coverage"), held(30, "leak_free"), 0.05)


def check_choices(printed):
    named = printed.table("uncertainty_paired", "share")
    assert named("equal") > 0.6 and named("better", "apart") < 0.02
    assert named("equal", "leak_free") < 0.1 < 0.4 < named("better", "leak_free") < 0.7
    assert named("useless", "coverage") < min(named(c, "coverage") for c in ("equal", "better"))

    hidden = printed.table("uncertainty_shopping", "optimism")
    assert abs(hidden("folds_once")) < 0.05 and abs(hidden("test_once")) < 0.05
    assert hidden("folds_once") < hidden("folds_seeds") < 0.04 < 0.2 < hidden("test_seeds")
    rmse = printed.table("uncertainty_shopping", "rmse")
    assert rmse("test_models") < rmse("test_once")
    assert rmse("test_models", "fresh") > rmse("test_once", "fresh")


def check_ticks(printed):
    (low, forest_low, least_gap), (high, *_) = printed.numbers("lower"), printed.numbers("upper")
    splits, _ = printed.cells["uncertainty_grouse", "Linear", "five_folds", "rmse"]
    _, lowest, highest = map(float, re.findall(r"[\d.]+", splits))
    assert high - low > 2 * (highest - lowest)
    assert forest_low < high and 0 < least_gap < printed.number("Difference in MSE") / 4


def check(printed):
    check_coverage(printed)
    check_choices(printed)
    check_ticks(printed)
    assert abs(printed.number("score and true error")) < 0.2
    assert printed.number("SD of the score") > 3 * printed.number("SD of the true error")


def check_true_error(lesson):
    """The formula gives the RMSE at very many new ponds."""
    rng = np.random.default_rng(0)
    model = lesson.fit(*lesson.draw_survey(rng, rng.normal(size=3), visits=3)[:2])
    X, y, _ = lesson.draw_survey(rng, rng.normal(size=200_000), visits=1)
    assert lesson.true_error(model) == approx(lesson.rmse(y, model.predict(X)), rel=0.01)


def check_loop(loop, lesson):
    check_true_error(lesson)
    repair = ("unit = np.arange(rows)", "unit = pond")
    for swaps, units in [([], 240), ([repair], 30)]:
        exact = ("exp(2 *", f"exp({stats.t.ppf(0.975, units - 1)} *")
        ran = loop(("range(200)", "range(1)"), exact, *swaps)
        [squared] = lesson.squared_misses(ran["x"], ran["y"], ran["pond"][None] % 5)
        assert lesson.interval(squared, ran["unit"]) == approx([ran["low"], ran["high"]])
        assert lesson.true_error(lesson.fit(ran["x"], ran["y"]), 1) == approx(ran["truth"])

    def coverage_and_width(*swaps):
        widths = ("low <= truth <= high", "[low <= truth <= high, high - low]")
        return np.mean(loop(widths, *swaps)["held"], axis=0)

    (flawed, narrow), (repaired, wide) = coverage_and_width(), coverage_and_width(repair)
    assert flawed < 0.8 and near(repaired, 0.9, 0.07) and wide > 1.5 * narrow
    assert near(coverage_and_width(repair, ("30, 8", "30, 32"))[1] / wide, 1, 0.15)
    assert near(coverage_and_width(repair, ("30, 8", "120, 8"))[1] / wide, 0.5, 0.07)


def _tortoises(formula):
    return [("np.std(scores, ddof=1) / np.sqrt(len(scores))", formula)]


def _tits(formula):
    return [("np.sqrt(simple.var(ddof=1) / 40 + full.var(ddof=1) / 40)", formula)]


_BY_ANIMAL = "miss.reshape(25, 6).mean(axis=1)"
ATTEMPTS = {
    1: {
        "right": [
            [*_tortoises(f"{_BY_ANIMAL}.std() / 5"), ("default_rng(1)", "default_rng(2)")],
            _tortoises(f"rng.choice({_BY_ANIMAL}, (500, 25)).mean(axis=1).std()"),
        ],
        "wrong": [
            _tortoises("np.std(scores)"),
            _tortoises("miss.std() / 150**0.5"),
            _tortoises(f"{_BY_ANIMAL}.std()"),
            _tortoises(f"{_BY_ANIMAL}.std() / 50**0.5"),
        ],
    },
    2: {
        "right": [[*_tits("np.std(full - simple) / 40**0.5"), ("rng(1)", "rng(2)")]],
        "wrong": [
            _tits("np.std(simple - full)"),
            _tits("np.std(simple - full) / 400**0.5"),
            _tits("(simple.std() - full.std()) / 40**0.5"),
        ],
    },
}
