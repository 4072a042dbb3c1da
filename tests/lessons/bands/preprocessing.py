import numpy as np
from pytest import approx
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from leaklab import fit, rmse, training_mean, training_rows
from leaklab.splitters.fold_numbers import fold_numbers
from tests.lessons.printed import near, rising
from tools.pages import find_page

LEAK = ('fill(sites, train, using=["a"])', 'fill(sites, train, using=["a", "y"])')


def nitrogen_slope(using):
    """The slope for c, truly 0.8, in a very large survey whose gaps are drawn from `using`."""
    lesson, rng = find_page("preprocessing").definitions(), np.random.default_rng(0)
    sites = lesson.draw_sites(rng, 50_000)
    [X] = lesson.draw_gaps(rng, sites, using, 1)
    return fit(X, sites["y"]).slopes[2]


def check(printed):
    assert printed.number("makes to a prediction") < 1e-12
    assert near(printed.number("leak-free minus leaky RMSE"), 0.0001, 0.0003)

    optimism = printed.table("preprocessing", "optimism")
    assert max(abs(optimism("scale")), abs(optimism("mean_fill"))) < 0.01
    assert optimism("response_fill") > 0.1

    dial = printed.table("preprocessing_missing", "rmse")
    assert rising([dial(missing, "fresh") for missing in (0, 0.1, 0.2, 0.5, 0.7)])
    assert rising([-dial(missing) for missing in (0, 0.1, 0.2, 0.5, 0.7)])
    assert dial(0) == dial(0, "leak_free") and near(dial(0), dial(0, "fresh"), 0.015)

    drawn, shares = printed.table("preprocessing_drawn", "rmse"), (0, 0.35, 0.7)
    assert all(near(drawn(missing), drawn(0), 0.04) for missing in shares)
    assert rising([drawn(missing, "fresh") for missing in shares])
    assert rising([-drawn(missing, "five_tables") for missing in shares])
    assert drawn(0.35, "five_tables") < drawn(0.35)
    hidden = printed.table("preprocessing_drawn", "optimism")
    assert 0.05 < hidden(0.35) < hidden(0.7)
    assert near(nitrogen_slope(["a", "b", "y"]), 0.8, 0.03)
    assert near(nitrogen_slope(["a", "b"]), 0.8 * (1 - 0.35), 0.03)

    pca = printed.table("preprocessing_pca", "optimism")
    for one_change in ("weak_five", "strong_one"):
        assert pca("strong") < 0 < pca(one_change) < pca("weak")

    r2 = printed.table("preprocessing_pines", "r2")
    assert near(r2("recorded"), r2("recorded", "leak_free"), 0.025)
    assert r2("blanked") > r2("blanked", "leak_free") + 0.2
    assert 1 - r2("recorded_1996") < 0.8 * (1 - r2("recorded_1996", "leak_free"))
    for one_change in ("blanked_1990", "recorded_1996"):
        cases = ("recorded", one_change, "blanked")
        assert rising([r2(case) - r2(case, "leak_free") for case in cases])

    encoded, sizes = printed.table("preprocessing_encoding", "r2"), (18, 6, 3)
    assert rising([0, *(encoded(size) for size in sizes)]) and encoded(3) > 0.25
    for size in sizes:
        # A mean of n noisy values adds 1 / n to the squared error.
        assert near(encoded(size, "fresh"), -1 / size, 0.04)
        assert encoded(size, "leak_free") < 0
    assert encoded(3, "leak_free") < encoded(3, "fresh") - 0.1
    assert near(encoded(18, "leak_free"), encoded(18, "fresh"), 0.03)
    fresh = printed.table("preprocessing_cross_fitting", "r2")
    assert fresh("No effect", "plain") < -0.25 and near(fresh("No effect", "cross_fitted"), 0, 0.03)
    check_the_encoder()
    useful = "Half the variance"
    assert 0 < fresh(useful, "cross_fitted") - fresh(useful, "plain") < 0.1

    half = printed.table("preprocessing_half", "rmse")
    assert half("Training rows") < 0.9 * half("Training rows", "leak_free")
    large = printed.table("preprocessing_large", "optimism")
    assert near(large("response_fill"), optimism("response_fill"), 0.02)


