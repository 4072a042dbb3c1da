"""Which rows are the presences, and whether they cluster."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..arrays import Floats, Mask

_NEIGHBOUR = 3
_FEWEST = 10
# The spacing of the presences, as a share of that of as many other rows. In surveys of a species
# found at one site in seven or more, it seldom falls below 0.4.
_CLUSTERED = 1 / 3
# A looser cluster counts too if all rows crowd there, as when presences are added to a background.
_LOOSELY_CLUSTERED, _CROWDED = 0.6, 0.7


def two_classes(y: Any, rows: int) -> dict[Any, Mask]:
    """Each label's rows; empty unless `y` has two classes."""
    if y is None or np.size(y) != rows:
        return {}
    codes, names = pd.factorize(np.ravel(y))
    return {name: codes == at for at, name in enumerate(names.tolist())} if len(names) == 2 else {}


def presence_label(labels: Collection[Any], presence: Any = None) -> Any:
    """The one of two `labels` that is `presence`, or else 1 or True; None if that is unclear."""
    if presence is None:
        meanings = {_meaning(label): label for label in labels}
        return meanings[1] if set(meanings) == {0, 1} else None
    for same in (str, _meaning):
        if len(found := [label for label in labels if same(label) == same(presence)]) == 1:
            return found[0]
    raise ValueError(f"presence must be {_either(labels)}, as in the response, not {presence!r}.")


def which_is_present(labels: Collection[Any]) -> str:
    return (
        f"Say whether {_either(labels)} marks a presence, with presence= (--presence in the "
        "command)."
    )


def _either(labels: Collection[Any]) -> str:
    return " or ".join(sorted(map(repr, labels)))


def _meaning(label: Any) -> float | str:
    """A command gives every value as text, and R writes TRUE."""
    text = str(label).strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def are_clustered(points: Floats, present: Mask) -> bool:
    """Whether the presences are much more clustered than the other rows."""
    presences, others = (np.unique(points[rows], axis=0) for rows in (present, ~present))
    count = min(len(presences), len(others))
    if count < _FEWEST:
        return False
    # A fixed seed, so that the same sites always get the same answer.
    rng = np.random.default_rng(0)

    def among_equals(sites: Floats) -> float:
        samples = (rng.choice(sites, count, replace=False) for _ in range(1 + 1000 // count))
        return float(np.mean([_log_spacing(sample, sample) for sample in samples]))

    spacing = np.exp(among_equals(presences) - among_equals(others))
    if not _CLUSTERED <= spacing < _LOOSELY_CLUSTERED:
        return bool(spacing < _CLUSTERED)
    sites = np.unique(points, axis=0)
    return bool(np.exp(_log_spacing(sites, presences) - _log_spacing(sites, others)) < _CROWDED)


def _log_spacing(sites: Floats, at: Floats) -> float:
    return float(np.log(KDTree(sites).query(at, [_NEIGHBOUR + 1])[0]).mean())
