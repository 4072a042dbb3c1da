import numpy as np
from pytest import approx
from sklearn.neighbors import KNeighborsClassifier

from leaklab import cv_neighbours, group_folds, random_folds
from tests.lessons.printed import near, rising
from tools.pages import find_page

LEAK = ("by_plot = group_folds(rng, plot, 5)", "by_plot = by_row")
SHARES = (0, 0.1, 0.25, 0.5, 0.75, 1)


def splits_a_brood(recipe):
    """Whether any model in the threshold recipe predicts for a brood that it was fitted to."""
    shared, variables = [], {}

    class Spy(KNeighborsClassifier):
        def fit(self, X, y):
            self.broods_ = set(variables["chicks"]["BROOD"][X.index])
            return super().fit(X, y)

        def predict_proba(self, X):
            shared.append(self.broods_ & set(variables["chicks"]["BROOD"][X.index]))
            return super().predict_proba(X)

    variables["Spy"] = Spy
    exec(recipe.replace("RandomForestClassifier(40, random_state=0)", "Spy()"), variables)
    assert len(shared) > 4, "the inner folds made no predictions"
    return any(shared)


def check_threshold_recipe():
    cells = find_page("copies").notebook().cells
    [recipe] = [cell.source for cell in cells if "TunedThresholdClassifierCV(" in cell.source]
    assert not splits_a_brood(recipe)
    assert splits_a_brood(recipe.replace("(forest, cv=by_brood)", "(forest)"))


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

    plain, over, moved = map(printed.row, ["Threshold 0.5", "Oversample", "Move the threshold"])
    assert over[0] > plain[0] + 40
    assert near(over[0], moved[0], 1) and near(over[1], moved[1], 1)
    assert over[2] <= plain[2] == moved[2]
    assert over[3] > 2 * plain[3] and plain[3] == moved[3]

    threshold = printed.table("copies_threshold", "accuracy")
    assert threshold("Balanced accuracy") > threshold("Balanced accuracy", "fresh") + 0.03
    assert near(*(threshold("Balanced accuracy", s) for s in ("leak_free", "fresh")), 0.015)
    training, out_of_bag = printed.row("Training rows"), printed.row("Out of bag")
    assert training[0] > out_of_bag[0]
    assert training[1] + 10 < out_of_bag[1]
    assert training[2] < out_of_bag[2]
    assert near(printed.number("balanced accuracy"), 0.69, 0.05)
    check_threshold_recipe()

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
}
