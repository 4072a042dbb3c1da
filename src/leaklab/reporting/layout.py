"""An audit's results in words: the parts that text and HTML share, and the text itself."""

import math
import textwrap

from tabulate import tabulate

from ..wording import number
from .contents import Contents

_NO_FINDING = "Nothing stood out. That does not show that your score is honest."
_BLIND_SPOTS = (
    "An audit sees the table, not your script. It cannot see predictors screened, models tuned or "
    "gaps filled before the split (leaklab probe tests for those), near copies, a "
    "moderate proxy, a structure with no column, or a change that no column records."
)


def key(results: Contents) -> str:
    units = "; ".join(f"{s.units} ({s.name})" for s in results.scores if s.interval)
    return (
        "Higher is better. No skill: always predicting the training rows' average, which a model "
        "must beat even where both are below zero."
    ) + (
        " The interval holds the score on fresh data about 9 times in 10 or more, if these are "
        f"independent: {units}."
    ) * bool(units)


def shown(score: float) -> str:
    return "none" if math.isnan(score) else number(score, 2)


def score_table(results: Contents) -> tuple[list[str], list[list[str]]]:
    """The header and rows of the table of scores, as text."""
    rows = []
    for s in results.scores:
        interval = " to ".join(map(shown, s.interval)) if s.interval else "none"
        rows.append([s.scheme, s.question, shown(s.score), interval, shown(s.baseline)])
    return ["Folds", "Predicting", results.metric_name, "Interval", "No skill"], rows


def sections(results: Contents) -> dict[str, list[str]]:
    """The lists below the table, by heading. An item may end in a command, on its own line."""
    found = {
        "Findings, worst first": [finding.message for finding in results.findings],
        "Findings": [] if results.findings or results.doubts else [_NO_FINDING],
        "Not a finding, but not cleared": results.doubts,
        "Notes": results.notes,
        "Left out or changed": results.left_out,
        "What this cannot see": [_BLIND_SPOTS],
    }
    return {heading: items for heading, items in found.items() if items}


def as_text(results: Contents) -> str:
    header, rows = score_table(results)
    table = tabulate(
        rows,
        header,
        disable_numparse=True,
        colalign=["left", "left", "right", "right", "right"],
        maxcolwidths=[None, 32, None, None, None],
    )
    parts = [textwrap.fill(results.summary, 79), table, textwrap.fill(key(results), 79)]
    parts += ["\n".join([name, *map(_item, items)]) for name, items in sections(results).items()]
    return "\n\n".join(parts)


def _item(item: str) -> str:
    prose, _, command = item.partition("\n")
    lines = textwrap.wrap(prose, 77, break_on_hyphens=False, break_long_words=False)
    return "- " + "\n  ".join(lines) + f"\n    {command}" * bool(command)
