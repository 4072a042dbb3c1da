"""Values that a curious reader tries give a right result or a clear message."""

import pytest

from leaklab import replicate
from tools.pages import find_page


def run(lesson, replicates=2, **dials):
    return replicate(
        lesson, find_page(lesson).definitions().experiment, "rmse", replicates, 1, **dials
    )


@pytest.mark.parametrize(
    ("lesson", "dials", "setting"),
    [
        ("preprocessing", {"missing": 0}, "response_fill"),
        ("screening", {"candidates": [8]}, 8),
        ("groups", {"visits": 1, "iccs": [0.8]}, 0.8),
        ("tuning", {"sizes": [1]}, 1),
        ("copies", {"shares": [0]}, 0),
        ("time", {"autocorrs": [0]}, 0),
        ("relatives", {"signal": 0}, "family"),
    ],
)
def test_with_the_leak_dialled_away_the_two_scores_agree(lesson, dials, setting):
    gap = run(lesson, 60, **dials).gap(setting, "leaky", "leak_free")
    assert abs(gap.value) <= 4 * gap.se + 1e-12


@pytest.mark.parametrize(
    ("lesson", "dials", "cause"),
    [
        ("noise", {"ks": [2000]}, "choose from 1 to 1000"),
        ("preprocessing", {"missing": 35}, "missing share"),
        ("screening", {"keep": 41}, "choose from 1 to 40"),
        ("screening", {"keep": 55, "candidates": [100]}, "at least 56 training rows"),
        ("groups", {"visits": 2.5}, "whole number"),
        ("groups", {"iccs": [1.2]}, "from 0 to 1"),
        ("tuning", {"sizes": [0]}, "at least 1 candidate"),
        ("copies", {"shares": [2]}, "from 0 to 1"),
        ("proxies", {"correlations": [2]}, "correlation cannot be 2"),
        ("space", {"sizes": [64]}, "1 to 48 cells"),
        ("time", {"months": 60}, "No rows are left"),
        ("relatives", {"signal": 2}, "from 0 to 1"),
        ("transfer", {"rows": 5}, "at least 10 rows"),
    ],
)
def test_an_impossible_value_names_its_cause(lesson, dials, cause):
    with pytest.raises(ValueError, match=cause):
        run(lesson, **dials)
