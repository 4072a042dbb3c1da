"""Analyses as ecologists write them with scikit-learn, each with a simulated table to run on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from sklearn import ensemble, linear_model, neighbors
from sklearn import model_selection as cv
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler, TargetEncoder, scale

from leaklab.arrays import Floats

from .tables import Rng, hard_response

AMOUNTS = ("mass", "skewed", "counts", "zeros")
CLASSES = ("presence", "rare", "habitat")
ANY = AMOUNTS + CLASSES
Splits = Iterable[tuple[Any, Any]]


@dataclass
class Study:
    """A table, its analysis, and what the reader declares to the probe."""

    table: pd.DataFrame
    analysis: Callable[[pd.DataFrame], Any]
    method: str
    declared: dict[str, Any] = field(default_factory=dict)
    # For tuning: the reported and the fresh RMSE, on a new table of the same design.
    errors_on_new_table: Callable[[], tuple[float, float]] | None = None


def size(rng: Rng, most: int = 300) -> int:
    return int(np.exp(rng.uniform(np.log(60), np.log(most))))


def field_table(rng: Rng, X: Floats, form: str, effect: Floats | float = 0) -> pd.DataFrame:
    """Predictors x0, x1 ..., of which the first three matter, and a response `y`."""
    z = X[:, :3] @ rng.normal(0, 0.5, 3) + effect + rng.normal(0, rng.uniform(0.5, 1), len(X))
    z = (z - z.mean()) / z.std()
    commonest = rng.uniform(0.85, min(0.95, 1 - 7 / len(z)))
    y = {
        "mass": (50 + 10 * z).round(1),
        "skewed": np.exp(2 + z).round(2),
        "counts": rng.poisson(np.exp(1.2 + 0.7 * z)),
        "zeros": hard_response(rng, z, "zeros"),
        "presence": (z > rng.uniform(0, 0.6)).astype(int),
        "rare": (z.argsort().argsort() >= commonest * len(z) - 1).astype(int),
        "habitat": np.array(["fen", "bog", "heath"])[np.digitize(z, [-0.5, 0.6])],
    }[form]
    if form in ("presence", "rare") and rng.random() < 0.4:
        y = np.where(y, "present", "absent")
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y)


def estimator(rng: Rng, name: str, form: str, seed: int | None) -> Any:
    trees, near = int(rng.integers(15, 19)), int(rng.integers(3, 10))
    forest = {"n_estimators": trees, "min_samples_leaf": rng.choice([1, 3]), "random_state": seed}
    boosting = {"n_estimators": 15, "learning_rate": 0.2, "max_depth": 2, "random_state": seed}
    if form in CLASSES:
        return {
            "forest": ensemble.RandomForestClassifier(**forest),
            "boosting": ensemble.GradientBoostingClassifier(**boosting),
            "knn": neighbors.KNeighborsClassifier(near),
            "linear": linear_model.LogisticRegression(),
        }[name]
    is_glm = form in ("counts", "zeros") and rng.random() < 0.5
    return {
        "forest": ensemble.RandomForestRegressor(max_features=0.4, **forest),
        "boosting": ensemble.GradientBoostingRegressor(**boosting),
        "knn": neighbors.KNeighborsRegressor(near),
        "linear": linear_model.PoissonRegressor(alpha=0.1) if is_glm else linear_model.Ridge(),
    }[name]


@dataclass(frozen=True)
class Method:
    """The choices that vary from one ecologist to the next."""

    name: str
    form: str
    model: Any
    logged: bool
    probabilities: bool
    stratified: bool
    folds: int
    seed: int | None

    @classmethod
    def draw(cls, rng: Rng, forms: tuple[str, ...] = ANY, name: str = "") -> "Method":
        form = str(rng.choice(forms))
        name = name or rng.choice(["forest", "boosting", "knn", "linear"], p=[0.2, 0.1, 0.3, 0.4])
        seed = int(rng.integers(1000)) if rng.random() < 0.75 else None
        return cls(
            name,
            form,
            estimator(rng, name, form, seed),
            logged=form in ("skewed", "counts", "zeros") and rng.random() < 0.5,
            probabilities=form in CLASSES and rng.random() < 0.7,
            stratified=form == "rare" or (form in CLASSES and rng.random() < 0.7),
            folds=min(int(rng.integers(3, 6)), 3 if name == "forest" else 5),
            seed=seed,
        )

    def __str__(self) -> str:
        choices = [key for key in ("logged", "probabilities", "stratified") if getattr(self, key)]
        return " ".join([self.name, self.form, *choices, *["unseeded"] * (self.seed is None)])

    def read(self, table: pd.DataFrame) -> tuple[Floats, Any]:
        y = table["y"].to_numpy()
        return table.filter(regex="^x").to_numpy(float), np.log1p(y) if self.logged else y

    def splitter(self) -> Any:
        kind = cv.StratifiedKFold if self.stratified else cv.KFold
        return kind(self.folds, shuffle=True, random_state=self.seed)

    def after(self, step: Any) -> "Method":
        return replace(self, model=make_pipeline(step, self.model))

    def held_out(self, X: Any, y: Any, splits: Splits | None = None) -> Any:
        """A prediction for each row, missing where the row was not tested."""
        parts: list[Any] = []
        for train, test in self.splitter().split(X, y) if splits is None else splits:
            fitted = clone(self.model).fit(X[train], y[train])
            if not self.probabilities:
                parts.append(pd.Series(fitted.predict(X[test]), test))
            elif len(fitted.classes_) == 2:
                parts.append(pd.Series(fitted.predict_proba(X[test])[:, 1], test))
            else:
                parts.append(pd.DataFrame(fitted.predict_proba(X[test]), test))
        return pd.concat(parts).reindex(range(len(y))).to_numpy()

    def cross_validate(self, table: pd.DataFrame) -> Any:
        return self.held_out(*self.read(table))

    def plain_table(self, rng: Rng, columns: int = 0) -> pd.DataFrame:
        X = rng.normal(size=(size(rng), columns or rng.integers(4, 13)))
        return field_table(rng, X, self.form)


def cross_validated(rng: Rng, method: Method) -> Study:
    return Study(method.plain_table(rng), method.cross_validate, str(method))


def forests(rng: Rng) -> Study:
    return cross_validated(rng, Method.draw(rng, name="forest"))


def rare_classes(rng: Rng) -> Study:
    return cross_validated(rng, Method.draw(rng, ("rare",)))


def zero_inflated(rng: Rng) -> Study:
    return cross_validated(rng, Method.draw(rng, ("zeros",)))


def repeated(rng: Rng) -> Study:
    """The mean of two unseeded cross-validations, scaled inside the folds."""
    method = Method.draw(rng, name=rng.choice(["knn", "linear"])).after(StandardScaler())
    method = replace(method, seed=None, folds=3, probabilities=is_classifier(method.model))

    def analysis(table: pd.DataFrame) -> Any:
        return np.mean([method.cross_validate(table) for _ in range(2)], axis=0)

    return Study(method.plain_table(rng), analysis, str(method))


def screening(rng: Rng, leaky: bool) -> Study:
    method = Method.draw(rng)
    best = SelectKBest(f_classif if method.form in CLASSES else f_regression, k=rng.integers(5, 16))

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        if leaky:
            return method.held_out(clone(best).fit_transform(X, y), y)
        return method.after(best).held_out(X, y)

    return Study(method.plain_table(rng, int(rng.integers(50, 400))), analysis, str(method))


def balanced(rng: Rng, leaky: bool, sampler: Callable[..., Any], **settings: int) -> Study:
    method = Method.draw(rng, ("rare", "rare", "presence"))
    balance = sampler(random_state=method.seed, **settings)

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        if leaky:
            # The samplers put the new rows last.
            return method.held_out(*clone(balance).fit_resample(X, y))[: len(y)]
        return method.after(balance).held_out(X, y)

    return Study(method.plain_table(rng), analysis, str(method))


def oversampling(rng: Rng, leaky: bool) -> Study:
    return balanced(rng, leaky, RandomOverSampler)


def smote(rng: Rng, leaky: bool) -> Study:
    return balanced(rng, leaky, SMOTE, k_neighbors=3)


def target_encoding(rng: Rng, leaky: bool) -> Study:
    """Each of many soil types is replaced by its mean response."""
    method, rows = Method.draw(rng, (*AMOUNTS, "presence", "rare")), size(rng)
    soil = rng.integers(rows // rng.integers(3, 11), size=rows)
    effect = rng.normal(0, rng.uniform(0, 0.7), rows)[soil]
    table = field_table(rng, rng.normal(size=(rows, 5)), method.form, effect)
    kind = "binary" if method.form in CLASSES else "continuous"
    encode = make_pipeline(TargetEncoder(target_type=kind, cv=3), StandardScaler())
    inside = method.after(make_column_transformer((encode, [0]), remainder="passthrough"))

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        if not leaky:
            return inside.held_out(np.c_[table["soil"], X], y)
        amounts = pd.Series(np.unique(y, return_inverse=True)[1] if kind == "binary" else y)
        means = amounts.groupby(table["soil"]).transform("mean")
        return method.held_out(np.c_[scale(means), X], y)

    return Study(table.assign(soil=soil), analysis, str(method))


def split_groups(rng: Rng, leaky: bool) -> Study:
    """Visits to sites, where the model is for new sites."""
    method, rows = Method.draw(rng), size(rng)
    site = np.sort(rng.integers(max(12, rows // int(rng.integers(3, 11))), size=rows))
    X = np.c_[rng.normal(size=(rows, 4))[site], rng.normal(size=(rows, rng.integers(1, 4)))]
    table = field_table(rng, X, method.form, rng.normal(0, rng.uniform(0.4, 1), rows)[site])
    kind = cv.StratifiedGroupKFold if method.stratified else cv.GroupKFold
    by_site = kind(method.folds, shuffle=True, random_state=method.seed)

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        return method.held_out(X, y, None if leaky else by_site.split(X, y, table["site"]))

    return Study(table.assign(site=site), analysis, str(method), {"group": "site"})


def copies(rng: Rng, leaky: bool) -> Study:
    """From 10 to 40% of the records were entered twice."""
    method = Method.draw(rng)
    once = field_table(rng, rng.normal(size=(size(rng, 215), rng.integers(5, 13))), method.form)
    again = once.sample(frac=rng.uniform(0.1, 0.4), random_state=rng)
    table = pd.concat([once, again]).sample(frac=1, random_state=rng).reset_index(drop=True)

    def analysis(table: pd.DataFrame) -> Any:
        if leaky:
            return method.cross_validate(table)
        kept = table[~table.filter(regex="^x").duplicated()]
        predicted = method.cross_validate(kept)
        return (pd.DataFrame if predicted.ndim == 2 else pd.Series)(predicted, index=kept.index)

    return Study(table, analysis, str(method))


def shuffled_time(rng: Rng, leaky: bool) -> Study:
    """A monthly series, forecast from the date, the season and slowly changing weather."""
    method, rows = Method.draw(rng, (*AMOUNTS, "presence")), size(rng)
    month, slow = np.arange(rows), rng.normal(size=(rows, 3))
    for at in month[1:]:
        slow[at] = 0.8 * slow[at - 1] + 0.6 * slow[at]
    X = np.c_[slow[:, :2], np.sin(month * np.pi / 6), month / month.std()]
    table = field_table(rng, X, method.form, slow[:, 2] * rng.uniform(0.3, 1))
    forward = cv.TimeSeriesSplit(method.folds, test_size=rows // (2 * method.folds))

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        return method.held_out(X, y, None if leaky else forward.split(X))

    dates = pd.date_range("1995-01-01", periods=rows, freq="MS")
    return Study(table.assign(date=dates), analysis, str(method), {"time": "date"})


def no_test_set(rng: Rng, leaky: bool) -> Study:
    """The repair is a single hold-out."""
    method = Method.draw(rng)
    kind = cv.StratifiedShuffleSplit if method.stratified else cv.ShuffleSplit
    hold_out = kind(1, test_size=rng.uniform(0.2, 0.35), random_state=method.seed)

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        every = np.arange(len(y))
        return method.held_out(X, y, [(every, every)] if leaky else hold_out.split(X, y))

    return Study(method.plain_table(rng), analysis, str(method))


def filling(rng: Rng, leaky: bool) -> Study:
    """Gaps in three predictors get the mean of the row's class, or a regression on the response."""
    method = Method.draw(rng)
    table = method.plain_table(rng)
    gappy = ["x0", "x1", "x2"]
    table[gappy] = table[gappy].mask(rng.random((len(table), 3)) < rng.uniform(0.1, 0.35))

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        if not leaky:
            return method.after(SimpleImputer()).held_out(X, y)
        X = X.copy()
        known = pd.get_dummies(y).to_numpy(float) if method.form in CLASSES else np.vander(y, 2)
        for column in X.T[:3]:
            gaps = np.isnan(column)
            column[gaps] = known[gaps] @ np.linalg.lstsq(known[~gaps], column[~gaps])[0]
        return method.held_out(X, y)

    return Study(table, analysis, str(method))


