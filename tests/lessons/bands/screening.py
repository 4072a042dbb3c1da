import numpy as np

from tests.lessons.printed import near, rising

LEAK = ("screen(X, y, keep, training_rows(folds))", "screen(X, y, keep)")
COUNTS = (40, 160, 640, 2560)
RECIPES = {"recipe": {"R-squared": (0.91, 0.96)}}

_SPLIT = "train, test = fold != i, fold == i"
_SCORE = "append(analyse(taxa, carbon))"


def _search(rows):
    week = f"abs(np.corrcoef(weather[{rows}].T, laying[{rows}])[-1, :-1]).argmax()"
    return (_SPLIT, f"{_SPLIT}\n        x = weather[:, {week}]")


ATTEMPTS = {
    1: {
        "right": [
            [_search("train")],
            [
                _search("train"),
                ("np.arange(30) % 5", "np.random.default_rng(2).permutation(30) % 5"),
            ],
            [_search("train"), ("% 5", "% 30"), ("range(5)", "range(30)")],
        ],
        "wrong": [[_search(":")], [("np.argmax(abs(r))", "0")], [_search("test")]],
    },
    2: {
        "right": [
            [(_SCORE, "append(analyse(rng.permutation(taxa), carbon))")],
            [
                (_SCORE, "append(analyse(taxa, rng.permutation(carbon)))"),
                ("default_rng(1)", "default_rng(2)"),
            ],
        ],
        "wrong": [
            [("shuffled_scores = []", "shuffled_scores = []\nrng.shuffle(carbon)")],
            [(_SCORE, "append(analyse(taxa[(order := rng.permutation(60))], carbon[order]))")],
            [(_SCORE, "append(analyse(taxa[:, :8], rng.permutation(carbon)))")],
            [(_SCORE, "append(analyse(taxa, rng.permutation(carbon)))"), ("range(20)", "range(2)")],
        ],
    },
}
PROMISES = {
    "The repair": lambda shown, _: (
        near(shown.numbers[0], 40, 18) and shown.mean["Leak-free"] < 0 < shown.mean["Leaky"]
    ),
    "No choice": lambda shown, _: shown.mean["Leaky"] == shown.mean["Leak-free"],
    "Keep one": lambda shown, _: shown.mean["Fresh data"] < 0 < shown.mean["Leaky"],
    "Keep more": lambda shown, others: (
        shown.mean["Leaky"] > others["Keep one"].mean["Leaky"]
        and shown.mean["Fresh data"] < others["Keep one"].mean["Fresh data"]
    ),
}


def check(printed):
    # The plain loop, within four standard errors of the reference mean.
    assert near(printed.number("R²"), 0.391, 4 * 0.086 / 30**0.5 + 0.005)
    assert printed.number("repaired R²") < 0 < printed.number("laying date R²")
    assert 0.15 < printed.number("R² of shuffled carbon") < printed.number("R² as reported")
    assert near(printed.number("leak-free RMSE"), np.sqrt((1 - 0.4912) / 1.4109), 0.012)

    r2 = printed.table("screening", "r2")
    steps = np.diff([r2(count) for count in COUNTS])
    assert steps.min() > 0 and rising(-steps)
    for count in COUNTS:
        assert r2(count, "fresh") < 0 < r2(count)
        assert near(r2(count, "leak_free"), r2(count, "fresh"), 0.09)

    earlier = printed.table("screening_earlier", "r2")
    assert earlier(20) > earlier(20, "leak_free") + 0.3
    assert earlier(100, "leak_free") < earlier(100) < earlier(20)
    assert near(earlier(20, "leak_free"), r2(2560, "fresh"), 0.09)

    meats = printed.table("screening_meats", "r2")
    assert near(meats("Fat"), meats("Fat", "leak_free"), 0.015)
    signal = printed.table("screening_signal", "r2")
    assert signal(0.3) - signal(0.3, "leak_free") > signal(1.5) - signal(1.5, "leak_free") > 0
    genes = printed.table("screening_genes", "accuracy")
    assert genes("Tissue") > genes("Tissue", "leak_free") > 0.25


def check_loop(loop, lesson):
    def moved(screen):
        return loop(("    kept = best(X, y)  # <- leak\n", ""), (_SPLIT, f"{_SPLIT}; {screen}"))

    leaky, repaired = loop(), moved("kept = best(X[train], y[train])")
    batched = lesson.two_scores(leaky["X"], leaky["y"], 8, leaky["fold"])
    assert near(leaky["scores"][-1], batched["leaky"], 1e-9)
    assert near(repaired["scores"][-1], batched["leak_free"], 1e-9)
    assert np.mean(repaired["scores"]) < 0 < np.mean(leaky["scores"])
    assert moved("kept = best(X, y)")["scores"] == leaky["scores"]
    check_the_picture(lesson)


def check_the_picture(lesson):
    X, y, folds = lesson.one_study(640)
    for view, score in lesson.two_scores(X, y, 8, folds).items():
        _, *lakes = lesson.picture((640, 8), view).panels[1].marks
        misses = np.concatenate([points.x - points.y for points in lakes])
        assert near(1 - np.mean(misses**2) / y.var(), score, 1e-9)
