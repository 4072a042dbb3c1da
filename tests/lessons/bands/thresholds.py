import warnings

import numpy as np
from pytest import approx
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from leaklab import auc, replicate
from tests.lessons.printed import near, rising
from tools.pages import find_page

LEAK = ("on_other = best_threshold(*other)", "on_other = on_test")
COUNTS = (5, 10, 20, 40, 80)
METRIC = "balanced_accuracy"
RECIPES = {
    "recipe": {
        "sensitivity": (0.5, 0.95),
        "specificity": (0.6, 0.92),
        "TSS": (0.3, 0.7),
        "cost per 100": (28, 56),
        # Treating no chick misses all 72 infested ones: 100 * 4 * 72 / 403.
        "cost with no model": (71, 71),
        "threshold to use": (0.02, 0.5),
    }
}


def _threshold(code):
    return ("        called[recorder", f"        threshold = {code}\n        called[recorder")


def _visit(code):
    return [("predicted > 0.5", code)]


ATTEMPTS = {
    1: {
        "right": [
            [_threshold("choose(score[~test], owl[~test])"), ("rng(1)", "rng(2)")],
            [_threshold("(score[train & owl].mean() + score[train & ~owl].mean()) / 2")],
        ],
        "wrong": [
            [_threshold("choose(score[test], owl[test])")],
            [_threshold("choose(score, owl)")],
            [_threshold("0.5")],
        ],
    },
    2: {
        "right": [
            _visit("predicted / (1 - predicted) > 9 * 2 / 38"),
            _visit("[p / (p + 9 * (1 - p)) >= 0.05 for p in predicted]"),
        ],
        "wrong": [
            _visit("predicted > 0.05"),
            _visit("predicted / 9 > 0.05"),
            _visit("predicted / (1 - predicted) * 9 > 2 / 38"),
            _visit("predicted / (1 - predicted) / 9 > 1"),
            _visit("np.arange(5, 10)"),
        ],
    },
}


def _gap(shown, scheme="Leaky"):
    return shown.mean[scheme] - shown.mean["Fresh data"]


PROMISES = {
    "The repair": lambda shown, _: near(_gap(shown, "Leak-free"), 0, 0.025) and _gap(shown) > 0.05,
    "A useless model": lambda shown, _: (
        near(shown.mean["Fresh data"], 0.5, 0.01)
        and shown.mean["Leaky"] > 0.6
        and shown.numbers[1] > shown.numbers[2]
    ),
    # The picture's sentence gives the threshold, then its scores on the test and the fresh ponds.
    "More newt ponds": lambda shown, others: (
        0 < _gap(shown) < 0.6 * _gap(others["The repair"])
        and shown.numbers[1] - shown.numbers[2] < _gap(others["The repair"])
    ),
}


def check(printed):
    # The plain loop, within four standard errors of the reference mean.
    assert near(printed.number("mean balanced accuracy"), 0.78, 4 * 0.06 / 40**0.5)

    score = printed.table("thresholds", METRIC)
    assert rising([-score(count) for count in COUNTS])
    assert rising([score(count, "fresh") for count in COUNTS])
    for count in COUNTS:
        assert score(count) > score(count, "fresh") + 0.01
        assert near(score(count, "leak_free"), score(count, "fresh"), 0.015)

    leaky, on_fitted, fresh = printed.row("Regression", under="fitted values")
    assert leaky > fresh + 0.03 and near(on_fitted, fresh, 0.015)
    fitted, out_of_bag = printed.row("Fitted values"), printed.row("Out of bag")
    assert fitted[0] > out_of_bag[0]
    assert fitted[1] + 10 < out_of_bag[1]
    assert fitted[2] < out_of_bag[2]

    cost = printed.table("thresholds_costs", "cost")
    for miss in ("miss_3", "miss_9", "miss_30"):
        half, balanced, cheapest, formula = (
            cost(rule, miss) for rule in ("half", "balanced", "cheapest", "formula")
        )
        assert formula < min(half, balanced, cheapest) and cheapest < 1.07 * formula
        assert balanced < 1.05 * formula if miss == "miss_9" else balanced > 1.2 * formula

    plain, over, moved = map(printed.row, ["Threshold 0.5", "Oversample", "Move the threshold"])
    assert over[0] > plain[0] + 40
    assert near(over[0], moved[0], 1) and near(over[1], moved[1], 1)
    assert over[2] <= plain[2] == moved[2]
    assert over[3] > 2 * plain[3] and plain[3] == moved[3]

    leaky, nested, half = printed.row("Regression", under="inner folds")
    assert leaky > nested > half + 0.05
    assert printed.number("cost per 100") < printed.number("cost with no model")
    assert printed.number("tuned score") > 0.6


