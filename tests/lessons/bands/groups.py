import numpy as np

from tests.lessons.printed import near, rising

LEAK = ("by_site = site", "by_site = by_row")
ICCS = (0, 0.2, 0.4, 0.6, 0.8)
RECIPES = {"recipe": {"RMSE": (0.88, 1.2), "R-squared": (-0.1, 0.4)}}

_BY_RECORDING = "fold = recording % 5"
_STREAMS = "for_new_streams = rng.permutation(144) % 4"
_REACHES = "for_new_reaches = rng.permutation(144) % 4"


def _folds(streams, reaches):
    return [(_STREAMS, f"for_new_streams = {streams}"), (_REACHES, f"for_new_reaches = {reaches}")]


ATTEMPTS = {
    1: {
        "right": [
            [(_BY_RECORDING, "fold = male"), ("default_rng(1)", "default_rng(2)")],
            [(_BY_RECORDING, "fold = rng.permutation(60)[male] % 10")],
        ],
        "wrong": [
            [(_BY_RECORDING, "fold = recording")],
            [(_BY_RECORDING, "fold = rng.permutation(720) % 5")],
            [(_BY_RECORDING, "fold = male"), ("np.unique(fold)", "range(5)")],
            [("mass[train][distance.argmin()]", "mass[train].mean()")],
        ],
    },
    2: {
        "right": [_folds("stream", "reach"), _folds("list(stream // 3)", "reach % 2")],
        "wrong": [
            _folds("stream", "stream"),
            _folds("reach", "reach"),
            _folds("stream", "reach // 12"),
            _folds("stream", "np.arange(144) % 3"),
            _folds("stream // 12", "reach"),
            _folds("np.arange(12)", "reach"),
        ],
    },
}


def _hidden(shown, scheme="Leaky"):
    return 1 - shown.mean[scheme] / shown.mean["Fresh data"]


PROMISES = {
    "The repair": lambda shown, _: (
        shown.numbers[0] == 0 and near(_hidden(shown, "Leak-free"), 0, 0.05)
    ),
    "One visit": lambda shown, _: (
        shown.numbers[0] == 0 and all(near(_hidden(shown, name), 0, 0.05) for name in shown.mean)
    ),
    "Two visits": lambda shown, others: _hidden(shown) > _hidden(others["The repair"]) / 2 > 0.2,
    "Ponds alike": lambda shown, _: shown.numbers[0] > 0 and _hidden(shown) < -0.04,
}


def check(printed):
    # The plain loop, within four standard errors of the reference mean.
    assert near(printed.number("RMSE"), 0.487, 4 * 0.025 / 20**0.5 + 0.005)

    rmse, optimism = printed.table("groups", "rmse"), printed.table("groups", "optimism")
    assert rising([optimism(icc) for icc in ICCS])
    assert optimism(0) < 0 < optimism(0.2)
    for icc in ICCS:
        assert near(rmse(icc, "leak_free"), rmse(icc, "fresh"), 0.02)
        measured, formula = printed.row(f"{icc:.1f}", under="Formula")
        assert near(measured / formula, 1, 0.03)
    for icc in (0, 0.4, 0.8):
        assert near(rmse(icc) / rmse(icc, "known_site"), 1, 0.03)

    r2 = printed.table("groups_grouse", "r2")
    assert near(r2("nonsense"), r2("forest"), 0.07)
    assert r2("nonsense", "leak_free") < 0 < r2("forest", "leak_free") < r2("linear", "leak_free")
    assert r2("linear") < r2("forest")
    assert near(r2("linear"), r2("linear", "leak_free"), 0.06)
    assert printed.numbers("shared cameras") == [0] * 4
    assert min(printed.numbers("detections")) > 0

    five = printed.table("groups_five_folds", "rmse")
    assert near(five(0.8, "five_folds"), five(0.8, "leak_free"), 0.01)
    assert near(printed.number("pooled R²"), 0.40, 0.01)


def check_loop(loop, lesson):
    by_row = "fold = rng.permutation(240) % 10"
    means = []
    for fold in (by_row, "fold = site", "fold = site % 5"):
        ran = loop((by_row, fold))
        batched = lesson.cross_validate(ran["x"], ran["y"], ran["site"], ran["fold"])
        assert near(ran["scores"][-1], batched, 1e-9)
        means.append(sum(ran["scores"]) / len(ran["scores"]))
    leaky, by_site, five_folds = means
    assert near(by_site / leaky, 2, 0.25)
    assert near(five_folds, by_site, 0.02)
    check_the_picture(lesson)


def check_the_picture(lesson):
    """Each prediction drawn is the mean of the visits that it is joined to, or the line."""
    for view in ("leaky", "leak_free"):
        x, y, site, folds = lesson.one_survey(0.8, 8, view)
        test, seen, guess = lesson.one_round(x, y, site, folds, 0)
        for row in np.flatnonzero(test):
            mates = ~test & (site == site[row])
            assert near(guess[row], seen[mates].mean() if mates.any() else 0, 1e-9)
