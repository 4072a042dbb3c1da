"""The opening lesson's lab: one data set's accuracy, and the columns behind it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotnine as p9

from ..plotting import palette
from ..plotting.theme import still
from .labs import Lab, dial_data, tries_as_text
from .marks import Try

_PLACES = {"leaky": "Before the split", "leak_free": "Inside each fold"}


def noise_lab(
    data_sets: Sequence[Mapping[str, Any]],
    samples: int,
    fallback: p9.ggplot,
    alt: str,
    tries: Sequence[Try] = (),
    explained: bool = True,
) -> Lab:
    """Build the lab from data sets that the lesson has already scored.

    Each has the columns' correlations in the first fold, `training` and `held_out`, and for
    `leaky` and `leak_free` the columns `picked`, best first, and the `accuracy` for each k.
    The setting of a thing to try is its k. Without `explained`, the lab shows only the accuracy.
    """

    def scheme(data_set: Mapping[str, Any], name: str) -> dict[str, list[int]]:
        picked = data_set[name]["picked"]
        agree = data_set["training"][picked] * data_set["held_out"][picked] > 0
        return {
            "picked": picked.tolist(),
            "agree": agree.cumsum().tolist(),
            "correct": [round(samples * share) for share in data_set[name]["accuracy"]],
        }

    def hundredths(values: Any) -> list[int]:
        """They keep the page small, and are finer than the marks."""
        return list(np.rint(100 * values).astype(int).tolist()) if explained else []

    ks = range(1, len(data_sets[0]["leaky"]["accuracy"]) + 1)
    dials: dict[str, Sequence[Any]] = {"Columns kept": ks, "Pick the columns": [*_PLACES.values()]}
    start = [min(10, len(ks)), _PLACES["leaky"]]
    data = dial_data(dials, start, [(t, [t.setting, _PLACES[t.view]]) for t in tries]) | {
        "samples": samples,
        "explained": explained,
        "schemes": [vars(palette.SCHEMES[name]) for name in _PLACES],
        "sets": [
            {
                "training": hundredths(data_set["training"]),
                "heldOut": hundredths(data_set["held_out"]),
                "schemes": [scheme(data_set, name) for name in _PLACES],
            }
            for data_set in data_sets
        ],
    }
    return Lab("noise", data, still(fallback, alt) + tries_as_text(tries), alt)
