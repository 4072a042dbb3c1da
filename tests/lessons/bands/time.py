import numpy as np
from pytest import approx

from leaklab import ForwardFolds
from tests.lessons.printed import near, rising

LEAK = (
    "forward = ForwardFolds(10, date=0, horizon=12)  # <- repair",
    "forward = shuffled",
)
RECIPES = {
    # Neither draws a random number, so the two languages agree to the digit.
    "recipe": {
        "RMSE of the model": (0.397, 0.399),
        "RMSE of the past mean": (0.546, 0.548),
        "RMSE of the latest count": (0.587, 0.589),
    },
    "recipe-gaps": {"with the line": (1.093, 1.095), "with the mean": (1.541, 1.543)},
}
BY_ROW, CENTRED = "row < 8 * k, row // 8 == k", "[t - 1, t, t + 1]"
ATTEMPTS = {
    1: {
        "right": [
            [("row // 20, row % 20", "row % 8, row // 8")],
            [(BY_ROW, "year == k - 1, year == k"), ("default_rng(1)", "default_rng(2)")],
        ],
        "wrong": [
            [(BY_ROW, "year <= k, year == k")],
            [(BY_ROW, "year != k, year == k")],
            [(BY_ROW, "year < k, year >= k")],
            [(BY_ROW, "pond != k % 8, pond == k % 8")],
        ],
    },
    2: {
        "right": [
            [("smooth[week - 1]", "smooth[week - 2]")],
            [("smooth[week - 1]", "plankton[week - 1]"), ("default_rng(1)", "default_rng(2)")],
        ],
        "wrong": [
            [("week < 110, week", "week < 100, week")],
            [(CENTRED, "[t - 2, t - 1, t]"), ("smooth[week - 1]", "smooth[week]")],
            [("intercept - slope", "intercept + 3 * slope")],
        ],
    },
}


def reported(shown, folds):
    return shown.mean[folds] / shown.mean["Real forecast"]


PROMISES = {
    "Long spells": lambda shown, _: (
        reported(shown, "Shuffled") < 0.5 and shown.counts[0]["Help from the future"] > 0
    ),
    "The repair": lambda shown, _: (
        near(reported(shown, "Forward"), 1, 0.1)
        and shown.numbers[0] == shown.numbers[1]
        and "Help from the future" not in shown.counts[0]
    ),
    "One month ahead": lambda shown, others: (
        others["Long spells"].mean["Shuffled"]
        == shown.mean["Shuffled"]
        < shown.mean["Real forecast"]
        < others["Long spells"].mean["Real forecast"]
    ),
    "No spells": lambda shown, _: all(
        near(reported(shown, folds), 1, 0.07) for folds in ("Shuffled", "Forward")
    ),
}


def check(printed):
    rmse, optimism = printed.table("time", "rmse"), printed.table("time", "optimism")
    assert rising([optimism(memory) for memory in (0, 0.5, 0.9)])
    assert abs(optimism(0)) < 0.035
    assert all(near(rmse(m, "leak_free") / rmse(m, "fresh"), 1, 0.07) for m in (0, 0.5, 0.9))
    ahead = printed.table("time_horizon", "rmse")
    assert rising([ahead(1), *(ahead(horizon, "fresh") for horizon in (1, 3, 6, 12))])
    for key in printed.cells:
        if key[3] == "rmse":
            mean, _, error = printed.value(key)
            assert error < 0.02 * mean

    naive = printed.table("time_naive", "rmse")
    assert all(naive(memory, "model") < naive(memory, "last_year") for memory in (0.5, 0.9))
    assert rmse(0.5) < naive(0.5, "wave_alone") < naive(0.5, "model")
    assert printed.table("time_smoothing", "optimism")(0.5) > 0.2

    lagged = printed.table("time_autoregression", "rmse")
    hidden = printed.table("time_autoregression", "optimism")
    # One month ahead the regression's error is the new noise, whose SD is √(1 − 0.9²).
    assert near(lagged(1), 0.19**0.5, 0.01)
    assert abs(hidden(1)) < 0.025 < 0.2 < printed.table("time_horizon", "optimism")(1)
    assert hidden(12) > 0.4
    for scores in (ahead, lagged):
        assert all(near(scores(h, "leak_free") / scores(h, "fresh"), 1, 0.07) for h in (1, 12))

    check_portal(printed)

    gap = printed.table("time_gap", "rmse")
    assert gap(3, "leak_free") > gap(0, "leak_free")
    years = printed.table("time_years", "rmse")
    assert rmse(0.9) < years(0.9, "whole_years") < years(0.9, "leak_free")


def check_portal(printed):
    model, mean, latest = (
        printed.number(label) for label in ("the regression", "earlier years", "carried forward")
    )
    assert near(model, 0.21, 0.011) and near(mean, -0.12, 0.011) and near(latest, 0.22, 0.011)
    assert mean < model <= latest
    assert (printed.number("the mean"), printed.number("the latest catch")) == (9, 7)

    portal = printed.table("time_portal", "r2")
    forest, regression = (portal(m) - portal(m, "leak_free") for m in ("Forest", "Regression"))
    assert forest > 3 * regression > 0
    assert portal("Forest") > portal("Regression")
    assert portal("Forest", "leak_free") < portal("Regression", "leak_free") == model


def check_picture(lesson):
    """Each cross is the wave plus the mean residual of the three months that are joined to it."""
    y, splits, _ = lesson.one_series(0.9)
    for view in ("leaky", "leak_free"):
        train, _ = splits[view]
        wave = lesson.fit(lesson.season(train), y[train]).predict(lesson.season(np.arange(252)))
        for focus in lesson.picture((0.9, 12), view).panels[0].foci:
            past, future = focus.marks
            mates = np.r_[past.x, future.x]
            assert len(mates) == 3 and set(mates) <= set(train)
            assert past.y_end == approx(wave[focus.x] + (y - wave)[mates].mean())


def check_loop(loop, lesson):
    check_picture(lesson)
    shuffled = "past[fold != k], past[fold == k]"
    leaky = loop()
    forward = loop((shuffled, "month[year < 10 + k], month[year == 10 + k]"))
    whole_years = loop((shuffled, "month[year != 10 + k], month[year == 10 + k]"))

    y, past, future = forward["y"], forward["past"], forward["future"]
    misses = lesson.errors(lesson.model, y[past], ForwardFolds(10, date=0, horizon=12))
    assert forward["reported"][-120:] == approx(np.concatenate(misses))
    assert forward["true"][-12:] == approx(y[future] - lesson.model(y, past, future))

    # Two months often tie for third nearest, and either will do: compare the other months.
    fold, compared = leaky["fold"], 0
    for k, reported in enumerate(np.reshape(leaky["reported"][-240:], (10, 24))):
        train, test = past[fold != k], past[fold == k]
        apart = np.sort(abs(test[:, None] - train))
        clear = apart[:, 2] < apart[:, 3]
        assert reported[clear] == approx((y[test] - lesson.model(y, train, test))[clear])
        compared += clear.sum()
    assert compared > 20

    def ratio(ran):
        return lesson.rmse(ran["reported"], 0) / lesson.rmse(ran["true"], 0)

    assert ratio(leaky) < 0.5
    assert near(ratio(forward), 1, 0.2)
    assert 1.5 * ratio(leaky) < ratio(whole_years) < 0.9 * ratio(forward)
    assert near(ratio(loop(("autocorr = 0.9", "autocorr = 0"))), 1, 0.1)
