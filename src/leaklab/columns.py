"""Find the columns that a reader names, and say what was meant when one is mistyped."""

import difflib
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd


def no_such_column(name: Hashable, available: Iterable[Hashable]) -> ValueError:
    """The error for a missing column, with the nearest names."""
    known = {str(other).casefold(): str(other) for other in available}
    nearest = difflib.get_close_matches(str(name).casefold(), known, n=3, cutoff=0.3)
    listed = ", ".join(repr(known[other]) for other in nearest or list(known)[:8])
    hint = "The nearest names are" if nearest else "The names include"
    return ValueError(f"There is no column {name!r}. {hint} {listed}.")


def travelling(X: Any, groups: Any, names: Sequence[str | int] | None, what: str) -> pd.DataFrame:
    """Values that travel with the rows: named columns or index levels of `X`, or `groups`."""
    if names is None:
        if groups is None:
            raise ValueError(
                f"The splitter needs {what}. Name their columns in X, or pass them as groups=. "
                'In a nested search, pass params={"groups": ...} as well.'
            )
        found = pd.DataFrame(groups)
    elif isinstance(X, pd.DataFrame):
        found = pd.DataFrame({name: _column_or_level(X, name) for name in names})
    elif all(isinstance(name, int) for name in names):
        found = pd.DataFrame(np.asarray(X)[:, np.array(names)])
    else:
        raise ValueError(f"X has no column names. Give {what} by position, or as groups=.")
    if X is not None and len(found) != np.shape(X)[0]:
        raise ValueError(f"X has {np.shape(X)[0]} rows, but there are {what} for {len(found)}.")
    if missing := int(found.isna().any(axis="columns").sum()):
        raise ValueError(f"The {what} are missing in {missing} of {len(found)} rows.")
    return found.reset_index(drop=True)


def _column_or_level(X: pd.DataFrame, name: str | int) -> Any:
    if name in X.columns:
        return X[name].array
    if name in X.index.names:
        return X.index.get_level_values(name).array
    if isinstance(name, int):
        return X.iloc[:, name].array
    raise no_such_column(name, [*X.columns, *filter(None, X.index.names)])
