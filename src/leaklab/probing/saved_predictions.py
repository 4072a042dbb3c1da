"""Read a table of predictions: in our own layout, or in that of tidymodels, caret or mlr3."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..wording import listed
from .predictions import Predictions, label_key, predictions_of
from .subject import Subject
from .verdict import ProbeError

# Each column of row numbers, and the library that writes it.
ROW_COLUMNS = {"row": "", ".row": "tidymodels", "rowindex": "caret", "row_ids": "mlr3"}
PREDICTED = ["predicted", ".pred", "pred", ".pred_class"]
OBSERVED = ["observed", "obs"]
_ONE_MODEL = {
    "tidymodels": "collect_predictions(results, parameters = select_best(results))",
    "caret": 'savePredictions = "final" in trainControl()',
    "rfe": "subset(model$pred, Variables == model$optsize)",
    "mlr3": "as.data.table(result$prediction()), for one learner's result",
}


@dataclass(frozen=True)
class _Columns:
    library: str
    row: str
    observed: str | None
    # Each column of predictions, and for probabilities the class that it is for.
    predicted: dict[str, str]


def from_saved(frame: pd.DataFrame, positions: Integers, subject: Subject) -> Predictions:
    """`positions` gives the place in the table of each row that the script counts, or -1."""
    frame = frame.rename(columns=str)
    columns = _columns(frame, subject)
    if columns.library == "tidymodels" and "id" in frame:
        # As collect_metrics() does: this resample scores its own training rows, on purpose.
        frame = frame[frame["id"] != "Apparent"]
    _refuse_several_models(frame, columns)
    given = frame[columns.row]
    numbers = pd.to_numeric(given, errors="coerce").to_numpy(float)
    is_beyond = numbers > len(positions)
    is_added = given.isna().to_numpy() | is_beyond
    wrong = ~(is_added | ((numbers >= 1) & (numbers % 1 == 0)))
    # As many numbers as rows, or none that fits, are the table's own rows under other numbers.
    if is_added.all() or (given.nunique() == len(positions) and is_beyond.any()):
        wrong |= is_added
    if wrong.any():
        raise ProbeError(
            f"The rows do not line up: `{columns.row}` has {given[wrong].iloc[0]}, where the "
            f"table's rows are counted from 1 to {len(positions):,}. Number the rows as soon as "
            "you have read them, before any is dropped or moved."
        )
    rows = np.full(len(frame), -1)
    rows[~is_added] = positions[numbers[~is_added].astype(int) - 1]
    return predictions_of(
        rows,
        is_added,
        frame[list(columns.predicted)].rename(columns=columns.predicted),
        frame[columns.observed] if columns.observed else None,
        columns.library,
    )


def named(frame: pd.DataFrame, names: Iterable[str]) -> str | None:
    found = {name.strip().lower(): name for name in frame if isinstance(name, str)}
    return next((found[name] for name in names if name in found), None)


def _columns(frame: pd.DataFrame, subject: Subject) -> _Columns:
    row = named(frame, ROW_COLUMNS)
    library = ROW_COLUMNS.get(str(row).strip().lower(), "")
    is_mlr3 = library == "mlr3"
    chosen = named(frame, ["response"] if is_mlr3 else PREDICTED)
    observed = named(frame, ["truth"] if is_mlr3 else [*OBSERVED, subject.response.lower()])
    if library == "tidymodels" and not observed:
        # tidymodels names the column after the outcome, which the script may have transformed.
        others = [name for name in frame if not re.fullmatch(r"\..*|id\d?|Unnamed: \d+", str(name))]
        observed = str(others[0]) if len(others) == 1 else None
    seen = frame[observed].unique() if observed and frame[observed].dtype.kind not in "iuf" else []
    known = set(map(label_key, [*seen, *(subject.labels or [])]))
    classes = {}
    for name in map(str, frame.columns):
        if library == "caret" and len(seen) and label_key(name) in known:
            classes[name] = name
        elif found := re.fullmatch(r"(?:\.pred_(?!class$)|prob\.)(.+)", name):
            is_interval = re.fullmatch(r"(lower|upper)(_.*)?", found[1])
            if label_key(found[1]) in known or not is_interval:
                classes[name] = found[1]
    if not row or not (chosen or len(classes) > 1):
        raise ProbeError(
            f"The predictions have the columns {listed(map(repr, frame.columns), 8)}. They need "
            "`row`, counted from 1, and `predicted`, or else the columns of tidymodels' "
            "collect_predictions(), caret's $pred or mlr3's $prediction()."
        )
    return _Columns(library, row, observed, classes if len(classes) > 1 else {str(chosen): ""})


def _refuse_several_models(frame: pd.DataFrame, columns: _Columns) -> None:
    """Their mean would hide the leak that lies in choosing between them."""
    split = [name for name in frame.columns if re.fullmatch(r"id\d?|Resample", name)]
    is_repeated = frame.dropna(subset=columns.row).duplicated([columns.row, *split], keep=False)
    if columns.library == "mlr3":
        several = "learner_id" in frame and frame["learner_id"].nunique() > 1
    else:
        # Each candidate predicts every row. If only some rows come twice, the script copied them.
        is_library = columns.library == "caret" or bool(
            columns.library and (split or ".config" in frame)
        )
        several = is_library and bool(is_repeated.all())
    if several:
        raise ProbeError(
            "The predictions come from several candidate models. Save only those of the one that "
            f"you report, with {_ONE_MODEL['rfe' if 'Variables' in frame else columns.library]}."
        )


def read_saved(path: Path) -> pd.DataFrame:
    """As write.csv, write.csv2, write.table or pandas saved it."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header, body = file.readline(), file.read(20_000)
    separator = next((mark for mark in "\t;," if mark in header), " ")
    try:
        return pd.read_csv(
            path,
            sep=separator,
            decimal="," if separator != "," and re.search(r"\d,\d", body) else ".",
            encoding="utf-8-sig",
            encoding_errors="replace",
            # "None" and "null" can be classes.
            keep_default_na=False,
            na_values=["", "NA", "NaN", "nan"],
            low_memory=False,
        ).reset_index(drop=True)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise ProbeError(f"The script's predictions cannot be read as CSV: {error}") from None
