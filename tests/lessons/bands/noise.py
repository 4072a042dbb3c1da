import numpy as np

from tests.lessons.printed import near, rising
from tools.pages import find_page

LEAK = ("inside = pick(X[train], y[train], k)", "inside = pick(X, y, k)")
RECIPES = {"recipe": {"accuracy": (0.92, 0.98), "commonest class": (0.5, 0.5)}}

_INDEX = "index = X @ weights"
_FIT = "curve = np.polyfit(warmth, growth, degree)\npredicted = np.polyval(curve, warmth)"


def _index(males, females):
    return (_INDEX, f"index = X @ (X[{males}].mean(axis=0) - X[{females}].mean(axis=0))")


def _each_tank(rows):
    fitted = f"np.polyfit(warmth[{rows}], growth[{rows}], degree)"
    return (_FIT, f"predicted = [np.polyval({fitted}, warmth[t]) for t in range(12)]")


_SEED = ("default_rng(1)", "default_rng(2)")
ATTEMPTS = {
    1: {
        "right": [[_index("train & male", "train & ~male"), _SEED]],
        "wrong": [
            [_index("male", "~male")],
            [_index("train & male", "~male")],
            [_index("test & male", "test & ~male")],
            [(_INDEX, "index = X @ rng.normal(size=200)")],
        ],
    },
    2: {
        "right": [
            [_each_tank("np.arange(12) != t"), _SEED],
            [_each_tank("np.arange(12) != t"), ("degree = 6", "degree = 1")],
        ],
        "wrong": [
            [_each_tank("np.arange(12) >= 0")],
            [_each_tank("np.arange(12) % 4 != t % 4")],
            [(_FIT, "predicted = np.polyval(np.polyfit(warmth[1:], growth[1:], 6), warmth[0])")],
        ],
    },
}


def check(printed):
    # scikit-learn on seeds 0 to 49 reproduces the published figures to the digit.
    assert printed.number("picked before the split") == 86.4
    assert printed.number("picked inside") == 50.0
    assert printed.number("lowest leaky score of the 50") == 73.3
    assert near(printed.number("of a chance correlation"), 59**-0.5, 0.001)
    assert near(printed.number("strongest of 1,000"), 0.43, 0.015)

    accuracy = printed.table("noise_lab", "accuracy")
    assert rising([accuracy(k) for k in (5, 10, 50)])
    assert 0.6 < printed.table("noise_more_ponds", "accuracy")(10) < accuracy(10)
    assert near(printed.table("noise_one_split", "accuracy")(10), accuracy(10), 0.02)

    # The plain loop, within four standard errors of the reference mean.
    assert near(printed.number("accuracy"), 85.9, 4 * 3.9 / 30**0.5 + 0.5)
    assert 57 < printed.number("new birds sexed correctly") < 74


def check_loop(loop, lesson):
    repair = ("columns = best(X, y)", "columns = best(X[train], y[train])")
    means = {}
    for keep in (10, 50):
        for scheme, swaps in [("leaky", []), ("leak_free", [repair])]:
            ran = loop(("keep=10", f"keep={keep}"), *swaps)
            batched = lesson.cross_validate(ran["X"], ran["y"], ran["fold"], [keep])
            assert near(ran["scores"][-1], batched[keep][scheme], 1e-9)
            means[keep, scheme] = np.mean(ran["scores"])
        assert near(means[keep, "leak_free"], 0.5, 4 * 0.087 / 30**0.5)
    assert 0.8 < means[10, "leaky"] < means[50, "leaky"]
    check_things_to_try(lesson)
    check_the_tadpoles()


def check_things_to_try(lesson):
    sets = [lesson.lab_data_set(rng) for rng in np.random.default_rng(lesson.SEED).spawn(30)]
    one_column, ten, fifty = np.mean([one["leaky"]["accuracy"] for one in sets], axis=0)[[0, 9, 49]]
    assert 0.6 < one_column < ten < fifty
    assert min(one["leaky"]["accuracy"][-1] for one in sets) > 0.8
    assert near(np.mean([one["leak_free"]["accuracy"][-1] for one in sets]), 0.5, 0.06)
    agree = [(one["training"] * one["held_out"] > 0)[one["leak_free"]["picked"]] for one in sets]
    assert near(np.mean(agree), 0.5, 0.06)


def check_the_tadpoles():
    def error(code, degree):
        names = {}
        exec(code.replace("degree = 6", f"degree = {degree}"), names)
        return names["error"]

    exercise = find_page("noise").exercises[1]
    assert error(exercise.solution, 6) > 2 * error(exercise.starter, 6)
    assert error(exercise.starter, 1) > error(exercise.starter, 6)
    assert error(exercise.solution, 1) < error(exercise.solution, 6)
