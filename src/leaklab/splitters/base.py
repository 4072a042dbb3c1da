"""What all our splitters share: scikit-learn's interface, and finding places and dates."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from ..columns import no_such_column
from ..reading.frames import in_pandas


class Splitter(BaseCrossValidator):  # type: ignore[misc]
    # Receive groups= when metadata routing is switched on, too.
    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}
    n_splits: int

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits


def row_values(X: Any, groups: Any, names: Sequence[str | int] | None, what: str) -> pd.DataFrame:
    """Values that go with the rows: named columns or index levels of `X`, or `groups`."""
    X, groups = in_pandas(X), in_pandas(groups)
    if names is None:
        if groups is None:
            raise ValueError(
                f"The splitter needs {what}. Name their columns in X, or pass them as groups=. "
                'In a nested search, pass params={"groups": ...} as well.'
            )
        found = pd.DataFrame(groups)
    elif any(np.ndim(name) for name in names):
        raise ValueError(f"The {what} must be named by a column of X, and not given as values.")
    elif isinstance(X, pd.DataFrame):
        found = pd.DataFrame({name: _column_or_level(X, name) for name in names})
    elif all(isinstance(name, int) for name in names):
        found = pd.DataFrame(np.asarray(X)[:, np.array(names)])
    else:
        raise ValueError(
            f"X reached the splitter as an array, so the {what} cannot be found by name. Pass a "
            "DataFrame. If you did, the estimator dropped its names, as LassoCV and RFECV do: "
            "give it ready-made folds, cv=list(splitter.split(X, y)), or use GridSearchCV."
        )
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
