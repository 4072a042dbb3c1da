from unittest.mock import patch

import numpy as np

from leaklab import replicate
from tests.lessons.printed import near, rising
from tools.pages import find_page

LEAK = ("inner_errors[:, :size].argmin(axis=1)", "errors[:size].argmin()")
SIZES = (1, 3, 10, 30, 100)
RECIPES = {"recipe": {"nested MSE": (0.65, 1.2), "depth to keep": (2, 4)}}

_ALL_CALLS = "(confidence > c) == bat"
_OWN_FIT = "np.polyval(np.polyfit(x, y, degree), x)"


def _judged_on(rows):
    return (_ALL_CALLS, f"(confidence[{rows}] > c) == bat[{rows}]")


def _predicted_from(rows):
    fitted = f"np.polyfit(x[{rows}], y[{rows}], degree)"
    return (_OWN_FIT, f"np.array([np.polyval({fitted}, x[t]) for t in range(40)])")


ATTEMPTS = {
    1: {
        "right": [
            [_judged_on("~test"), ("0, 1, 21", "0, 1, 11")],
            [
                _judged_on("fold != i"),
                ("np.arange(40)", "np.random.default_rng(2).permutation(40)"),
            ],
        ],
        "wrong": [
            [_judged_on("test")],
            [_judged_on("fold >= 0")],
            [("cutoffs[np.argmax(right)]", "0.5")],
        ],
    },
    2: {
        "right": [
            [_predicted_from("np.arange(40) != t")],
            [_predicted_from("np.arange(40) // 10 != t // 10")],
        ],
        "wrong": [
            [_predicted_from(":")],
            [("degrees[np.argmin(errors)]", "2")],
            [
                _predicted_from("np.arange(40) != t"),
                ("degrees[np.argmin(errors)]", "np.argmin(errors)"),
            ],
        ],
    },
}


def _leaky_falls_faster(shown, others):
    before = others["The repair"].mean
    leaky, fresh = (before[name] - shown.mean[name] for name in ("Leaky", "Fresh data"))
    return leaky > 2 * abs(fresh)


PROMISES = {
    "The repair": lambda shown, _: (
        shown.mean["Leaky"] < shown.mean["Fresh data"] < shown.mean["Leak-free"]
        and "Only test" in shown.counts[1]
    ),
    "No choice": lambda shown, _: shown.mean["Leaky"] == shown.mean["Leak-free"],
    "Just three": lambda shown, _: shown.mean["Leak-free"] > shown.mean["Leaky"] + 0.1,
    "Search harder": _leaky_falls_faster,
}


def check(printed):
    # Single data sets: the reference mean ± 4 SD.
    assert all(near(score, 1.638, 4 * 0.348) for score in printed.numbers("leaky MSE"))
    assert all(near(score, 2.264, 4 * 0.617) for score in printed.numbers("leak-free MSE"))

    mse, optimism = printed.table("tuning", "mse"), printed.table("tuning", "optimism")
    assert mse(1) == mse(1, "leak_free")
    assert rising([-mse(size, "fresh") for size in SIZES])
    assert rising([optimism(size) for size in SIZES])
    assert mse(100) < mse(100, "fresh") < mse(100, "leak_free")
    assert mse(1) - mse(100) > 2 * (mse(1, "fresh") - mse(100, "fresh"))

    ridge = printed.table("ridge", "optimism")
    assert near(ridge(4), ridge(100), 0.01)
    assert 0 < ridge(100) < optimism(100) / 3

    grouse = printed.table("tuning_grouse", "mse")
    assert grouse("Random") + 0.1 < grouse("By brood") < grouse("By brood", "leak_free")
    assert grouse("By brood", "leak_free") + 0.1 < grouse("Random", "leak_free")
    assert printed.number("calls classed correctly") > 56
    assert near(printed.number("new calls classed correctly"), 50, 5)
    aic = printed.table("tuning_aic", "mse")
    assert 0.7 < (aic(100, "leak_free") - aic(100)) / (mse(100, "leak_free") - mse(100)) < 1
    assert abs(printed.table("tuning_large", "optimism")(100)) < 0.02


def check_loop(loop, lesson):
    repair = ("judges = train | test", "judges = train")
    leaky, nested = loop(), loop(repair)
    fold = leaky["fold"]
    # The loop's inner folds are the other four outer ones.
    inner = [np.where(fold == i, -1, fold - (fold > i)) for i in range(5)]
    X, y, models = nested["X"], nested["y"], np.array(nested["models"])
    assert np.allclose(nested["errors"], lesson.cv_errors(X, y, models, inner[-1]))
    with (
        patch.object(lesson, "random_folds", return_value=fold),
        patch.object(lesson, "inner_folds", return_value=inner),
    ):
        batched, _ = lesson.search(None, X, y, models, [10])
    assert near(leaky["scores"][-1], batched[10]["leaky"], 1e-9)
    assert near(nested["scores"][-1], batched[10]["leak_free"], 1e-9)
    for seed in range(1, 5):
        other = ("default_rng(1)", f"default_rng({seed})")
        assert np.mean(loop(other, repair)["scores"]) > np.mean(loop(other)["scores"]) + 0.1
    one = ("range(10)", "range(1)")
    assert loop(one)["scores"] == loop(one, repair)["scores"]
    check_the_picture(lesson)
    check_the_chosen_degrees()


def check_the_picture(lesson):
    scores = lesson.experiment(np.random.default_rng(lesson.SEED), sizes=[100])[100]
    for view in ("leaky", "leak_free"):
        picture = lesson.picture(lesson.one_study(100, lesson.SEED), 100, view)
        reported = picture.panels[0].marks[-1]
        assert np.allclose([reported.x, reported.y], [scores["fresh"], scores[view]])
    runs = replicate("lab", lesson.experiment, "mse", 30, lesson.SEED, sizes=[100])
    seed = lesson.most_typical(runs, 100)
    typical = lesson.experiment(np.random.default_rng(seed), sizes=[100])[100]
    for scheme, score in typical.items():
        values = runs.values(100, scheme)
        assert score in values and abs(score - values.mean()) < values.std()


def check_the_chosen_degrees():
    exercise, before, after = find_page("tuning").exercises[1], {}, {}
    exec(exercise.starter, before)
    exec(exercise.solution, after)
    assert set(before["chosen"]) == {6}
    assert np.bincount(after["chosen"]).argmax() == 2
