import numpy as np
from pytest import approx

from leaklab import cv_neighbours, group_folds, random_folds
from tests.lessons.printed import near, rising
from tools.pages import find_page

LEAK = ("by_plot = group_folds(rng, plot, 5)", "by_plot = by_row")
SHARES = (0, 0.1, 0.25, 0.5, 0.75, 1)


def check_bursts(printed):
    score = printed.table("copies_bursts", "accuracy")
    photo, burst, known, camera, new = (
        score("Neighbours", scheme)
        for scheme in ("leaky", "by_burst", "known_camera", "leak_free", "fresh")
    )
    assert photo > 0.99 and photo > burst + 0.1 and burst > new + 0.05
    assert near(burst, known, 0.03) and near(camera, new, 0.04)


def check_burst_recipe():
    """A burst may cross midnight, but never joins two cameras that fired in the same minute."""
    [recipe] = [code for code in find_page("copies").code if "starts.cumsum()" in code]
    for group in ("camera", "burst"):
        exec(recipe.replace('group = log["camera"]', f'group = log["{group}"]'), ran := {})
        log = ran["log"]
        assert log["burst"].tolist() == [1, 1, 2, 3, 3, 4, 5, 6, 6]
        for train, test in ran["splits"]:
            assert not set(log[group][train]) & set(log[group][test])
            assert log["deer"][test].any()


def check(printed):
    rmse = printed.table("copies", "rmse")
    assert rising([-rmse(share) for share in SHARES])
    # The fresh error levels off above a half, by less than its Monte Carlo error can order.
    assert rising([rmse(share, "fresh") for share in (0, 0.1, 0.25, 0.5, 1)])
    assert all(near(rmse(s, "leak_free"), rmse(s, "fresh"), 0.025) for s in SHARES)

    # scikit-learn on seeds 0 to 49 reproduces the published figures to the digit.
    assert printed.number("oversampled before the split") == 97.1
    assert printed.number("oversampled inside") == 92.1
    assert printed.number("higher before the split in") == 50
    assert printed.number("changes accuracy by") == 0.08
    assert printed.number("with no oversampling") == 92.2
    smote = printed.table("copies_smote", "recall")
    assert smote("SMOTE") > smote("SMOTE", "leak_free")

    check_bursts(printed)

    linear = printed.table("copies_linear", "rmse")
    assert 0.95 < linear(1) / linear(1, "leak_free") < 1


def parted(shown):
    return shown.counts[0].get("Twin in training", 0)


PROMISES = {
    "No copies": lambda shown, _: (
        parted(shown) == 0 and near(shown.mean["Leaky"], shown.mean["Leak-free"], 0.01)
    ),
    "A few copies": lambda shown, _: (
        0 < parted(shown) < 15 and 0 < shown.mean["Fresh data"] - shown.mean["Leaky"] < 0.09
    ),
    "All twice": lambda shown, others: (
        parted(shown) > shown.numbers[1] / 2
        and shown.mean["Leaky"] < others["A few copies"].mean["Leaky"] - 0.1
    ),
    "The repair": lambda shown, _: (
        parted(shown) == 0
        and shown.counts[0]["Twin held out too"] == 30
        and near(shown.mean["Leak-free"], shown.mean["Fresh data"], 0.025)
    ),
}


def check_picture(lesson):
    """The three rows that the picture marks are those whose mean is the prediction."""
    for view in ("leaky", "leak_free"):
        X, y, _, folds = lesson.one_survey(0.5, view)
        predicted = cv_neighbours(X, y, folds, k=3)
        for focus in lesson.picture(0.5, view).panels[0].foci:
            assert np.mean(focus.marks[1].x) == approx(predicted[(y == focus.x) & (folds == 0)][0])


def check_loop(loop, lesson):
    check_picture(lesson)
    check_burst_recipe()
    repair = ("rng.permutation(len(y)) % 5", "rng.permutation(150)[plot] % 5")
    nearest = ("order[:3]", "order[:1]")
    leaky, repaired = loop(), loop(repair)
    for ran in (leaky, repaired):
        assert ran["predicted"] == approx(cv_neighbours(ran["X"], ran["y"], ran["folds"], k=3))

    # From the same random numbers, the loop draws the simulation's plots and folds.
    one = ("range(20)", "range(1)")
    for ran, deal in [
        (loop(one), lambda rng, plot: random_folds(rng, len(plot), 5)),
        (loop(one, repair), lambda rng, plot: group_folds(rng, plot, 5)),
    ]:
        rng = np.random.default_rng(1)
        X, y, plot = lesson.merge_databases(rng, 0.5)
        assert ran["scores"][0] == approx(lesson.rmse(y, cv_neighbours(X, y, deal(rng, plot), k=3)))

    def mean(ran):
        return np.mean(ran["scores"])

    # The error on fresh plots is 1.31, and a mean of 20 surveys has an error of 0.022.
    assert mean(leaky) < 1.31 - 0.1
    assert near(mean(repaired), 1.31, 4 * 0.022)
    gap = mean(loop(repair, nearest)) - mean(loop(nearest))
    assert gap > 1.5 * (mean(repaired) - mean(leaky))


def train_on(ponds):
    return ("        # The 5 most", f"        train = {ponds}\n        # The 5 most")


def key(columns):
    return [("[number, plot, day, beetles, ph]", f"[{columns}]")]


SPLIT_FIRST = ("np.where(newts[ponds], 9, 1)", "1")
ATTEMPTS = {
    1: {
        "right": [
            [("rng.permutation(len(ponds))", "rng.permutation(100)[ponds]")],
            [
                SPLIT_FIRST,
                train_on("np.append(train, rng.choice(train[newts[train]], 64))"),
                ("range(20)", "range(20, 40)"),
            ],
        ],
        "wrong": [
            [SPLIT_FIRST],
            [SPLIT_FIRST, train_on("np.append(train, np.repeat(np.arange(10), 8))")],
            [SPLIT_FIRST, train_on("train[newts[train]]")],
        ],
    },
    2: {
        "right": [key("plot, day, beetles"), key("plot, day, ph.round(1)")],
        "wrong": [key("plot, day, beetles, ph"), key("plot, beetles"), key("day, beetles")],
    },
}
RECIPES = {
    "recipe": {"copies deleted": (8, 8), "recall": (0.94, 0.99), "specificity": (0.95, 0.98)},
    "recipe-bursts": {"bursts": (6, 6), "fewest detections in a fold": (2, 2)},
}
