"""The usual lab: a picture of one data set, above the scores of many."""

import html
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..plotting.theme import still
from ..wording import number
from .labs import Lab, dial_data, tries_as_text
from .marks import Picture, Switch, Try
from .picture_data import limits_around, picture_data, round_ticks
from .runs import PERCENT_METRICS, Runs
from .score_plots import plot_spread

_MARKS = 200


def score_lab(
    runs: Runs,
    dials: Sequence[str],
    start: Any,
    describe: Callable[[Any], str],
    axis: str | None = None,
    *,
    picture: Callable[[Any, str], Picture] | None = None,
    switch: Switch | None = None,
    tries: Sequence[Try] = (),
) -> Lab:
    """A lab that shows each scheme's scores at the setting that the reader dials.

    The settings of `runs` are the dial's positions, or tuples of them for several dials, with
    every combination present. Numbers get a slider, and words a row of buttons.
    `describe(setting)` returns the sentence that reads out the result, and
    `picture(setting, view)` draws one data set for each view of `switch`.
    """
    if (picture is None) != (switch is None):
        raise ValueError("A picture and its switch go together: give both, or neither.")
    keys = {setting if len(dials) > 1 else (setting,): setting for setting in runs.settings}
    stops = [list(dict.fromkeys(key[dial] for key in keys)) for dial in range(len(dials))]
    if missing := [key for key in product(*stops) if key not in keys]:
        raise ValueError(f"The lab has no scores for the dial positions {missing[0]}.")
    percent = runs.metric in PERCENT_METRICS

    def row(setting: Any, scheme: str) -> dict[str, Any]:
        mean = runs.mean(setting, scheme)
        return {
            "dots": runs.values(setting, scheme)[:_MARKS].round(3).tolist(),
            "mean": round(mean.value, 4),
            "se": round(mean.se, 4),
            "text": mean.percent_with_error if percent else mean.with_error,
        }

    def position(setting: Any) -> dict[str, Any]:
        return {"rows": [row(setting, name) for name in runs.styles], "says": describe(setting)}

    limits = limits_around(np.concatenate([scores[:_MARKS] for scores in runs.scores.values()]))
    controls: dict[str, Sequence[Any]] = dict(zip(dials, stops, strict=True))
    views = dict(switch.views) if switch else {}
    if switch:
        controls[switch.label] = list(views.values())

    def on_dials(setting: Any, view: str) -> list[Any]:
        return [*(setting if len(dials) > 1 else [setting]), *([views[view]] if views else [])]

    first = on_dials(start, next(iter(views), ""))
    data = dial_data(controls, first, [(t, on_dials(t.setting, t.view)) for t in tries]) | {
        "schemes": [vars(style) for style in runs.styles.values()],
        "axis": {
            "title": axis or runs.metric_name,
            "limits": limits,
            "ticks": [
                [tick, f"{number(100 * tick, 0)}%" if percent else text]
                for tick, text in round_ticks(limits, 5).items()
            ],
        },
        "key": (
            f"Each mark is one of {min(runs.replicates, _MARKS)} simulated data sets. The dark "
            f"bar and the number are the mean of {runs.replicates:,}, ± its Monte Carlo error."
        ),
        "positions": [position(keys[key]) for key in product(*stops)],
    }
    where = ", ".join(f"{label}: {at}" for label, at in zip(dials, first, strict=False))
    says, shows = describe(start), ""
    if picture and switch:
        pictures = [picture(keys[key], view) for key in product(*stops) for view in views]
        data |= {"picture": picture_data(pictures), "focus": switch.focus}
        shows = picture(start, next(iter(views))).says
    image = still(plot_spread(runs, start, where, axis), f"Scores of single data sets. {says}")
    text = f"<p>{html.escape(f'{shows} {says}'.strip())}</p>{tries_as_text(tries)}"
    return Lab("scores", data, image + text, says)
