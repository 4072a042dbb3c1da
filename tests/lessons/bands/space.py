import numpy as np
from pytest import approx

from leaklab import cv_neighbours, neighbour_mean
from tests.lessons.printed import near, rising

LEAK = ("matcher.folds(xy, groups=xy)", "random_folds(rng, len(xy), 5)")
RECIPES = {
    "recipe": {"RMSE of the map": (60, 140), "RMSE with no skill": (215, 260)},
    "recipe-blocks": {
        "Distance in blocks of 50": (10, 40),
        "Block size": (400, 400),
        "RMSE in blocks": (100, 200),
        "RMSE with no skill": (215, 260),
    },
}
BY_TRANSECT, SIZE = "fold = transect % 5", "size = 2 "
DIAGONALS = "(east // size + north // size) % 5"
ATTEMPTS = {
    1: {
        "right": [
            [(BY_TRANSECT, "fold = km // 20 % 5")],
            [(BY_TRANSECT, "fold = km // 40"), ("default_rng(1)", "default_rng(2)")],
            [
                ("fold != k, fold == k", "abs(km - 20 * k - 10) > 5, km // 20 == k"),
                (BY_TRANSECT, "fold = km // 20"),
            ],
        ],
        "wrong": [
            [(BY_TRANSECT, "fold = transect")],
            [(BY_TRANSECT, "fold = transect // 8")],
            [(BY_TRANSECT, "fold = km // 10")],
            [(BY_TRANSECT, "fold = km // 1 % 5")],
        ],
    },
    2: {
        "right": [[(SIZE, "size = 6 ")], [(DIAGONALS, "north // 8")]],
        "wrong": [[(SIZE, "size = 4 ")], [(SIZE, "size = 30 ")], [(DIAGONALS, "east")]],
    },
}


def reported(shown, folds):
    return shown.mean[folds] / shown.mean["Whole map"]


def reach(shown):
    """The held-out sites' mean distance from training, over that of the map's cells."""
    return shown.numbers[0] / shown.numbers[1]


PROMISES = {
    "The leak": lambda shown, _: reach(shown) < 0.3 and reported(shown, "Random") < 0.5,
    "The repair": lambda shown, others: (
        reach(shown) > 2 * reach(others["The leak"]) and near(reported(shown, "Matched"), 1, 0.1)
    ),
    "Scattered sites": lambda shown, _: (
        near(reach(shown), 1, 0.35) and near(reported(shown, "Random"), 1, 0.1)
    ),
    "Harsh blocks": lambda shown, _: reach(shown) > 2 and reported(shown, "Blocks") > 1.3,
}


def check_picture(lesson):
    """The picture shows the experiment's own scores, and the misses that the model makes."""
    scores = lesson.experiment(np.random.default_rng(lesson.SEED))["clustered"]
    X, y, surveys = lesson.one_map()
    sites, folds = surveys["clustered"]
    for view, scheme in [("leaky", "leaky"), ("blocks", "blocks_8"), ("leak_free", "leak_free")]:
        picture = lesson.picture((8, "Clustered"), view)
        assert f"RMSE of {scores[scheme]:.2f}" in picture.says
        assert picture.says.endswith(f"{scores['fresh']:.2f}.")
        misses = abs(y[sites] - cv_neighbours(X[sites], y[sites], folds[scheme], 5))
        miss_at = dict(zip(map(tuple, lesson.CELLS[sites]), misses, strict=True))
        assert all(f.says.endswith(f"{miss_at[f.x, f.y]:.2f}.") for f in picture.panels[0].foci)


def check_block_sizes(printed):
    """The folds nearest to the map's distance are also nearest to its error."""
    names = ["Random", *(f"Blocks of {size}" for size in (4, 8, 16, 32))]
    tried = np.array([printed.row(name, "distance") for name in names])
    truth = np.array(printed.row("Whole map", "distance"))
    assert abs(tried - truth).argmin(axis=0).tolist() == [3, 3, 0, 0]
    assert all(rising(column) for column in tried.T)
    assert near(16 / truth[0], 2, 0.5)
    assert (tried[:, 3] > truth[3]).all() and tried[3, 3] > 1.3 * truth[3]
    assert near(tried[3, 1] / truth[1], 1, 0.12)


