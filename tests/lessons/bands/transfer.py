from math import sqrt

import numpy as np
from pytest import approx

from leaklab import cv_predict
from tests.lessons.printed import near


def rise(shown):
    """The error in the new place over the validated one, which is right about the uplands."""
    assert near(shown.mean["Fresh data"] / shown.mean["Leak-free"], 1, 0.03)
    return shown.mean["Shifted"] / shown.mean["Leak-free"]


PROMISES = {
    "Go downhill": lambda shown, _: rise(shown) > 2 and shown.numbers[1] > 1.5 * shown.numbers[0],
    "The right shape": lambda shown, _: rise(shown) < 1.1,
    "Heat stress": lambda shown, others: (
        rise(shown) > 1.4
        and near(shown.mean["Leak-free"], others["The right shape"].mean["Leak-free"], 0.04)
    ),
    "A colder place": lambda shown, _: near(rise(shown), 1, 0.05),
}


def check_picture(lesson):
    """Each circled plot is joined to the prediction that its score comes from."""
    rng = np.random.default_rng(lesson.SEED)
    (x, y), _, (x_far, _), folds = lesson.draw_study(rng, lesson.curve, 250, 1.8)
    for view, places, predicted in [
        ("leak_free", x, cv_predict(x, y, folds)),
        ("shifted", x_far, np.polyval(np.polyfit(x, y, 1), x_far)),
    ]:
        for focus in lesson.picture((1.8, "A curve", "Linear"), view).panels[0].foci:
            assert focus.marks[1].y_end == approx(predicted[places == focus.x][0])


def check_ticks(printed):
    low, high = (printed.number(f"RMSE at the {end} end") for end in ("low", "high"))
    assert high < printed.number("RMSE by site") < low
    seen_low, seen_high = printed.numbers("in the ordinary folds")
    assert seen_low - seen_high > (low - high) / 2
    assert near(seen_low, low, 0.15) and near(seen_high, high, 0.15)


def check_applicability(printed):
    error = printed.table("shift_applicability", "rmse")
    validated, inside, outside = (
        error("neighbours", s) for s in ("leak_free", "inside", "outside")
    )
    assert 1.03 * validated < inside < outside / 2

    assert printed.number("RMSE outside") > 3 * printed.number("RMSE inside")
    gentoos_inside, gentoos_outside = printed.numbers("gentoos")
    assert gentoos_inside == 0 and gentoos_outside > 0.9 * printed.numbers("birds")[1]


def check_climate(lesson):
    """Many plots outside are within both ranges, and those inside lie towards the cloud's edge."""
    X, _, _, X_low, _, inside = lesson.two_regions(np.random.default_rng(lesson.SEED))
    in_range = (np.clip(X_low, X.min(axis=0), X.max(axis=0)) == X_low).all(axis=1)
    assert (in_range & ~inside).sum() > 25
    assert X_low[~inside].sum(axis=1).mean() > X_low[inside].sum(axis=1).mean() > X.sum(1).std() / 2


def check(printed):
    check_applicability(printed)
    check_ticks(printed)
    curve, hidden = printed.table("shift", "rmse"), printed.table("shift_hidden", "rmse")
    for model in ("linear", "quadratic"):
        assert near(curve(model, "leak_free"), curve(model, "fresh"), 0.01)
        assert near(hidden(model, "leak_free"), 1, 0.02)
        assert hidden(model, "shifted") > 1.5
    assert curve("linear", "shifted") > 2 * curve("linear", "leak_free")
    assert curve("quadratic", "leak_free") < curve("linear", "leak_free")
    assert curve("quadratic", "shifted") < 1.1
    # One data set: t is about 11 with SD 1.6.
    assert near(printed.number("squared term"), 11, 4 * 1.6)

    methods = printed.table("shift_methods", "rmse")
    assert near(methods("same", "shifted"), methods("same", "leak_free"), 0.01)
    # With the true curve, the loggers add an error of 0.725 + 0.5x, and the crew one of 1.
    assert near(methods("logger", "shifted"), sqrt(1 + 0.725**2 + 0.5**2), 0.02)
    assert near(methods("crew", "shifted"), sqrt(2), 0.02)

    valley = printed.table("shift_valley", "rmse")
    assert valley("linear", "shifted") < valley("linear", "leak_free")
    warm = printed.table("shift_warm_end", "rmse")
    assert warm("Heat stress", "warm_end") < 1.1 < 2 < warm("A curve", "warm_end")


def check_loop(loop, lesson):
    check_picture(lesson)
    check_climate(lesson)
    warm_end = ("test = folds == fold", "test = x > np.quantile(x, 0.8)")
    quadratic = ("degree = 1", "degree = 2")
    stress = ("0.5 * x**2", "-6 * np.maximum(x - 3, 0)")
    for truth, swaps in [
        (lesson.curve, []),
        (lesson.curve, [quadratic]),
        (lesson.heat_stress, [stress]),
    ]:
        ran = loop(("range(40)", "range(1)"), *swaps)
        sampled = lesson.draw_plots(np.random.default_rng(1), truth, 250)
        far = ran["x_low"], ran["y_low"]
        scores = lesson.three_scores(sampled, far, far, ran["folds"], ran["degree"])
        assert ran["validated"][0] == approx(scores["leak_free"])
        assert ran["lowland"][0] == approx(scores["shifted"])

    def errors(*swaps):
        ran = loop(*swaps)
        return np.mean(ran["validated"]), np.mean(ran["lowland"])

    validated, lowland = errors()
    assert lowland > 2 * validated
    assert errors(warm_end)[0] > 1.5 * validated
    assert max(errors(warm_end, quadratic)) < 1.3
    validated, lowland = errors(warm_end, stress)
    assert validated < 1.15 and lowland > 1.5


def score(formula):
    return ("np.sqrt(np.mean(squared))", formula)


def outside(formula):
    return [("lowland[:, 0] > upland[:, 0].max()", formula)]


WEIGHTED = "np.average(squared, weights=np.where(roadside, 0.2 / 320, 0.8 / 80))"
BEYOND = "(np.clip(lowland, upland.min(0), upland.max(0)) != lowland)"
ATTEMPTS = {
    1: {
        "right": [[score(f"{WEIGHTED} ** 0.5"), ("default_rng(1)", "default_rng(2)")]],
        "wrong": [
            [score(WEIGHTED)],
            [score("squared[~roadside].mean() ** 0.5")],
            [score("np.average(squared, weights=np.where(roadside, 0.2, 0.8)) ** 0.5")],
            [score("0.2 * squared[:320].mean() ** 0.5 + 0.8 * squared[320:].mean() ** 0.5")],
        ],
    },
    2: {
        "right": [outside(f"list({BEYOND}.sum(axis=1) > 0)")],
        "wrong": [
            outside(BEYOND),
            outside(f"{BEYOND}.all(axis=1)"),
            outside("(lowland > upland.max(0)).any(axis=1)"),
            outside("(lowland > upland.mean(0)).any(axis=1) | (lowland[:, 1] < 1500)"),
        ],
    },
}
RECIPES = {
    "recipe": {
        "RMSE by site": (0.86, 0.93),
        # These two splits are not random.
        "RMSE at the low end": (1.24, 1.24),
        "RMSE at the high end": (0.65, 0.65),
    },
    # Nothing is random, so leaklab and the lines of R must agree to the digit.
    "recipe-applicability": {
        "Validated RMSE": (334, 334),
        "Threshold": (0.228, 0.228),
        "Share outside": (0.754, 0.754),
    },
}
