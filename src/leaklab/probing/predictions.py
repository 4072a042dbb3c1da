"""Turn what an analysis returned, or saved, into one number for each record."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..reading.frames import in_pandas
from ..wording import listed
from .subject import Subject
from .verdict import ProbeError

ROW_COLUMNS = ["row", ".row", "rowindex"]
_PREDICTED = ["predicted", ".pred", "pred", ".pred_class"]
_OBSERVED = ["observed", "obs"]
_SAME = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Output:
    """One run's output. `rows` are positions in the table, and may repeat."""

    rows: Integers
    # One column of numbers or labels, or a probability for each class.
    predicted: pd.DataFrame
    # The response as the script saw it, if it says.
    observed: "pd.Series[Any] | None" = None
    from_library: bool = False


def from_returned(returned: Any, index: "pd.Index[Any]", subject: Subject) -> Output:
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
    if _named(frame, ROW_COLUMNS):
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
    if (rows < 0).any():
        if len(frame) != len(index):
            raise ProbeError(
                f"The rows do not line up: the analysis returned {len(frame):,} predictions for "
                f"{len(index):,} rows. Give NaN for the untested rows, or return a Series with "
                "the table's index."
            )
        rows = np.arange(len(index))
    if name := _named(frame, _PREDICTED):
        observed = _named(frame, _OBSERVED)
        return Output(rows, frame[[name]], frame[observed] if observed else None)
    return Output(rows, frame)


def from_saved(frame: pd.DataFrame, positions: Integers, subject: Subject) -> Output:
    """From a table in our own layout, tidymodels' or caret's.

    `positions` gives the place in the table of each row that the script counts, or -1.
    """
    names = list(map(str, frame.columns))
    frame = frame.set_axis(names, axis="columns")
    row, chosen = _named(frame, ROW_COLUMNS), _named(frame, _PREDICTED)
    observed = _named(frame, [*_OBSERVED, subject.response.lower()])
    if row == ".row" and not observed:
        # tidymodels names the column after the outcome, which the script may have transformed.
        others = [name for name in names if not re.fullmatch(r"\..*|id\d?|Unnamed: \d+", name)]
        observed = others[0] if len(others) == 1 else None
    classes = [name for name in names if re.fullmatch(r"\.pred_(?!class$|lower|upper).+", name)]
    if str(row).lower() == "rowindex" and observed and frame[observed].dtype.kind not in "iuf":
        known = set(map(_key, [*frame[observed].unique(), *(subject.labels or [])]))
        classes = [name for name in names if _key(name) in known]
    if not row or not (chosen or len(classes) > 1):
        raise ProbeError(
            f"The predictions have the columns {listed(map(repr, frame.columns), 8)}. They need "
            "`row`, counted from 1, and `predicted`, or else the columns of tidymodels' "
            "collect_predictions() or caret's $pred."
        )
    _refuse_several_models(frame, row)
    numbers = pd.to_numeric(frame[row], errors="coerce").to_numpy(float)
    if (wrong := ~((numbers >= 1) & (numbers <= len(positions)) & (numbers % 1 == 0))).any():
        raise ProbeError(
            f"The rows do not line up: `{row}` has {frame[row][wrong].iloc[0]}, where the table's "
            f"rows are counted from 1 to {len(positions):,}. Number the rows as soon as you have "
            "read them, before any is dropped or moved. If the script added rows before the "
            "split, as oversampling does, that is itself a leak."
        )
    rows = positions[numbers.astype(int) - 1]
    frame = frame[rows >= 0]
    predicted = frame[classes if len(classes) > 1 else [chosen]]
    predicted = predicted.rename(columns=lambda name: name.removeprefix(".pred_"))
    return Output(
        rows[rows >= 0], predicted, frame[observed] if observed else None, row.lower() != "row"
    )


def _named(frame: pd.DataFrame, names: list[str]) -> str | None:
    found = {name.strip().lower(): name for name in frame if isinstance(name, str)}
    return next((found[name] for name in names if name in found), None)


