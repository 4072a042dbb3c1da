"""Match what a function returned to the rows of its table."""

from typing import Any

import numpy as np
import pandas as pd

from ..reading.frames import in_pandas
from .predictions import Predictions, predictions_of
from .saved_predictions import OBSERVED, PREDICTED, ROW_COLUMNS, from_saved, named
from .subject import Subject
from .verdict import ProbeError


def from_returned(returned: Any, index: "pd.Index[Any]", subject: Subject) -> Predictions:
    """From a function's result: values in the table's order, or labelled with its index."""
    has_index = isinstance(returned, pd.Series | pd.DataFrame | dict) and index.is_unique
    returned = in_pandas(returned)
    if isinstance(returned, dict):
        returned = pd.Series(returned)
    if isinstance(returned, tuple) or np.ndim(returned) not in (1, 2):
        raise ProbeError(
            f"The analysis returned a {type(returned).__name__}. It must return the held-out "
            "prediction for each row, not a score or a model."
        )
    frame = pd.DataFrame(returned).infer_objects()
    if named(frame, ROW_COLUMNS):
        return from_saved(frame, np.arange(len(index)), subject)
    rows = index.get_indexer(frame.index) if has_index else np.array([-1])
    is_fresh = frame.index.equals(pd.RangeIndex(len(index)))
    if is_fresh and (rows >= 0).all() and not frame.index.equals(index):
        raise ProbeError(
            "The predictions are numbered 0, 1, 2, and the table's index has those numbers in "
            "another order, so they could belong to either rows. Give the probe "
            "table.reset_index(drop=True), or return an array in the table's order."
        )
    is_labelled = isinstance(returned, pd.Series | pd.DataFrame) and not is_fresh
    if is_labelled and not index.is_unique and not frame.index.equals(index):
        raise ProbeError(
            "The table's index has repeated labels, so the predictions cannot be matched to its "
            "rows. Give the probe table.reset_index(drop=True)."
        )
    is_partly_known = is_labelled and len(frame) != len(index) and (rows >= 0).any()
    if (rows < 0).any() and not is_partly_known:
        # Several times the table's length is more likely one prediction for each repeat.
        if len(frame) < len(index) or (len(frame) > len(index) and not len(frame) % len(index)):
            raise ProbeError(
                f"The rows do not line up: the analysis returned {len(frame):,} predictions for "
                f"{len(index):,} rows. Give NaN for the untested rows, or return a Series with "
                "the table's index."
            )
        rows = np.r_[np.arange(len(index)), np.full(len(frame) - len(index), -1)]
    if name := named(frame, PREDICTED):
        observed = named(frame, OBSERVED)
        return predictions_of(rows, rows < 0, frame[[name]], frame[observed] if observed else None)
    return predictions_of(rows, rows < 0, frame, None)
