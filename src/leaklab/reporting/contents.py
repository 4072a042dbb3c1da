"""What a report holds: an audit's results, with their words."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ..arrays import Floats
from ..auditing.extrapolation import Extrapolation
from ..auditing.schemes.scheme import Splits
from ..plotting.placing import Placing
from ..wording import listed
from .sentences import LESSONS

_FINDING_KEYS = ["kind", "columns", "message", "options", "command", "score"]


@dataclass(frozen=True)
class Score:
    """One line of a report's table of scores.

    Attributes:
        scheme: The kind of folds: "random", "group", "space", "time" or "group_time".
        columns: What those folds hold out.
        question: The use of the model that the score describes.
        score: The mean over repeated splits; NaN if it is undefined.
        low: The lowest of those splits' scores, which is no end of an interval.
        high: The highest.
        baseline: The score of always predicting the training rows' average.
        interval: Two numbers, or None.
        units: What the interval counts as independent.
        name: The scheme's name in saved files.
    """

    scheme: str
    columns: list[str]
    question: str
    score: float
    low: float
    high: float
    baseline: float
    interval: tuple[float, float] | None
    units: str
    name: str


@dataclass(frozen=True, eq=False)
class FirstSplit:
    """What the pictures of a scheme need: the folds of its first repeat, and their rows' places."""

    splits: Splits
    placing: Placing | None
    distances: dict[str, Floats]


@dataclass(frozen=True)
class Finding:
    """One problem, with its repair and the lesson that explains it.

    Attributes:
        kind: "duplicates", "proxy", "group", "hidden_group", "space", "time" or "extrapolation".
        columns: The columns that it is about.
        message: Its `problem`, its `repair` and its lesson, joined.
        options: The arguments of `audit` to change, where the repair can be tried.
        command: The same, as text to paste.
        score: The score that they give.
    """

    kind: str
    columns: list[str]
    problem: str
    repair: str
    lesson: str
    severity: float
    options: dict[str, Any] = field(default_factory=dict)
    command: str | None = None
    score: float | None = None

    @property
    def message(self) -> str:
        text = f"{self.problem} {self.repair} See the lesson “{LESSONS[self.lesson]}”."
        return f"{text} To try it:\n{self.command}" if self.command else text


@dataclass(frozen=True, repr=False)
class Contents:
    response: str
    rows: int
    rows_used: int
    task: str
    metric: str
    model: str
    model_settings: str
    seed: int
    version: str
    predictors: list[str]
    repeats: int
    scores: list[Score]
    findings: list[Finding]
    doubts: list[str]
    left_out: list[str]
    notes: list[str]
    methods: str
    folds: pd.DataFrame = field(compare=False)
    fold_scores: pd.DataFrame = field(compare=False)
    predictions: pd.DataFrame = field(compare=False)
    first_splits: list[FirstSplit] = field(compare=False)
    extrapolation: Extrapolation | None = field(compare=False)
    inputs: list[Path] = field(default_factory=list, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, as `leaklab audit --json` prints it."""

        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return list(map(plain, value))
            if isinstance(value, float):
                return None if math.isnan(value) else round(value, 4)
            return value

        return {
            "version": self.version,
            "seed": self.seed,
            "model": f"{self.model} ({self.model_settings})",
            "rows": self.rows,
            "rows_used": self.rows_used,
            "task": self.task,
            "metric": self.metric,
            "scores": [{key: plain(v) for key, v in vars(score).items()} for score in self.scores],
            "folds": [
                {key: plain(value) for key, value in fold.items()}
                for fold in self.fold_scores.to_dict("records")
            ],
            "share_outside": plain(self.share_outside),
            "findings": [
                {key: plain(getattr(found, key)) for key in _FINDING_KEYS}
                for found in self.findings
            ],
            "predictors": self.predictors,
            "left_out": self.left_out,
            "notes": self.doubts + self.notes,
            "methods": self.methods,
        }

    @property
    def share_outside(self) -> float | None:
        outside = self.extrapolation
        return outside.share_outside if outside and outside.predictors else None

    @property
    def metric_name(self) -> str:
        return "AUC" if self.metric == "auc" else "R²"

    @property
    def summary(self) -> str:
        return (
            f"Predicting {self.response} from {listed(self.predictors, 8)}, with {self.model}, on "
            f"{self.rows_used:,} of {self.rows:,} rows."
        )