def splits_a_brood(code, model):
    """Whether any fit of `model` in `code` predicts for a brood that it was fitted to."""
    shared = []

    class Spy(LogisticRegression):
        """Reads each row's brood from the last column."""

        def fit(self, X, y):
            self.broods_ = set(np.asarray(X)[:, -1])
            return super().fit(X, y)

        def decision_function(self, X):
            shared.append(self.broods_ & set(np.asarray(X)[:, -1]))
            return super().decision_function(X)

    assert model in code
    code = code.replace(model, 'Spy(solver="newton-cholesky")')
    with warnings.catch_warnings(action="error"):
        exec(code.replace('"YEAR"]]', '"YEAR", "BROOD"]]'), {"Spy": Spy, "print": len})
    assert len(shared) > 10, "the inner folds made no predictions"
    return any(shared)


def check_inner_folds():
    cells = find_page("thresholds").code
    forest = "RandomForestClassifier(50, min_samples_leaf=10, random_state=1)"
    for model, grouped, ungrouped in [
        (forest, "cv=inner_folds", "cv=5"),
        ('LogisticRegression(solver="newton-cholesky")', "(model, cv=by_brood,", "(model,"),
    ]:
        [code] = [cell for cell in cells if model in cell]
        assert not splits_a_brood(code, model)
        # Unshuffled folds of a table sorted by brood split few broods, so shuffle its rows.
        code = code.replace('"grouseticks")', '"grouseticks").sample(frac=1, random_state=0)')
        if model == forest:
            code = code.replace(" groups=groups[train],", "")
        assert splits_a_brood(code.replace(grouped, ungrouped), model)


def check_chances(lesson):
    rng = np.random.default_rng(1)
    X, y = lesson.draw_species(rng, 20_000)
    plain = lesson.chances(X, y, X)
    exact = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10).fit(X, y)
    assert plain == approx(exact.predict_proba(X)[:, 1], abs=1e-6)
    assert near(y.mean(), 0.1, 0.015)
    # Oversampling multiplies the odds by the number of times that a presence is repeated.
    raised = logit(lesson.chances(*lesson.oversample(rng, X, y), X)) - logit(plain)
    assert np.exp(raised.mean()) == approx((1 - y.mean()) / y.mean(), rel=0.1)
    # Recalibration mends chances that are too high and too extreme.
    wrong = 2 * logit(plain)[:, None] + 3
    assert lesson.chances(wrong, y, wrong) == approx(plain, abs=1e-4)

    curves = lesson.calibration(np.random.default_rng(lesson.SEED))
    excess = (curves["chance"] - curves["present"]).groupby(curves["model"].to_numpy())
    assert abs(excess.get_group("No resampling")).mean() < 0.05
    assert excess.min()["Oversampled"] > 0 and excess.mean()["Oversampled"] > 0.2


def check_loop(loop, lesson):
    repair, useless = ("choosers = test", "choosers = train"), ("1.2 * newts", "0 * newts")
    means = []
    for swaps in ([], [repair], [useless], [useless, repair]):
        ran = loop(*swaps)
        newts, suitability, choosers, test = (
            ran[name] for name in ("newts", "suitability", "choosers", "test")
        )
        best = lesson.balanced(newts[choosers], suitability[choosers], lesson.GRID)
        assert ran["tried"] == approx(best)
        score = lesson.balanced(newts[test], suitability[test], ran["best"])
        assert ran["scores"][-1] == approx(score)
        assert score == approx(balanced_accuracy_score(newts[test], ran["called"]))
        means.append(np.mean(ran["scores"]))
    leaky, repaired, leaky_noise, noise = means
    assert leaky > repaired + 0.04
    assert near(leaky_noise, 0.6, 0.04) and near(noise, 0.5, 0.04)

    for skill in (0.5, 0.8, 0.95):
        assert near(auc(*lesson.draw_ponds(np.random.default_rng(1), 4000, skill)), skill, 0.02)
    large = replicate("large", lesson.experiment, METRIC, 100, 1, counts=[300])
    assert large.gap(300, "leaky", "leak_free").value < 0.02
    check_chances(lesson)
    check_inner_folds()
