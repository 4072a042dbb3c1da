"""The model that an audit uses unless the user brings one."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
import sklearn
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.tree import ExtraTreeRegressor

from ..arrays import Floats, Integers
from ..study.study import Study

# Above this many rows a forest is too slow, and boosted trees take over.
FOREST_ROWS = 10_000
_TREES = 50
# Leaves of one row would fit so much noise that a leak in rare presences is drowned.
_LEAF = 2
_BOOSTING = {"learning_rate": 0.2, "max_iter": 40, "max_leaf_nodes": 100, "max_bins": 127}


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> str:
        """Enough detail for a paper's methods."""

    @property
    def runs_in_threads(self) -> bool: ...

    def predict(self, train: Integers, test: Integers, seed: int) -> Floats:
        """Fit afresh to `train`; return a column, or one for each class, for `test`."""


def default_model(study: Study) -> Model:
    """Trees, because they are flexible enough to exploit a leak, and need no tuning."""
    table = study.ranked
    is_label = np.array([dtype.kind != "f" for dtype in table.dtypes])
    # Numbers keep only their order, with −1 for missing. Labels get any number for now.
    codes = np.column_stack(
        [
            pd.factorize(table[name], not label, not label)[0]
            for name, label in zip(table, is_label, strict=True)
        ]
    )
    labels = {int(at): codes[:, at] for at in np.flatnonzero(is_label)}
    if len(codes) > FOREST_ROWS:
        return _Boosting(study, codes.astype(np.float32), labels)
    lowest, highest = (rankdata(codes, method, axis=0).astype(np.intp) for method in ("min", "max"))
    return _Forest(study, codes.argsort(axis=0), lowest - 1, highest, codes < 0, labels)


def _renumber(X: Any, labels: dict[int, Integers], rng: np.random.RandomState) -> None:
    """Number each column's labels at random, so that their order means nothing."""
    for at, codes in labels.items():
        X[:, at] = rng.permutation(codes.max() + 1)[codes]


@dataclass(frozen=True)
class _Forest:
    """Extremely randomised trees, on each predictor's ranks among the training rows.

    The trees are grown one by one because, on small tables, scikit-learn's forest spends most of
    its time on checks, during which no other fold can run.
    """

    study: Study
    # For each predictor: the rows in order, and where each row's ties begin and end in that order.
    order: Integers
    first: Integers
    last: Integers
    missing: Any
    labels: dict[int, Integers]
    name: str = f"a forest of {_TREES} extremely randomised trees"
    runs_in_threads: bool = True

    @property
    def tried(self) -> int:
        count = self.order.shape[1]
        return int(np.ceil(max(count**0.5, min(count / 3, 12))))

    @property
    def settings(self) -> str:
        return (
            f"on the predictors' ranks, trying {self.tried} at each split, with at least "
            f"{_LEAF} rows in a leaf"
        )

    def predict(self, train: Integers, test: Integers, seed: int) -> Floats:
        X, targets = self._ranks(train)[np.r_[train, test]], self.study.targets[train]
        labels = {at: codes[np.r_[train, test]] for at, codes in self.labels.items()}
        is_binary = targets.shape[1] == 2
        # Trees stop splitting when a response's units make its variance tiny.
        centre, unit = (0, 1) if self.study.classes else (targets.mean(), targets.std())
        y = ((targets[:, is_binary:] - centre) / unit).round(6)
        rng = np.random.RandomState(seed)
        tree = ExtraTreeRegressor(min_samples_leaf=_LEAF, max_features=self.tried, random_state=rng)
        total = np.zeros((len(test), y.shape[1]))
        with sklearn.config_context(skip_parameter_validation=True):
            for _ in range(_TREES):
                _renumber(X, labels, rng)
                tree.fit(X[: len(train)], y, check_input=False)
                total += tree.tree_.predict(X[len(train) :]).reshape(total.shape)
        predicted: Floats = total / _TREES * unit + centre
        return np.c_[1 - predicted, predicted] if is_binary else predicted

    def _ranks(self, train: Integers) -> Any:
        in_training = np.bincount(train, minlength=len(self.order))[self.order]
        below = np.pad(in_training.cumsum(axis=0), [(1, 0), (0, 0)])
        ranks = sum(np.take_along_axis(below, ends, axis=0) for ends in (self.first, self.last))
        # Far enough below the rest for a random cut to set the gaps apart.
        return np.where(self.missing, -len(train) / 2, ranks).astype(np.float32)


@dataclass(frozen=True)
class _Boosting:
    study: Study
    X: Any
    labels: dict[int, Integers]
    name: str = "gradient-boosted trees"
    settings: str = ", ".join(f"{name}={value}" for name, value in _BOOSTING.items())
    # It uses every core by itself.
    runs_in_threads: bool = False

    def predict(self, train: Integers, test: Integers, seed: int) -> Floats:
        X, y, classes = self.X.copy(), self.study.y[train], self.study.classes
        _renumber(X, self.labels, np.random.RandomState(seed))
        model = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
            **_BOOSTING, early_stopping=False, random_state=seed
        )
        if not classes:
            model.fit(X[train], ((y - y.mean()) / y.std()).round(6))
            return np.reshape(model.predict(X[test]) * y.std() + y.mean(), (len(test), 1))
        model.fit(X[train], y.astype(int))
        chances = np.zeros((len(test), len(classes)))
        chances[:, model.classes_] = model.predict_proba(X[test])
        return chances