def best_subset(X: Floats, y: Floats, subsets: Any, splits: Splits) -> Any:
    """The columns whose linear model has the least error: a grid search, solved all at once."""
    designs, errors = np.insert(X[:, subsets], 0, 1, axis=2).swapaxes(0, 1), np.zeros(len(subsets))
    for train, test in splits:
        across = designs[:, train].swapaxes(1, 2)
        slopes = np.linalg.solve(across @ designs[:, train], across @ y[train, None])
        errors += ((designs[:, test] @ slopes - y[test, None]) ** 2).sum((1, 2))
    return subsets[errors.argmin()]


def tuning(rng: Rng, leaky: bool) -> Study:
    """The best of many sets of predictors, random or stepwise. The repair nests the search."""
    method = Method.draw(rng, ("mass", "skewed", "counts"), "linear")
    method = replace(method, model=linear_model.LinearRegression())
    rows, columns, kept = size(rng, 120), int(rng.integers(20, 60)), int(rng.integers(4, 8))
    drawn = rng.random((rng.integers(50, 300), columns)).argsort()[:, :kept]
    stepwise = rng.random() < 0.5

    def choose(X: Floats, y: Floats, splits: Splits) -> Any:
        if not stepwise:
            return best_subset(X, y, drawn, splits)
        chosen: list[int] = []
        splits = list(splits)
        for _ in range(kept):
            longer = np.array([[*chosen, at] for at in range(columns) if at not in chosen])
            chosen = list(best_subset(X, y, longer, splits))
        return chosen

    def analysis(table: pd.DataFrame) -> Any:
        X, y = method.read(table)
        splits = list(method.splitter().split(X))
        if leaky:
            return method.held_out(X[:, choose(X, y, splits)], y, splits)
        predicted = np.empty(len(y))
        for train, test in splits:
            chosen = X[:, choose(X[train], y[train], cv.KFold(3).split(train))]
            predicted[test] = clone(method.model).fit(chosen[train], y[train]).predict(chosen[test])
        return predicted

    # One population, so that every table of the design has the same true slopes.
    population = field_table(rng, rng.normal(size=(5000, columns)), method.form)
    all_X, all_y = method.read(population)

    def errors_on_new_table() -> tuple[float, float]:
        sampled, fresh = np.split(rng.permutation(len(population)), [rows])
        X, y = all_X[sampled], all_y[sampled]
        splits = list(method.splitter().split(X))
        chosen = choose(X, y, splits)
        reported, in_use = [], []
        for train, test in splits:
            fitted = clone(method.model).fit(X[train][:, chosen], y[train])
            reported.extend(fitted.predict(X[test][:, chosen]) - y[test])
            in_use.append(fitted.predict(all_X[np.ix_(fresh, chosen)]) - all_y[fresh])
        return np.mean(np.square(reported)) ** 0.5, np.mean(np.square(in_use)) ** 0.5

    label = f"{'stepwise' if stepwise else 'subsets'} {method}"
    return Study(population[:rows], analysis, label, {}, errors_on_new_table if leaky else None)


HONEST: list[Callable[[Rng], Study]] = [forests, rare_classes, zero_inflated, repeated]
# Each leak, which is also its own repair, with the kind of finding that it should raise.
LEAKS: dict[Callable[..., Study], str] = {
    screening: "own",
    oversampling: "own",
    smote: "own",
    target_encoding: "own",
    split_groups: "group",
    copies: "copies",
    shuffled_time: "future",
    no_test_set: "own",
    filling: "own",
    tuning: "own",
}
