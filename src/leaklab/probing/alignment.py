"""Whether the predictions belong to the rows that they are given for."""

import numpy as np

from . import controls
from .evidence import Evidence
from .orders import better_order, shows_row_by_row
from .predictions import Predictions
from .verdict import ProbeError

DOES_NOT_REACT = (
    "so the script was not tested. It may read its old file and not the one that it is given, "
    "reuse saved results, or model another column than {response!r}."
)
OUT_OF_LINE = (
    "Number the rows as soon as you have read them, before any is dropped or sorted, and give "
    "each prediction with that number."
)
RENUMBER = (
    "{library} counts only the rows that it was given. After reading the table, add "
    "d$row <- seq_len(nrow(d)), and keep that column out of the model. Before saving the "
    "predictions `p`, write {line}."
)
RENUMBERING = {
    "tidymodels": "p$.row <- res$splits[[1]]$data$row[p$.row], where `res` is the result of "
    "fit_resamples() or last_fit()",
    "caret": "p$rowIndex <- used$row[p$rowIndex], where `used` is the table given to train()",
    "mlr3": "p$row_ids <- used$row[p$row_ids], where `used` is the table given to the task",
}
ADD_OBSERVED = (
    "If that is already so, add a column `observed`, with each row's response as the script saw "
    "it, which settles the matter."
)


def check_numbering(evidence: Evidence) -> None:
    """Rows numbered after some were dropped run from 1 without a gap, and stop short."""
    last = evidence.named.max()
    # The oldest rows of a forecast are never tested, and may well come last.
    if (time := evidence.subject.time) and time[1][evidence.tested].min() > 0:
        return
    is_gapless = len(evidence.named) == last + 1
    if (
        is_gapless
        and not evidence.observed_direction
        and (evidence.subject.first_row[~evidence.tested] > last).any()
    ):
        raise ProbeError(
            f"The rows do not line up, it seems: the predictions are for the first "
            f"{last + 1:,} of {len(evidence.subject.record):,} rows, as if some were dropped and "
            f"the rest numbered again. {OUT_OF_LINE} {ADD_OBSERVED}"
        )


def proven_direction(evidence: Evidence) -> int:
    """1 or -1 if a planted signal has shown in exactly the right rows, or else 0."""
    planted, nudged = evidence.planted, evidence.nudged
    if planted and controls.is_flat(evidence.mean_prediction, planted, nudged):
        return 1
    direction = controls.direction(planted, nudged, evidence.repeated)
    if not (direction and shows_row_by_row(evidence.subject, planted, direction)):
        return 0
    if not evidence.observed_direction:
        check_order(evidence)
    return direction


def direction_on_trust(evidence: Evidence) -> int:
    """When no signal showed row by row, the script's observed values or its dates may do."""
    direction = controls.direction(evidence.planted, evidence.nudged, evidence.repeated)
    if evidence.observed_direction and (direction or evidence.library):
        return direction or evidence.observed_direction
    if direction:
        check_order(evidence)
    if direction and evidence.subject.time:
        return direction
    if direction:
        raise ProbeError(
            "The predictions show a signal that was planted in the response, but only roughly, "
            f"so it may be that the rows do not line up. {OUT_OF_LINE} {ADD_OBSERVED}"
        )
    classes = " Code the classes in the sorted order of their labels, and model them all."
    raise ProbeError(
        "The predictions changed from run to run, but did not show a signal that was planted "
        "in the response, so the script was not tested. Perhaps the rows do not line up, or "
        f"it does not read the table it is given. {OUT_OF_LINE} If that is already so, set a "
        "seed, predict every row, and give probabilities, not labels."
        + classes
        * bool(evidence.subject.labels)
    )


def check_order(evidence: Evidence) -> None:
    if fault := better_order(evidence.subject, evidence.mean_prediction, evidence.planted):
        raise ProbeError(
            f"It seems that the rows do not line up, and that the script has {fault}. "
            f"{OUT_OF_LINE} {ADD_OBSERVED}"
        )


def check_observed(evidence: Evidence, outputs: list[Predictions]) -> None:
    """Whether the script's own copy of the response followed the latest nudge."""
    change = evidence.nudged[-1]
    first, second = map(evidence.coder.observed, outputs)
    if first is None or second is None:
        return
    known = ~np.isnan(first - second)
    seen, ours = np.sign(first - second)[known], np.sign(change.rank)[known]
    if np.count_nonzero(ours) >= 10 and not seen.any():
        stale = DOES_NOT_REACT.format(response=evidence.subject.response)
        raise ProbeError(f"The observed values that were saved did not change, {stale}")
    if np.count_nonzero(seen) < 5:
        return
    # Centring or ranking the response moves rows that we left alone, but then it moves all.
    counted = (seen != 0) & ((ours != 0) | (np.count_nonzero(seen) < 0.9 * len(seen)))
    agreement = (seen * ours)[counted].mean() if counted.any() else 0
    if abs(agreement) >= 0.8:
        evidence.observed_direction = int(np.sign(agreement))
    elif not evidence.observed_direction:
        line = RENUMBERING.get(evidence.library)
        raise ProbeError(
            "The rows do not line up: the observed values that were saved are not those of "
            "the rows that they are numbered with. "
            + (RENUMBER.format(library=evidence.library, line=line) if line else OUT_OF_LINE)
        )
