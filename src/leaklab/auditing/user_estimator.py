"""The user's own model, with every step that learns kept inside the folds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.metadata_routing import get_routing_for_object

from ..arrays import Floats, Integers
from ..splitters.forward import ForwardFolds
from ..splitters.spatial import SpatialSplitter
from ..study.study import Study


def task_of(estimator: Any) -> str | None:
    if not hasattr(estimator, "__sklearn_tags__") or isinstance(estimator, type):
        return None
    if is_classifier(estimator):
        return "classification"
    return "regression" if is_regressor(estimator) else None


def picks_its_columns(estimator: Any) -> bool:
    """A pipeline gets the table as it is, and may ask for any column by name."""
    parts = [] if estimator is None else [estimator, *estimator.get_params().values()]
    return any(isinstance(part, Pipeline) for part in parts)


class UserEstimator:
    """A bare estimator gets its gaps filled and its text encoded."""

    runs_in_threads = False

    def __init__(self, study: Study, estimator: Any) -> None:
        if not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
            raise ValueError("model= must be a scikit-learn estimator or pipeline.")
        if isinstance(estimator, type):
            raise ValueError(f"model= must be an instance: write {estimator.__name__}().")
        if study.classes and not hasattr(estimator, "predict_proba"):
            raise ValueError("For a class response, model= needs a predict_proba method.")
        for name, value in estimator.get_params().items():
            if (
                name.rpartition("__")[2] == "cv"
                and isinstance(value, Iterable | PredefinedSplit)
                and not isinstance(value, str)
            ):
                raise ValueError(
                    "model= has ready-made folds, which cannot fit each set of training rows. Give "
                    "its cv= the splitter itself, and declare its group, coords or time here."
                )
        self.study, self.name = study, f"your {type(estimator).__name__}"
        self.settings = " ".join(repr(estimator).split())
        self.X = study.X.fillna(np.nan)
        if not picks_its_columns(estimator):
            text = [name for name in self.X.columns if self.X[name].dtype.kind == "O"]
            encode = OneHotEncoder(max_categories=200, handle_unknown="ignore", sparse_output=False)
            fill = SimpleImputer(strategy="median", keep_empty_features=True)
            prepare = make_column_transformer((encode, text), remainder=fill)
            estimator = make_pipeline(prepare, estimator)
            self.settings += ", with any gaps filled by medians and text encoded inside each fold"
        self.estimator = estimator
        # A model may weight classes by name, so it gets the real ones.
        self.y = np.array(study.classes)[study.y.astype(int)] if study.classes else study.y

    def predict(self, train: Integers, test: Integers, seed: int) -> Floats:
        if self.study.times is not None:
            # A TimeSeriesSplit inside the model counts on this order.
            train = train[np.argsort(self.study.times[train], kind="stable")]
        estimator, settings = clone(self.estimator), dict[str, Any]()
        for name, value in estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                settings[name] = seed
            elif hasattr(value, "split") and _needs_structure(value):
                settings[name] = _ReadyFolds(self._inner_splits(value, train), len(train))
        estimator.set_params(**settings).fit(self.X.iloc[train], self.y[train])
        if not (classes := self.study.classes):
            return np.reshape(estimator.predict(self.X.iloc[test]), (len(test), 1))
        chances = np.zeros((len(test), len(classes)))
        seen = list(map(np.array(classes).tolist().index, estimator.classes_))
        chances[:, seen] = estimator.predict_proba(self.X.iloc[test])
        return chances

    def _inner_splits(self, splitter: Any, train: Integers) -> list[Any]:
        """Split the training rows by their own groups, coordinates or dates."""
        study = self.study
        structure: Any = next(iter(study.groups.values()), None)
        option, is_named = "group", False
        if isinstance(splitter, SpatialSplitter):
            structure, option, is_named = study.coords, "coords", splitter.coords is not None
        elif isinstance(splitter, ForwardFolds):
            structure, option, is_named = study.dates, "time", splitter.date is not None
        if structure is None and not is_named:
            raise ValueError(f"its {type(splitter).__name__} needs you to declare {option}=.")
        named = pd.DataFrame({grouping.name: group for grouping, group in study.groups.items()})
        table = pd.concat([self.X, study.coords, study.dates, named], axis="columns")
        table = table.loc[:, ~table.columns.duplicated(keep="last")].iloc[train]
        groups = None if is_named else structure.take(train, axis=0)
        return list(splitter.split(table, self.y[train], groups))


def _needs_structure(splitter: Any) -> bool:
    if not hasattr(splitter, "get_metadata_routing"):
        return False
    return bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


@dataclass
class _ReadyFolds:
    """Folds made beforehand, which therefore reach estimators that pass on no groups."""

    splits: list[Any]
    rows: int

    def get_n_splits(self, *_: Any, **__: Any) -> int:
        return len(self.splits)

    def split(self, X: Any, *_: Any, **__: Any) -> Any:
        if X.shape[0] != self.rows:
            raise ValueError(
                "its grouped, spatial or forward folds come after a step that changes the rows, "
                "such as resampling or another search. Put them in the outermost search."
            )
        return iter(self.splits)