def _refuse_several_models(frame: pd.DataFrame, row: str) -> None:
    """Their mean would hide the leak that lies in choosing between them."""
    if row.lower() == "row":
        return
    split = [name for name in frame.columns if re.fullmatch(r"id\d?|Resample", name)]
    if frame.duplicated([row, *split]).any() and (split or ".config" in frame or row != ".row"):
        raise ProbeError(
            "The predictions come from several candidate models. Save only those of the one that "
            "you report: collect_predictions(results, parameters = select_best(results)) in "
            'tidymodels, or savePredictions = "final" in caret.'
        )


def _key(label: object) -> str:
    """One spelling for a label, as pandas, R's make.names and a CSV would each write it."""
    text = re.sub(r"^x(?=\d)|(?<=\d)\.0$", "", str(label).strip().casefold())
    return re.sub(r"[^\w-]", ".", _SAME.get(text, text))


@dataclass
class Coder:
    """Gives labels and probabilities the numbers that the response has."""

    subject: Subject
    # The two classes of a script that has renamed them, or made them from a count.
    renamed: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        values = np.unique(self.subject.y)
        names = self.subject.labels or (values.tolist() if len(values) <= 30 else [])
        self._values = values
        self._known = dict(zip(map(_key, names), values, strict=False))

    def predicted(self, output: Output) -> Floats:
        frame = output.predicted
        values = self._column(frame.iloc[:, 0]) if frame.shape[1] == 1 else self._expected(frame)
        if np.isinf(values).any():
            raise ProbeError("Some predictions are infinite. Give NaN for a row that has none.")
        return self.subject.by_record(output.rows, values)

    def observed(self, output: Output) -> Floats | None:
        if output.observed is None:
            return None
        return self.subject.by_record(output.rows, self._column(output.observed))

    def _column(self, column: "pd.Series[Any]") -> Floats:
        if column.dtype.kind == "f" and not self.subject.labels:
            return column.to_numpy(float, na_value=np.nan)
        codes, distinct = pd.factorize(column)
        numbers = pd.to_numeric(pd.Series(np.asarray(distinct, object)), errors="coerce")
        # A 1 is a label if the classes are 1 and 2, but a probability if other numbers come too.
        is_label = column.dtype.kind != "f" or not set(distinct) <= {0, 1}
        is_label &= all(_key(value) in self._known for value in distinct)
        is_number = numbers.notna().all() and not is_label
        values = numbers.to_numpy(float) if is_number else self._labels(list(distinct))
        return np.append(values, np.nan)[codes]

    def _labels(self, labels: list[Any]) -> Floats:
        keys = list(map(_key, labels))
        if set(keys) <= set(self._known) and not self.renamed:
            return np.array([self._known[key] for key in keys], dtype=float)
        for key in sorted(set(keys) - set(self.renamed)):
            self.renamed[key] = len(self.renamed)
        if len(self.renamed) > 2:
            raise ProbeError(
                f"The predictions have {listed(map(repr, sorted(map(str, labels))))}, which are "
                f"neither numbers nor classes of {self.subject.response!r}."
            )
        return np.array([self.renamed[key] for key in keys], dtype=float)

    def _expected(self, probabilities: pd.DataFrame) -> Floats:
        names: list[Any] = list(probabilities.columns)
        is_positional = names == list(range(len(names)))
        if any(dtype.kind not in "iuf" for dtype in probabilities.dtypes) or (
            is_positional and len(names) not in (2, len(self._values))
        ):
            raise ProbeError(
                f"The analysis gave {len(names)} columns. Give one prediction for each row, or "
                f"one probability for each class of {self.subject.response!r}, in sorted order."
            )
        if is_positional:
            values = self._values if len(names) == len(self._values) else np.arange(2.0)
        else:
            values = self._labels(names)
        return np.asarray(probabilities.to_numpy(float, na_value=np.nan) @ values, dtype=float)
