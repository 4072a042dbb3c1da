"""The model to audit, with every step that learns inside it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from ..arrays import Floats, Integers
from .study import Study

# Above this many rows a forest is too slow, and boosted trees take over.
FOREST_ROWS = 10_000


@dataclass(frozen=True)
class Model:
    """An unfitted estimator, and the predictors in the form that it takes."""

    name: str
    estimator: Any
    X: Any
    is_readers: bool = False

    def predict(self, study: Study, train: Integers, test: Integers, seed: int) -> Floats:
        """Fit a fresh copy to `train`; return a column, or one for each class, for `test`."""
        y = study.y[train]
        if np.ptp(y) == 0:
            return np.repeat(study.targets[train[:1]], len(test), axis=0)
        estimator = clone(self.estimator)
        unseeded = {
            name: seed
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        }
        rows = self.X.iloc if isinstance(self.X, pd.DataFrame) else self.X
        estimator.set_params(**unseeded)
        if not study.classes:
            # Trees stop splitting when a response's units make its variance tiny.
            centre, unit = (0, 1) if self.is_readers else (y.mean(), y.std())
            predicted = estimator.fit(rows[train], (y - centre) / unit).predict(rows[test])
            return np.reshape(predicted * unit + centre, (len(test), 1))
        # A reader's model may weight classes by name, so it gets the real ones.
        names = study.classes if self.is_readers else list(range(len(study.classes)))
        estimator.fit(rows[train], np.array(names)[y.astype(int)])
        chances = np.zeros((len(test), len(names)))
        chances[:, list(map(names.index, estimator.classes_))] = estimator.predict_proba(rows[test])
        return chances


def default_model(study: Study) -> Model:
    """Trees, because they are flexible enough to exploit a leak, and accept gaps."""
    rows, columns = study.X.shape
    text = [at for at, dtype in enumerate(study.X.dtypes) if dtype.kind == "O"]
    # These numbers only stand for the labels. The encoders learn their order in each fold.
    X = study.X.apply(lambda c: c.factorize()[0] if c.dtype.kind == "O" else c).to_numpy(float)
    # Trees work in single precision, which cannot tell 5,418,661.1 from 5,418,661.2. A shift
    # and a change of units mend that, and cannot leak: trees split the same rows either way.
    X = X - np.nanmedian(X, axis=0)
    typical = [np.median(far) if (far := gaps[gaps > 0]).size else 1 for gaps in np.abs(X).T]
    X = np.clip(X / typical, -1e30, 1e30)
    if rows <= FOREST_ROWS:
        name = "a random forest of 50 trees"
        forest = RandomForestClassifier if study.classes else RandomForestRegressor
        tried = max(columns**0.5, min(columns / 3, 12))
        estimator = forest(50, max_features=min(1.0, (tried + 0.999) / columns))
        # On small tables, threads cost more than they save.
        estimator.set_params(n_jobs=-1 if rows > 2000 else 1)
    else:
        name = "gradient-boosted trees"
        boosted = HistGradientBoostingClassifier if study.classes else HistGradientBoostingRegressor
        estimator = boosted(
            learning_rate=0.2, max_iter=40, max_leaf_nodes=100, max_bins=127, early_stopping=False
        )
    if text:
        # One column for each common label, and the label's number for the rest.
        common = OneHotEncoder(max_categories=12, handle_unknown="ignore", sparse_output=False)
        numbered = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        encode = make_column_transformer((common, text), (numbered, text), remainder="passthrough")
        estimator = make_pipeline(encode, estimator)
    return Model(name, estimator, X)


def readers_model(study: Study, estimator: Any) -> Model:
    """A pipeline gets the table as it is. A bare estimator gets gaps filled and text encoded."""
    if not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise ValueError("model= must be a scikit-learn estimator or pipeline.")
    if isinstance(estimator, type):
        raise ValueError(f"model= must be an instance: write {estimator.__name__}().")
    if study.classes and not hasattr(estimator, "predict_proba"):
        raise ValueError("For a class response, model= needs a predict_proba method.")
    name, X = f"your {type(estimator).__name__}", study.X.fillna(np.nan)
    if not any(
        isinstance(part, Pipeline) for part in [estimator, *estimator.get_params().values()]
    ):
        text = [column for column in X.columns if X[column].dtype.kind == "O"]
        prepare = make_column_transformer(
            (OneHotEncoder(max_categories=200, handle_unknown="ignore", sparse_output=False), text),
            remainder=SimpleImputer(strategy="median", keep_empty_features=True),
        )
        estimator = make_pipeline(prepare, estimator)
    return Model(name, estimator, X, is_readers=True)
