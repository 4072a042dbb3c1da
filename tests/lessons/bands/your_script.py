import numpy as np

from tests.lessons.printed import near

CAUGHT = ["Screening first", "Oversampling first", "Split groups, one response each"]
MISSED = [
    "Split groups, varied responses",
    "Best of 30 subsets",
    "Filling from the response",
    "Duplicates in the table",
    "A proxy",
    "Space",
    "Time",
    "No leak",
]

RECIPES = {"recipe": {"R-squared": (0.28, 0.48)}}
FILL = "np.polyval(line, growth)"
NUDGE = "# Nudge some months here, and compare the right forecasts."
COMPARE = "forecast(nudged), forecast(series)"
ATTEMPTS = {
    1: {
        "right": [[(FILL, "0")], [(FILL, "np.where(train, np.polyval(line, growth), 0)")]],
        "wrong": [
            [("train & ~gap", "~gap")],
            [(FILL, "np.nan * growth"), ("x[train], growth[train]", "x[known], growth[known]")],
        ],
    },
    2: {
        "right": [
            [(NUDGE, "nudged[10] += 5"), (COMPARE, "forecast(nudged)[:11], forecast(series)[:11]")]
        ],
        "wrong": [
            [(NUDGE, "nudged[10] += 5")],
            [(NUDGE, "nudged[10] += 5"), (COMPARE, "forecast(nudged)[:10], forecast(series)[:10]")],
        ],
    },
}
PROMISES = {
    "Site means": lambda shown, _: shown.numbers[:2] == [60, 60] and shown.mean["Leaky"] > 0.1,
    "The repair": lambda shown, _: shown.numbers[0] == 0 == shown.mean["Leak-free"],
    "Screening": lambda shown, _: 0 < shown.numbers[0] < 30 and shown.mean["Leaky"] > 0.1,
    "A blind spot": lambda shown, _: shown.numbers[0] == 0 == shown.mean["Leaky"],
}


def check_loop(loop, lesson):
    for leak, seen in [(True, "train | test"), (False, "train")]:
        ran = loop(("seen = train | test", f"seen = {seen}"))
        plots = ran["X"], ran["y"], ran["fold"]
        batched = [lesson.moved("Screening", leak, *plots, row, 1) for row in range(60)]
        assert np.allclose(ran["moves"], batched, atol=1e-8)
        assert np.mean(ran["moves"]) > 0.05 if leak else not any(ran["moves"])


def check(printed):
    echo = printed.table("echo_steps", "echo")
    assert min(echo("Screening"), echo("Site means")) > 0.1
    assert echo("Scaling") == 0
    assert [echo(step, "leak_free") for step in ("Screening", "Site means", "Scaling")] == [0] * 3

    drafts = [row for header, row in printed.rows if "Findings" in header]
    assert [row[1] for row in drafts] == ["group and own", "group", "none", "none"]
    first, second, third, fourth = (printed.row(row[0])[1] for row in drafts)
    assert first > second + 0.03 and second > third + 0.2
    assert fourth > third + 0.1 and near(printed.number("R-squared"), fourth, 0.1)
    text = " ".join(printed.text.split())
    assert text.index("The analysis leaks.") < text.index("No leak showed.")
    assert "prediction follows its own response: echo" in text.partition("No leak showed")[0]
    assert printed.number("honest miss") > printed.number("typical miss")

    # The noise lab's leaky accuracy: 0.859, SD 0.039.
    assert near(printed.number("shuffled"), 0.859, 4 * 0.039 / 20**0.5)
    assert "so it leaks" in printed.text
    assert printed.number("p-value") < 0.05
    assert all(printed.row(name)[0] >= 90 for name in CAUGHT)
    assert all(printed.row(name)[0] <= 5 for name in MISSED)
