"""Turn one run's predictions into one number for each record."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..wording import listed
from .subject import Subject
from .verdict import ProbeError

_SAME = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Predictions:
    """One run's output. `rows` are positions in the table, and may repeat."""

    rows: Integers
    # One column of numbers or labels, or a probability for each class.
    predicted: pd.DataFrame
    # The response as the script saw it, if it says.
    observed: "pd.Series[Any] | None" = None
    # "tidymodels", "caret" or "mlr3", if one of them put the columns together.
    library: str = ""
    # How many more predictions there were, for rows that are not in the table.
    added: int = 0

    @property
    def predicted_rows(self) -> Integers:
        return self.rows[self.predicted.notna().any(axis="columns").to_numpy()]


def predictions_of(
    rows: Integers,
    is_added: Mask,
    predicted: pd.DataFrame,
    observed: "pd.Series[Any] | None",
    library: str = "",
) -> Predictions:
    """`rows` is -1 where a prediction is for no row that is probed."""
    # A row with no observed value, such as a cell of the map, cannot be part of a score.
    is_scored = predicted.notna().any(axis="columns").to_numpy()
    is_scored = is_scored & (True if observed is None else observed.notna().to_numpy())
    kept = rows >= 0
    observed = None if observed is None else observed[kept]
    return Predictions(
        rows[kept], predicted[kept], observed, library, int((is_added & is_scored).sum())
    )


def label_key(label: object) -> str:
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
        self._known = dict(zip(map(label_key, names), values, strict=False))

    def predicted(self, output: Predictions) -> Floats:
        frame = output.predicted
        values = self._column(frame.iloc[:, 0]) if frame.shape[1] == 1 else self._expected(frame)
        if np.isinf(values).any():
            raise ProbeError("Some predictions are infinite. Give NaN for a row that has none.")
        return self.subject.by_record(output.rows, values)

    def observed(self, output: Predictions) -> Floats | None:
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
        is_label &= all(label_key(value) in self._known for value in distinct)
        is_number = numbers.notna().all() and not is_label
        values = numbers.to_numpy(float) if is_number else self._labels(list(distinct))
        return np.append(values, np.nan)[codes]

    def _labels(self, labels: list[Any]) -> Floats:
        keys = list(map(label_key, labels))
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