PROMISES = {
    "No gaps": lambda shown, _: (
        shown.numbers[0] == 0
        and shown.mean["Leaky"] == shown.mean["Leak-free"]
        and near(shown.mean["Leaky"], shown.mean["Fresh data"], 0.015)
    ),
    "Mostly gaps": lambda shown, others: (
        shown.mean["Fresh data"] > others["No gaps"].mean["Fresh data"] + 0.1
        and shown.mean["Leaky"] < others["No gaps"].mean["Leaky"] - 0.1
    ),
    # The sentence's third number is the filled values' correlation, and its fifth their RMSE.
    "The repair": lambda shown, others: (
        shown.numbers[2] < others["Mostly gaps"].numbers[2]
        and shown.numbers[4] > others["Mostly gaps"].numbers[4]
        and near(shown.mean["Leak-free"], shown.mean["Fresh data"], 0.025)
    ),
}


def check_picture(view, ran, lesson):
    """The picture's survey is the loop's first."""
    filling, predicting = lesson.picture(0.35, view).panels
    lost, last = ran["lost"], ran["test"]
    assert predicting.marks[1].y == approx(ran["predicted"][lost])
    assert filling.marks[1].y[last[lost]] == approx(ran["filled"][lost & last])


def check_loop(loop, lesson):
    training = ("rows = ~lost", "rows = train & ~lost")
    no_response, mean = (("[ones, a, y]", clues) for clues in ("[ones, a]", "[ones]"))
    first = [("range(40)", "range(1)"), ("default_rng(1)", f"default_rng({lesson.SEED})")]
    check_picture("leaky", loop(*first), lesson)
    check_picture("leak_free", loop(*first, training, no_response), lesson)

    score = {}
    for step, scheme, swaps in [
        ("response_fill", "leaky", []),
        ("response_fill", "leak_free", [training, no_response]),
        ("mean_fill", "leaky", [mean]),
        ("mean_fill", "leak_free", [training, mean]),
    ]:
        ran = loop(*swaps)
        sites, folds = {name: ran[name] for name in "abcy"}, ran["folds"]
        steps = {
            "leaky": lesson.leaky_steps(sites),
            "leak_free": lesson.leak_free_steps(sites, training_rows(folds)),
        }
        predicted = lesson.predictions(steps[scheme], sites, folds)[step]
        assert ran["scores"][-1] == approx(rmse(sites["y"], predicted))
        score[step, scheme] = np.mean(ran["scores"])

    # The error on fresh data is 1.13, and a mean of 40 surveys has an error of 0.013.
    assert score["response_fill", "leaky"] < 1.13 - 0.1
    assert near(score["response_fill", "leak_free"], 1.13, 4 * 0.013)
    assert near(np.mean(loop(training)["scores"]), score["response_fill", "leaky"], 0.02)
    assert near(score["mean_fill", "leaky"], score["mean_fill", "leak_free"], 0.005)


def check_the_encoder():
    """As the lesson says, scikit-learn cross-fits the training rows, and shrinks the means."""
    soil, y, _ = find_page("preprocessing").definitions().draw_soils(np.random.default_rng(0), 3)
    parts = KFold(5, shuffle=True, random_state=0)
    plain = TargetEncoder(smooth=0, cv=parts)
    crossed = plain.fit_transform(soil[:, None], y)[:, 0]
    ours = training_mean(y, soil, fold_numbers(parts.split(y), len(y)))
    assert crossed[np.isfinite(ours)] == approx(ours[np.isfinite(ours)])
    shrunk = TargetEncoder().fit(soil[:, None], y)
    assert np.std(shrunk.encodings_[0]) < np.std(plain.encodings_[0])
    assert shrunk.transform([[-1]]) == approx(y.mean())


def means_in_the_loop(rows):
    means = f"x = np.array([mass[{rows} & (host == h)].mean() for h in range(30)])[host]"
    return ("        line = ", f"        {means}\n        line = ")


ALL_TESTED = ("test = usual & (folds == fold)", "test = folds == fold")
OTHER_SEED = ("default_rng(1)", "default_rng(2)")
ATTEMPTS = {
    1: {
        "right": [
            [means_in_the_loop("train"), OTHER_SEED],
            [means_in_the_loop("train"), ("np.polyval(line, x[test])", "x[test]")],
        ],
        "wrong": [
            [means_in_the_loop("(train | test)")],
            [("np.polyval(line, x[test])", "mass[train].mean()")],
            # Leaving out each pupa's own mass still lets its fold-mates in.
            [("np.array(means)[host]", "(6 * np.array(means)[host] - mass) / 5")],
        ],
    },
    2: {
        "right": [[ALL_TESTED, OTHER_SEED], [ALL_TESTED, ("< 13", "< 15")]],
        "wrong": [[("< 13", "< 99")], [("test = usual", "test = ~usual")]],
    },
}
RECIPES = {
    "recipe": {"accuracy": (0.75, 0.85), "Brier score": (0.13, 0.17)},
    "recipe-encoding": {"R-squared": (0.3, 0.4)},
}
