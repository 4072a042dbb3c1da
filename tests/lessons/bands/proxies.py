from math import sqrt

import numpy as np
from pytest import approx

from tests.lessons.printed import near, rising
from tools.pages import find_page

LEAK = ("in_autumn = np.c_[condition]", "in_autumn = everything")
TIES = (0, 0.3, 0.6, 0.8, 0.95)


def spruce_score(today):
    [recipe], ran = find_page("proxies").code_in("recipe"), {}
    exec(recipe.replace("today = 174", f"today = {today}"), ran)
    return ran["r2_score"](ran["response"], ran["predicted"])


def check(printed):
    assert spruce_score(227) > spruce_score(174) + 0.05

    rmse = printed.table("proxies", "rmse")
    assert rising([-rmse(tie) for tie in TIES])
    for tie in TIES:
        # The SD of the losses given both predictors, by the rules for normal variables.
        assert near(rmse(tie) / sqrt(1 / (1 / 0.64 + tie**2 / (1 - tie**2))), 1.005, 0.01)
        assert near(rmse(tie, "leak_free"), rmse(tie, "fresh"), 0.006)

    folds = printed.table("proxies_folds", "rmse")
    assert all(
        near(folds(0.8, other), folds(0.8), 0.01) for other in ("by_valley", "later_winters")
    )
    april = printed.table("proxies_april", "rmse")
    assert near(april(0.8, "leak_free"), rmse(0.8), 0.006)
    assert near(april(0.8, "leak_free"), april(0.8, "fresh"), 0.006)

    filled = printed.table("proxies_filled", "rmse")
    assert filled(0.8, "ravens_filled_in") > filled(0.8, "fresh")
    pines, frogs = printed.table("proxies_pines", "r2"), printed.table("proxies_frogs", "auc")
    assert pines("Height in 1997") > pines("Height in 1997", "leak_free") + 0.5
    assert frogs("Presence") > frogs("Presence", "leak_free")


def share_of_fresh(shown, scheme):
    return shown.mean[scheme] / shown.mean["Fresh data"]


PROMISES = {
    "Useless ravens": lambda shown, _: all(
        near(share_of_fresh(shown, scheme), 1, 0.015) for scheme in ("Leaky", "Leak-free")
    ),
    "Believable": lambda shown, _: 0.8 < share_of_fresh(shown, "Leaky") < 0.9,
    "Nearly the answer": lambda shown, others: (
        share_of_fresh(shown, "Leaky") < 0.4
        and shown.numbers[-1] < 0.4
        and near(shown.mean["Fresh data"], others["Useless ravens"].mean["Fresh data"], 0.005)
    ),
    "The repair": lambda shown, others: (
        shown.numbers[-1] > 2 * others["Nearly the answer"].numbers[-1]
        and near(share_of_fresh(shown, "Leak-free"), 1, 0.01)
    ),
}


def check_loop(loop, lesson):
    repair = ("[ones, condition, ravens]", "[ones, condition]")
    score = {}
    for scheme, swaps in [("leaky", []), ("leak_free", [repair])]:
        ran = loop(*swaps)
        winters = (ran[name] for name in ("condition", "ravens", "losses", "folds"))
        assert ran["scores"][-1] == approx(lesson.two_scores(*winters)[scheme])
        score[scheme] = np.mean(ran["scores"])

        # The picture's study is the loop's first.
        seed = ("default_rng(1)", f"default_rng({lesson.SEED})")
        first = loop(("range(40)", "range(1)"), seed, *swaps)
        held_out = lesson.picture(0.8, scheme).panels[1].marks[-1]
        assert held_out.y == approx(first["predicted"][first["folds"] == 0])

    # The long-run means, ± 4 errors of a mean of 40 studies.
    by_valley = loop(("rng.permutation(200) % 10", "valley % 10"))
    assert near(score["leaky"], 0.55, 4 * 0.0045)
    assert near(np.mean(by_valley["scores"]), 0.55, 4 * 0.0045)
    assert near(score["leak_free"], 0.80, 4 * 0.0065)


def keep(columns):
    return ("laying_date, food,\n    nest_checks, food_per_chick,", columns)


OTHER_SEED = ("default_rng(1)", "default_rng(2)")
FIT_FORECAST = ("recorded[train]", "forecast[train]")
TEST_FORECAST = ("recorded[test]", "forecast[test]")
ATTEMPTS = {
    1: {
        "right": [[keep("food, laying_date, food**2"), OTHER_SEED]],
        "wrong": [
            [keep("laying_date, food, food_per_chick")],
            [keep("laying_date, food, nest_checks")],
            [keep("laying_date")],
            [keep("laying_date, nest_checks")],
        ],
    },
    2: {
        "right": [[TEST_FORECAST], [FIT_FORECAST, TEST_FORECAST, OTHER_SEED]],
        "wrong": [[FIT_FORECAST], [("np.polyval(line, recorded[test])", "moths[train].mean()")]],
    },
}
RECIPES = {"recipe": {"R-squared": (0.845, 0.885)}}
