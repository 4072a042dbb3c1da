"""Choose the predictors, and say why each other column was left out."""

import shlex
from collections.abc import Collection, Mapping

import pandas as pd

from ..notes import Note
from ..reading.parsing import Column, UnclearColumnError
from ..reading.times import days
from ..wording import listed


def choose_predictors(
    offered: pd.DataFrame,
    chosen: Collection[str],
    identifiers: Collection[str],
    unclear: Mapping[str, UnclearColumnError],
) -> tuple[pd.DataFrame, list[Note]]:
    """Those in `chosen` stay even if they are dates or identifiers."""
    kept: dict[str, Column] = {}
    dropped: dict[str, list[str]] = {}
    for name in offered.columns:
        column = offered[name]
        is_date = column.dtype.kind == "M" or (name in unclear and unclear[name].kind == "dates")
        if column.nunique(dropna=False) == 1:
            dropped.setdefault("constant" if column.count() else "empty", []).append(name)
        elif name not in chosen and is_date:
            dropped.setdefault("dates", []).append(name)
        elif name not in chosen and name in identifiers:
            kind = "identifiers" if column.dtype == object else "counters"
            dropped.setdefault(kind, []).append(name)
        else:
            kept[name] = days(column) if column.dtype.kind == "M" else column
    notes = [Note(kind, columns=names) for kind, names in dropped.items()]
    return pd.DataFrame(kept, offered.index), notes


def needing_a_decision(unclear: Mapping[str, UnclearColumnError]) -> ValueError:
    by_problem: dict[str, list[str]] = {}
    for error in unclear.values():
        by_problem.setdefault(error.problem, []).append(error.where)
    lines = [f"Column {listed(where, 40)}, {problem}" for problem, where in by_problem.items()]
    exclude = shlex.join(["--exclude", *list(unclear)[:200]])
    return ValueError("\n".join([*lines, f"To go on without, add {exclude} (exclude= in Python)."]))
