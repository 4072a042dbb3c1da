"""What an audit found, as data and as text."""

import math
import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tabulate import tabulate

from ..estimate import number

if TYPE_CHECKING:
    import plotnine

LESSONS = {
    "groups": "Repeated visits",
    "space": "Space",
    "time": "Time",
    "copies": "Duplicates and oversampling",
    "proxies": "Predictors you will not have",
}
NO_FINDING = "Nothing stood out. That does not show that your score is honest."
BLIND_SPOTS = (
    "An audit sees the table, not your script. It cannot see predictors screened, models tuned or "
    "gaps filled before the split (leaklab.null_check tests for some of these), near copies, a "
    "moderate proxy, a structure with no column, or new conditions."
)


@dataclass(frozen=True)
class Score:
    """One scheme's mean score, its range over splits, and the no-skill baseline."""

    scheme: str
    columns: list[str]
    question: str
    score: float
    low: float
    high: float
    baseline: float


@dataclass(frozen=True)
class Finding:
    """One problem, with its repair and the lesson that explains it."""

    kind: str
    columns: list[str]
    problem: str
    repair: str
    lesson: str
    severity: float

    @property
    def message(self) -> str:
        return f"{self.problem} {self.repair} See the lesson “{LESSONS[self.lesson]}”."


@dataclass(frozen=True, repr=False)
class Report:
    """The result of `audit`. Print it, or show it in a notebook.

    Attributes:
        scores: A `Score` for each scheme: `scheme`, `columns`, `question`, `score`, `low`, `high`
            and `baseline`. A score that is undefined is NaN.
        findings: Each `Finding`, worst first: `kind`, `columns` and `message`, which joins its
            `problem`, `repair` and lesson.
        left_out: The rows and columns that were not used, and why.
        notes: What to know when reading the scores.
        folds: A table with each input row's fold under each scheme, from the first repeat.
    """

    response: str
    rows: int
    rows_used: int
    task: str
    metric: str
    model: str
    predictors: list[str]
    repeats: int
    scores: list[Score]
    findings: list[Finding]
    left_out: list[str]
    notes: list[str]
    folds: pd.DataFrame = field(compare=False)
    inputs: list[Path] = field(default_factory=list, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, as `leaklab audit --json` prints it."""

        def plain(value: Any) -> Any:
            if isinstance(value, float):
                return None if math.isnan(value) else round(value, 4)
            return value

        return {
            "rows": self.rows,
            "rows_used": self.rows_used,
            "task": self.task,
            "metric": self.metric,
            "scores": [{key: plain(v) for key, v in vars(score).items()} for score in self.scores],
            "findings": [
                {"kind": found.kind, "columns": found.columns, "message": found.message}
                for found in self.findings
            ],
            "predictors": self.predictors,
            "left_out": self.left_out,
            "notes": self.notes,
        }

    def figure(self) -> "plotnine.ggplot":
        """The scores with their ranges and baselines, as a plotnine figure."""
        from .display import figure  # plotnine is slow to load, and a terminal does not need it

        return figure(self)

    def write_folds(self, path: str | Path) -> None:
        """Write `folds` as CSV. The only file that it will replace is one of earlier folds."""
        check_output(Path(path), self.inputs)
        table = self.folds.astype(object).rename(columns=_as_text)
        table = table.map(lambda value: "NA" if pd.isna(value) else _as_text(value))
        table.to_csv(Path(path).expanduser(), index=False, lineterminator="\n")

    @property
    def metric_name(self) -> str:
        return "AUC" if self.metric == "auc" else "R²"

    @property
    def summary(self) -> str:
        shown = ", ".join(self.predictors[:8])
        more = f" and {len(self.predictors) - 8:,} more" if len(self.predictors) > 8 else ""
        return (
            f"Predicting {self.response} from {shown}{more}, with {self.model}, on "
            f"{self.rows_used:,} of {self.rows:,} rows."
        )

    @property
    def key(self) -> str:
        return (
            f"Higher is better. The range is over {self.repeats} splits of these rows; it is not "
            "a confidence interval. No skill: always predicting the training rows' average, "
            "which a model must beat even where both are below zero."
        )

    def score_table(self) -> tuple[list[str], list[list[str]]]:
        """The header and rows of the table of scores, as text."""

        def text(value: float) -> str:
            return "none" if math.isnan(value) else number(value, 2)

        rows = [
            [
                s.scheme,
                s.question,
                text(s.score),
                f"{text(s.low)} to {text(s.high)}",
                text(s.baseline),
            ]
            for s in self.scores
        ]
        return ["Folds", "Predicting", self.metric_name, "Range", "No skill"], rows

    def sections(self) -> dict[str, list[str]]:
        """The lists below the table, by heading."""
        sections = {
            "Findings, worst first": [found.message for found in self.findings],
            "Findings": [] if self.findings else [NO_FINDING],
            "Notes": self.notes,
            "Left out or changed": self.left_out,
            "What this cannot see": [BLIND_SPOTS],
        }
        return {heading: items for heading, items in sections.items() if items}

    def __repr__(self) -> str:
        header, rows = self.score_table()
        table = tabulate(
            rows,
            header,
            disable_numparse=True,
            colalign=["left", "left", "right", "right", "right"],
            maxcolwidths=[None, 32, None, None, None],
        )
        parts = [textwrap.fill(self.summary, 79), table, textwrap.fill(self.key, 79)]
        for heading, items in self.sections().items():
            listed = (
                textwrap.fill(item, 79, initial_indent="- ", subsequent_indent="  ")
                for item in items
            )
            parts.append("\n".join([heading, *listed]))
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        from .display import as_html

        return as_html(self)


def check_output(path: Path, inputs: list[Path]) -> None:
    path = path.expanduser()
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input of the audit. Write the folds to another file.")
    if path.is_dir() or not path.parent.is_dir() or path.suffix.lower().startswith(".xls"):
        raise ValueError(f"Cannot write {path}: name a CSV file in a folder that exists.")
    if path.is_file():
        with path.open("rb") as old:
            header = old.readline(100_000)
        if header and b",fold_random" not in header:
            raise ValueError(
                f"{path} exists, and holds something other than folds. Pick a new name."
            )


def _as_text(value: Any) -> Any:
    """Stop a spreadsheet from running a label as a formula."""
    if not isinstance(value, str) or re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?", value):
        return value
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
