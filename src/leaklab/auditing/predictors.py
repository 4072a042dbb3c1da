"""Choose the predictors, and say why each other column was left out."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.stats import f_oneway

from ..reading.times import days
from ..reading.values import Column, Reader, UnclearColumnError, distinct_texts
from ..splitters.axes import likely_pair
from ..wording import listed
from .identifiers import is_identifier, is_named_as_identifier
from .options import quoted

_DATES = "dates, so not predictors (declare them with --time, or keep them with --include)"
_IDENTIFIERS = "identifiers or free text (keep them with --include)"
_COUNTERS = "identifiers, or numbers that count the rows (keep them with --include)"
_CODE = re.compile(r"\w*[^\W\d]\w*[ ._/-]?\d[\w./-]*|\d+([a-zA-Z]|([-/_]\w+)+)|\d+")


class NoPredictorsError(ValueError):
    """Every column has another role, or was left out."""


def choose_predictors(
    reader: Reader,
    table: pd.DataFrame,
    response: Column,
    chosen: Collection[str],
    left_out: list[str],
) -> tuple[pd.DataFrame, list[str]]:
    """The usable columns, and doubts. Those in `chosen` stay even if they look like identifiers."""
    read: dict[str, Column] = {}
    unclear: dict[str, UnclearColumnError] = {}
    for name in table.columns:
        try:
            read[name] = reader.values(table[name])
        except UnclearColumnError as error:
            read[name], unclear[name] = table[name], error
    # A repeated row repeats its identifier too.
    single = ~_repeated_rows([response, *read.values()])
    coordinates = likely_pair(reader.source.table.columns.drop(str(response.name)))
    kept: dict[str, Column] = {}
    dropped: dict[str, list[str]] = {}
    for name, column in read.items():
        if name in unclear:
            reason = "" if name in chosen else _why_not_worth_asking(column[single], unclear[name])
        elif not (reason := _why_useless(column)) and name not in chosen:
            reason = _why_not_by_default(column[single], coordinates)
        if reason:
            dropped.setdefault(reason, []).append(repr(name))
        else:
            kept[name] = days(column) if column.dtype.kind == "M" else column
    if undecided := {name: error for name, error in unclear.items() if name in kept}:
        raise _needing_a_decision(undecided)
    left_out += [f"{listed(names, 12)}: {reason}." for reason, names in dropped.items()]
    if not kept:
        raise NoPredictorsError(
            "No predictors are left. Group, time and coordinate columns are predictors only if "
            "you name them with --include or --predictors. " + " ".join(left_out)
        )
    counters = {name: read[name] for name in read if repr(name) in dropped.get(_COUNTERS, [])}
    return pd.DataFrame(kept), _left_out_but_telling(counters, response)


def _repeated_rows(columns: list[Column]) -> Column:
    """Rows that repeat another in every varied column, whatever their `source` says."""
    varied = [column for column in columns[1:] if column.nunique() > 10]
    # Alone, a column of site numbers would make most visits repeats.
    compared = [columns[0], *varied] if len(varied) > 1 else columns
    return pd.concat(compared, axis="columns", ignore_index=True).duplicated()


def _needing_a_decision(unclear: dict[str, UnclearColumnError]) -> ValueError:
    by_problem: dict[str, list[str]] = {}
    for error in unclear.values():
        by_problem.setdefault(error.problem, []).append(error.where)
    lines = [f"Column {listed(where, 40)}, {problem}" for problem, where in by_problem.items()]
    exclude = quoted(["--exclude", *list(unclear)[:200]])
    return ValueError("\n".join([*lines, f"To go on without, add {exclude} (exclude= in Python)."]))


def _why_not_worth_asking(typed: Column, error: UnclearColumnError) -> str:
    if error.kind == "dates":
        return _DATES
    texts = [text for text in distinct_texts(typed)[1] if text]
    are_codes = len(texts) > 0.9 * typed.notna().sum() and all(map(_CODE.fullmatch, texts))
    is_named_so = is_named_as_identifier(typed.name) and 2 * len(texts) > len(typed)
    return _IDENTIFIERS if error.kind == "numbers" and (are_codes or is_named_so) else ""


def _why_useless(column: Column) -> str:
    if not column.count():
        return "empty"
    return "the same in every row" if column.nunique(dropna=False) == 1 else ""


def _why_not_by_default(column: Column, coordinates: Collection[object]) -> str:
    if column.dtype.kind == "M":
        return _DATES
    if not is_identifier(column, coordinates):
        return ""
    return _IDENTIFIERS if column.dtype == object else _COUNTERS


def _left_out_but_telling(counters: dict[str, Column], response: Column) -> list[str]:
    """A doubt for each supposed identifier that the response follows."""
    y = response.rank() if response.dtype.kind == "f" else response == min(response, key=str)
    doubts = []
    for name, column in sorted(counters.items()):
        # In fifths, so that a humped response shows too.
        fifths = (
            values for _, values in y.astype(float).groupby(np.ceil(5 * column.rank(pct=True)))
        )
        if f_oneway(*fifths).pvalue < 0.001:
            doubts.append(
                f"{name!r} was left out as an identifier or row number, but the response follows "
                "it. If it is a real predictor, give it to --include. If it is only the order of "
                "the rows, they may be sorted, or come in groups or along a trend."
            )
    return doubts
