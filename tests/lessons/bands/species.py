import re

import numpy as np
from pytest import approx
from scipy.spatial.distance import cdist

from leaklab import cv_neighbours, mse
from tests.lessons.printed import near

LEAK = ("draw_cells(rng, effort, 200)", "draw_cells(rng, EVEN, 200)")
RECIPES = {
    "recipe": {
        "Brier score": (0.12, 0.19),
        "Brier with no skill": (0.21, 0.26),
        "Folds with an AUC": (5, 5),
        "Mean AUC": (0.77, 0.9),
    },
    "recipe-background": {
        "Folds with an AUC": (3, 3),
        "Mean AUC": (0.76, 0.85),
        "Lowest fold": (0.68, 0.82),
    },
}
TRAIN = ("train = region != k", "train = searched & (region != k)")
TEST = ("test = region == k", "test = searched & (region == k)")
POOLED = "score = area(present, chance)"
EACH = "[area(present[valley == k], chance[valley == k]) for k in range(5)]"
ATTEMPTS = {
    1: {
        "right": [
            [TRAIN, ("test & ~recorded", "test & searched & ~recorded")],
            [TRAIN, TEST, ("default_rng(1)", "default_rng(2)")],
        ],
        "wrong": [[TRAIN], [TEST], [("np.arange(600) // 150", "np.arange(600) % 4")]],
    },
    2: {
        "right": [[(POOLED, f"score = np.nanmean({EACH})")]],
        "wrong": [
            [(POOLED, f"score = np.mean({EACH})")],
            [(POOLED, f"score = np.nan_to_num({EACH}, nan=0.5).mean()")],
            [(POOLED, "score = area(present[40:], chance[40:])")],
        ],
    },
}
CELLS, CELLS_TRUE = "Random cells: reported", "Random cells: true"
GROUP, GROUP_TRUE = "Target group: reported", "Target group: true"
PROMISES = {
    "The leak": lambda shown, _: (
        shown.mean[CELLS] > 0.8
        and near(shown.mean[CELLS_TRUE], 0.5, 0.02)
        and "likes low" in shown.shows
    ),
    "The repair": lambda shown, _: (
        near(shown.mean[GROUP], 0.5, 0.03) and "little to tell" in shown.shows
    ),
    "A map upside down": lambda shown, _: (
        shown.mean[CELLS] > 0.65 and shown.numbers[1] < 0.4 and "likes low" in shown.shows
    ),
    "A real preference": lambda shown, _: (
        shown.mean[GROUP] < shown.mean[CELLS] - 0.1
        and shown.mean[GROUP_TRUE] > shown.mean[CELLS_TRUE] + 0.05
        and "likes wet ground" in shown.shows
    ),
}


def check_bias(printed):
    table = printed.table("species_bias", "auc")
    for liking in ("Nothing", "Wet ground", "High ground"):
        assert table(liking) > table(liking, "fresh") + 0.2
        assert near(table(liking, "leak_free"), table(liking, "target_true"), 0.04)
    assert near(table("Nothing", "fresh"), 0.5, 0.01)
    assert table("High ground", "fresh") < 0.4
    wet = "Wet ground"
    assert table(wet, "leak_free") < table(wet) and table(wet, "target_true") > table(wet, "fresh")

    remedies = printed.table("species_remedies", "auc")
    untreated, best = (remedies(name, "fresh") for name in ("Random cells", "Target group"))
    assert near(remedies("Random cells, records thinned", "fresh"), untreated, 0.02)
    assert remedies("Random cells, records thinned") > untreated + 0.15
    assert near(remedies("Random cells, altitude left out", "fresh"), best, 0.02)
    assert remedies("Target group of wetland species", "fresh") < 0.62 < untreated < best


def check(printed):
    check_bias(printed)
    patches = printed.table("space_background", "auc")
    assert near(patches("clustered"), patches("clustered", "random"), 0.02)
    assert patches("clustered") > patches("clustered", "fresh") + 0.2
    assert 0 < patches("clustered", "leak_free") - patches("clustered", "fresh") < 0.15
    assert patches("thinned", "random") > patches("thinned", "fresh") + 0.2

    brier = printed.table("space_presence", "brier")
    for layout in ("scattered", "clustered"):
        assert near(brier(layout, "leak_free") / brier(layout, "fresh"), 1, 0.2)
        assert brier(layout, "leak_free") > brier(layout, "fresh")
    assert brier("clustered") < 0.5 * brier("clustered", "fresh")
    assert brier("scattered", "blocks_16") > 1.3 * brier("scattered", "fresh")
    auc = printed.table("space_presence", "auc")
    assert auc("clustered", "leak_free") < auc("clustered", "fresh") < auc("clustered")
    assert near(printed.number("one class only"), 17, 4 * 1.8)

    tuned = printed.table("species_tuning", "brier")
    assert printed.number("by random folds") <= 3 < printed.number("by matched folds")
    assert tuned("Matched folds", "fresh") < tuned("Random folds", "fresh")
    for inner in ("Random folds", "Matched folds"):
        assert tuned(inner) < min(tuned(inner, "leak_free"), tuned(inner, "fresh"))
        assert near(tuned(inner, "leak_free") / tuned(inner, "fresh"), 1, 0.2)

    frogs = printed.table("space_frogs", "auc")
    for predictors in ("Habitat", "Coordinates"):
        assert 0 < frogs(predictors) - frogs(predictors, "leak_free") < 0.1
    for scheme in ("leaky", "leak_free", "blocks"):
        assert near(frogs("Coordinates", scheme), frogs("Habitat", scheme), 0.09)
    assert printed.number("averaged over folds") == 0.5
    assert printed.number("AUC, pooled") < 0.45


def check_simulation(lesson):
    """An even search is scored fairly, and the tuning uses the same model as the rest."""
    rng = np.random.default_rng(0)
    even = [lesson.experiment(rng)["No", "Wet ground"] for _ in range(12)]
    assert near(np.mean([scores["leaky"] - scores["fresh"] for scores in even]), 0, 0.04)

    (X, lives), sites = lesson.draw_map(rng), lesson.draw_sites(rng, "scattered")
    X, seen, folds = X[sites], lives[sites], np.arange(200) % 5
    errors = [mse(seen, cv_neighbours(X, seen, folds, k)) for k in lesson.COUNTS]
    assert lesson.tune(cdist(X, X), seen, folds) == approx((np.argmin(errors), min(errors)))

    picture = lesson.picture(("Strongly", "Wet ground"), "leaky")
    strips = [int(re.search(r"(\d+)%", focus.says)[1]) for focus in picture.panels[0].foci]
    assert near(np.mean(strips) / 100, float(re.search(r"0\.\d+", picture.says)[0]), 0.011)


def check_loop(loop, lesson):
    check_simulation(lesson)
    leaky, repaired = loop(), loop(("draw(np.ones(2000), 200)", "draw(effort, 200)"))
    for ran in (leaky, repaired):
        rows = ran["rows"]
        aucs = lesson.strip_aucs(ran["X"][:, 1:], rows, ran["y"], rows // 500)
        assert ran["reported"][-4:] == approx(aucs, abs=0.005)

    def scores(ran):
        return np.mean(ran["reported"]), np.mean(ran["true"])

    (reported, true), (fair, better) = scores(leaky), scores(repaired)
    assert true + 0.05 < better and fair < reported - 0.05 and near(fair, better, 0.03)
    reported, true = scores(loop(("np.exp(wetness)", "np.ones(2000)")))
    assert reported > 0.8 and near(true, 0.5, 0.02)
