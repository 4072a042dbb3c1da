import numpy as np
import pandas as pd

from leaklab.course.results import Results
from tests.lessons.printed import near, rising
from tools.bands import read_bands
from tools.pages import find_page, lessons

# Long-run reported / fresh RMSE at the worst setting, from the independent reference means.
RATIOS = {
    "Repeated visits": 0.483,
    "Screening": 0.607,
    "Tuning: subsets": 0.889,
    "Tuning: ridge": 0.978,
    "Fill with the mean": 0.998,
    "Scaling": 0.999,
}
# Each leak's experiment, with the mildest and the worst of the settings that the page describes.
ENDS = {
    "Space": ("space", "grid", "clustered"),
    "Proxy of the response": ("proxies", "0", "0.95"),
    "Time": ("time", "0", "0.9"),
    "Repeated visits": ("groups", "0", "0.8"),
    "Screening": ("screening", "40", "2560"),
    "Fill from response": ("preprocessing_missing", "0", "0.7"),
    "Related species": ("relatives_signal", "0", "1"),
    "Duplicates": ("copies", "0", "1"),
    "PCA first": ("preprocessing_pca", "strong", "weak"),
    "Tuning: subsets": ("tuning", "1", "100"),
    "Tuning: ridge": ("ridge", "4", "100"),
    "Fill with the mean": ("preprocessing", "mean_fill", "mean_fill"),
    "Scaling": ("preprocessing", "scale", "scale"),
}
# Mean and SD of the RMSE at new sites in the future, over 1,000 surveys on seed 900,001.
BOTH_NEW = {
    "Later years at the same sites": (0.746, 0.142),
    "Later years at other sites": (1.671, 0.242),
    "Fresh data": (1.673, 0.195),
}
RECIPES = {
    "recipe": {
        "Rows tested": (286, 286),
        "RMSE of the model": (1.12, 1.28),
        "RMSE of the mean": (1.28, 1.38),
    }
}


def check(printed):
    bands = pd.concat(rows for page in lessons() if len(rows := read_bands(page.name)))
    long_run = Results(bands.assign(se=bands["sd"] / bands["replicates"] ** 0.5))
    check_ranges(printed, long_run)
    check_front_page(long_run)
    check_new_sites_in_the_future(printed)
    assert near(printed.number("at a new site"), 12 * 1.0089 / 0.6841, 0.8)


def check_ranges(printed, long_run):
    def optimism(experiment, setting):
        return long_run.get(experiment, setting, "leaky", "optimism")

    worst = {}
    for leak, (experiment, *settings) in ENDS.items():
        *ends, worst[leak] = printed.row(leak, under="optimism")
        for shown, setting in zip(ends, settings, strict=True):
            # A lesson has at least a quarter of its long run's replicates.
            expected = optimism(experiment, setting)
            assert near(shown / 100, expected.value, 4 * 5**0.5 * expected.se + 0.0005), leak
        assert near(worst[leak], 1 - ends[1] / 100, 0.006)
    # Four of the largest Monte Carlo error among them, 0.004, and the rounding.
    assert all(near(worst[leak], ratio, 0.021) for leak, ratio in RATIOS.items())
    assert rising([worst[leak] for leak in list(RATIOS)[:4]])
    assert worst["PCA first"] < 0.92

    listed = [row[0] for header, row in printed.rows if "optimism" in header]
    assert [worst[leak] for leak in listed] == sorted(worst.values())
    models = {row[0]: row[1] for header, row in printed.rows if "Model" in header}
    assert set(models) == set(ENDS) and all(models.values())

    assert optimism("groups", 0.4).value < optimism("screening", 160).value
    assert abs(optimism("time_autoregression", 1).value) < 0.02
    assert optimism("time_horizon", 1).value > 0.2
    assert optimism("space", "grid").value < 0
    records = [long_run.get("space_background", "clustered", s, "auc") for s in ("leaky", "fresh")]
    assert records[0].value > records[1].value + 0.25


def check_front_page(long_run):
    """The front page draws the ranking's ranges, and its title and alt text hold."""
    page = find_page("index").definitions()
    tried = page.settings_tried(long_run).groupby("experiment")
    ends = [(name, *rows["setting"].iloc[[0, -1]]) for name, rows in tried]
    assert len(ends) == 10 and set(ends) <= set(ENDS.values())
    least, most = tried["mean"].min(), tried["mean"].max()
    assert set(most.index[most > 0.5]) == {"space", "proxies", "time", "groups"}
    assert list(least.index[least > 0.01]) == ["screening"]
    assert np.allclose(
        most[["screening", "preprocessing_missing", "relatives_signal"]], 0.4, 0, 0.04
    )
    assert np.allclose(most[["copies", "tuning", "preprocessing"]], [0.2, 0.1, 0], atol=0.04)
    assert page.in_words([0.519, -0.074]) == "−7 to 52%"
    assert page.in_words([-0.001]) == "0%"


def check_new_sites_in_the_future(printed):
    page = find_page("ranking").definitions()
    for tested_on, (mean, sd) in BOTH_NEW.items():
        width = 4 * sd * (1 / page.REPLICATES + 1 / 1000) ** 0.5
        assert near(printed.row(tested_on)[0], mean, width + 0.005), tested_on
