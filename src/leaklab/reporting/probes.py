"""The probe's verdict, in words."""

import textwrap
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from ..probing.verdict import Measured, Verdict
from ..wording import number
from .sentences import LESSONS, say

_KINDS = {
    "added": (
        "",
        "If the script made them, as oversampling and SMOTE do, the score is partly about made-up "
        "rows. Add rows after the split, to the training rows alone, and score only real ones. If "
        "they are background points or other real data, put them in the table, and probe again.",
        ["copies"],
    ),
    "own": (
        "its own response",
        "Look for a missing test set, or for a step that uses the response before the split: "
        "screening predictors, tuning, oversampling, encoding a factor, filling gaps or dropping "
        "outliers. Move each such step inside the folds.",
        ["your-script", "screening", "tuning", "preprocessing", "copies"],
    ),
    "copies": (
        "the response that it shares with its copies in the table",
        "Copies of a row are on both sides of the split. Keep one of each, or hold them out "
        "together; leaklab audit lists them.",
        ["copies"],
    ),
    "group": (
        "the other rows of its {column}",
        "The folds split each {column}, or a step before the split learned from its responses. "
        "If the model is for a new {column}, hold each one out whole.",
        ["groups"],
    ),
    "future": (
        "rows with a later {column}",
        "The folds train on the future, or a step such as smoothing looks ahead. If the model "
        "is for forecasts, train only on earlier dates.",
        ["time"],
    ),
}
_SCALE = "An echo is 0 if predictions ignore those responses, and 1 if they repeat them."
_ABOVE_ZERO = (
    " The interval is above zero, but a verdict takes more: the probe looks many times, and allows "
    "for the small echo that stratified folds give. Check the script for this leak by eye."
)
_BLIND_SPOTS = (
    "The probe cannot see a predictor that is a proxy of the response, a step that ignores the "
    "response, nearness in space, a group or time that you did not name, a step whose result the "
    "script keeps from an earlier run, anything that was done before the table was saved, or a "
    "choice made after the predictions were saved. It can miss a tuned threshold, and rows dropped "
    "for their response."
)


class Echo(Measured):
    """How far predictions followed one kind of response that they must not see.

    Attributes:
        kind: "own", "group", "future" or "copies". For "added", which is no echo, the three
            numbers are the mean, least and greatest share of scored rows that are not in the table.
        column: The group or the time, for those kinds.
        echo: The change in a prediction, for each unit of change in those responses.
        low: The lower end of the echo's 95% confidence interval.
        high: Its upper end.
        leaks: Whether the echo is too large for chance.
    """

    @property
    def lessons(self) -> list[str]:
        return _KINDS[self.kind][2]

    @property
    def message(self) -> str:
        what, advice = (text.format(column=self.column) for text in _KINDS[self.kind][:2])
        lesson = f"See the lesson “{LESSONS[self.lessons[0]]}”."
        if self.kind == "added":
            share = f"About {self.echo:.0%}" if self.echo >= 0.01 else "Some"
            return f"{share} of the scored rows are not in the table. {advice} {lesson}"
        digits = 2 if max(abs(self.low), abs(self.high)) >= 0.1 else 3
        echo, low, high = (number(value, digits) for value in (self.echo, self.low, self.high))
        size = f"echo {echo} (95% interval {low} to {high})"
        if not self.leaks:
            missed = number(max(self.high, self.high - self.echo), digits)
            return (
                f"No clear sign that a row's prediction follows {what}: {size}. A leak with an "
                f"echo below about {missed} could have been missed."
            ) + _ABOVE_ZERO * (round(self.low, digits) > 0)
        return f"A row's prediction follows {what}: {size}. {advice} {lesson}"


@dataclass(frozen=True, repr=False)
class Probe:
    """The result of `probe`. Print it for the verdict in words; `to_dict()` gives it as data.

    Attributes:
        leaks: Whether any prediction followed a response that it must not see.
        findings: The echoes that show a leak, in the order to repair them. Each has a `kind`
            ("own", "copies", "group" or "future"), an `echo`, and the `low` and `high` ends of its
            95% interval. The kind "added" is for scored rows that are not in the table, and its
            `echo` is their share.
        echoes: Every echo that was measured, leak or not.
        runs: How many times the analysis ran.
        rows: How many rows had their predictions tested.
        notes: Rows that were left out, and anything that was assumed.
    """

    leaks: bool
    findings: list[Echo]
    echoes: list[Echo]
    runs: int
    rows: int
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        def described(echoes: list[Echo]) -> list[dict[str, Any]]:
            return [asdict(e) | {"lessons": e.lessons, "message": e.message} for e in echoes]

        return asdict(self) | {
            "findings": described(self.findings),
            "echoes": described(self.echoes),
        }

    def _in_words(self) -> tuple[str, list[str], list[str]]:
        verdict = "The analysis leaks." if self.leaks else "No leak showed."
        summary = f"{verdict} It ran {self.runs} times, and {self.rows:,} rows were tested."
        items = [echo.message for echo in self.findings + [e for e in self.echoes if not e.leaks]]
        return summary, items, [" ".join([_SCALE, *self.notes]), _BLIND_SPOTS]

    def __repr__(self) -> str:
        summary, items, closing = self._in_words()
        listing = "\n".join(
            textwrap.fill(item, 79, initial_indent="- ", subsequent_indent="  ") for item in items
        )
        return "\n\n".join([summary, listing, *(textwrap.fill(text, 79) for text in closing)])

    def _repr_html_(self) -> str:
        summary, items, closing = self._in_words()
        listing = "".join(f"<li>{escape(item)}</li>" for item in items)
        rest = "".join(f"<p>{escape(text)}</p>" for text in closing)
        return f'<div class="audit"><p><b>{summary}</b></p><ul>{listing}</ul>{rest}</div>'


def probe_of(verdict: Verdict) -> Probe:
    findings, echoes = (
        [Echo(**vars(e)) for e in each] for each in (verdict.findings, verdict.echoes)
    )
    notes = list(map(say, verdict.notes))
    return Probe(bool(findings), findings, echoes, verdict.runs, verdict.rows, notes)