def check(printed):
    rmse = printed.table("space", "rmse")
    for layout in ("scattered", "clustered"):
        assert near(rmse(layout, "leak_free") / rmse(layout, "fresh"), 1, 0.1)
    assert rmse("clustered") < 0.5 * rmse("clustered", "fresh")
    assert near(rmse("scattered") / rmse("scattered", "fresh"), 1, 0.1)
    assert rmse("grid", "leak_free") > 1.15 * rmse("grid", "fresh")
    assert all(rmse("grid", f"blocks_{size}") > rmse("grid", "leak_free") for size in (8, 16, 32))
    assert printed.table("space_thin", "optimism")("thinned") > 0.3
    assert near(printed.number("to within 10%"), 31, 4 * 3.3)
    for key in printed.cells:
        if key[3] == "rmse" and key[0] != "space_quakes":
            mean, _, error = printed.value(key)
            assert error < 0.025 * mean
    check_block_sizes(printed)

    hidden = printed.table("space_causes", "optimism")
    assert hidden("Neighbours, a hidden field") > hidden("Regression, a hidden field") > 0.2
    assert hidden("Neighbours, all measured") > 0.3
    assert near(hidden("Regression, all measured"), 0, 0.03)

    quakes = printed.table("space_quakes", "rmse")
    assert rising([quakes("Depth", scheme) for scheme in ("leaky", "leak_free", "blocks")])

    nearby = printed.table("space_nearby", "rmse")
    assert 0.8 < nearby("clustered", "leak_free") / nearby("clustered", "fresh") < 1


def check_range(lesson):
    """Biomass is correlated 8 cells away, and hardly at all 16 cells away."""
    rng = np.random.default_rng(0)
    maps = np.array([lesson.draw_map(rng)[1].reshape(64, 64) for _ in range(40)])
    at_8, at_16 = (np.mean(maps * np.roll(maps, lag, axis=1)) / maps.var() for lag in (8, 16))
    assert at_8 > 0.3 and abs(at_16) < 0.1


def check_loop(loop, lesson):
    check_picture(lesson)
    check_range(lesson)
    by_station = ("rng.permutation(100) % 5", "station % 5")
    scatter = ("centres[station] + rng.integers(-3, 4, (100, 2))", "rng.integers(0, 64, (100, 2))")
    strips = ("rng.permutation(100) % 5", "plots[:, 0] // 13")

    # On one of the simulation's maps, where no two sites tie, both make the same predictions.
    leaky, rng = loop(), np.random.default_rng(0)
    (X, y), sites = lesson.draw_map(rng), lesson.draw_sites(rng, "scattered")
    assert leaky["predict"](X[sites], y[sites], X) == approx(
        neighbour_mean(X[sites], y[sites], X, k=5)
    )
    spread = (
        "centres[station] + rng.integers(-3, 4, (100, 2))",
        "np.c_[station * 6, line[:10].tolist() * 10]",
    )
    for ran in (loop(spread), loop(spread, by_station)):
        X, y, fold = ran["X"], ran["y"], ran["fold"]
        misses = (y - cv_neighbours(X, y, fold, k=5))[np.argsort(fold, kind="stable")]
        assert ran["reported"][-100:] == approx(misses)
        assert ran["true"][-100:] == approx(ran["y_map"] - neighbour_mean(X, y, ran["X_map"], k=5))

    def ratio(ran):
        return lesson.rmse(ran["reported"], 0) / lesson.rmse(ran["true"], 0)

    assert ratio(leaky) < 0.6
    assert near(ratio(loop(by_station)), 1, 0.15)
    assert near(ratio(loop(by_station, scatter)), 1, 0.15)
    assert ratio(loop(strips, scatter)) > 1.2
