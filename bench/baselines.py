"""The six published experiments as plain scikit-learn loops.

Each borrows its lesson's data generator and draws in the same order, so from one seed it must
return the lesson's scores. That makes these loops a check on the lessons as well as a yardstick.
"""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler

from leaklab import inner_folds, mse, r2, random_folds, rmse, training_rows
from leaklab.arrays import Floats, Integers, Mask

Scores = dict[Any, dict[str, float]]
Rng = np.random.Generator


def splits(folds: Integers) -> Iterator[tuple[Mask, Mask]]:
    for fold in range(folds.max() + 1):
        yield folds != fold, folds == fold


def out_of_fold(model: Any, X: Floats, y: Floats, folds: Integers) -> Floats:
    predicted = np.empty(len(y))
    for train, test in splits(folds):
        predicted[test] = model.fit(X[train], y[train]).predict(X[test])
    return predicted


def learn_step(step: str, table: Floats, sources: list[int]) -> Callable[[Floats], Any]:
    """Learn a preprocessing step from a table of the columns a, b, c and y."""
    if step == "scale":
        scaler = StandardScaler().fit(table[:, :2])
        return lambda new: scaler.transform(new[:, :2])
    if step == "mean_fill":
        imputer = SimpleImputer().fit(table[:, :3])
        return lambda new: imputer.transform(new[:, :3])
    seen = table[~np.isnan(table[:, 2])]
    filler = LinearRegression().fit(seen[:, sources], seen[:, 2])
    return lambda new: np.c_[
        new[:, :2], np.where(np.isnan(new[:, 2]), filler.predict(new[:, sources]), new[:, 2])
    ]


def preprocessing(lesson: ModuleType, rng: Rng) -> Scores:
    table, new = (
        lesson.columns(lesson.draw_sites(rng, rows), list("abcy")) for rows in (120, 2000)
    )
    y, folds, scores = table[:, 3], random_folds(rng, 120, 10), {}
    for step in ("scale", "mean_fill", "response_fill"):
        leaky = out_of_fold(LinearRegression(), learn_step(step, table, [0, 3])(table), y, folds)
        clean = np.empty(120)
        for train, test in splits(folds):
            X = learn_step(step, table[train], [0])(table)
            clean[test] = LinearRegression().fit(X[train], y[train]).predict(X[test])
        apply = learn_step(step, table, [0])
        fresh = LinearRegression().fit(apply(table), y).predict(apply(new))
        scores[step] = {
            "leaky": rmse(y, leaky),
            "leak_free": rmse(y, clean),
            "fresh": rmse(new[:, 3], fresh),
        }
    return scores


def screening(lesson: ModuleType, rng: Rng) -> Scores:
    scores = {}
    for count in (40, 160, 640, 2560):
        X, y = rng.normal(size=(60, count)), rng.normal(size=60)
        folds, clean = random_folds(rng, 60, 10), np.empty(60)
        kept = X[:, SelectKBest(f_regression, k=8).fit(X, y).scores_.argsort()[:-9:-1]]
        for train, test in splits(folds):
            inside = X[:, SelectKBest(f_regression, k=8).fit(X[train], y[train]).get_support()]
            clean[test] = LinearRegression().fit(inside[train], y[train]).predict(inside[test])
        fresh = LinearRegression().fit(kept, y).predict(rng.normal(size=(2000, 8)))
        scores[count] = {
            "leaky": r2(y, out_of_fold(LinearRegression(), kept, y, folds)),
            "leak_free": r2(y, clean),
            "fresh": r2(rng.normal(size=2000), fresh),
        }
    return scores


def site_model(x: Floats, y: Floats, site: Integers) -> Callable[[Floats, Integers], Any]:
    line = LinearRegression().fit(x[:, None], y)
    totals = np.bincount(site, y - line.predict(x[:, None]), minlength=60)
    offsets = totals / np.maximum(np.bincount(site, minlength=60), 1)
    return lambda x_new, site_new: line.predict(x_new[:, None]) + offsets[site_new]


def groups(lesson: ModuleType, rng: Rng) -> Scores:
    scores = {}
    for icc in (0, 0.2, 0.4, 0.6, 0.8):
        site, effect = lesson.draw_sites(rng, icc, 30, 8)
        x, y = lesson.visit(rng, effect, icc)
        x_new, y_new = lesson.visit(rng, lesson.draw_sites(rng, icc, 30, 8)[1], icc)
        x_again, y_again = lesson.visit(rng, effect, icc)
        model = site_model(x, y, site)
        scores[icc] = {
            "fresh": rmse(y_new, model(x_new, site + 30)),
            "known_site": rmse(y_again, model(x_again, site)),
        }
        for scheme, folds in [("leaky", random_folds(rng, 240, 10)), ("leak_free", site)]:
            predicted = np.empty(240)
            for train, test in splits(folds):
                predicted[test] = site_model(x[train], y[train], site[train])(x[test], site[test])
            scores[icc][scheme] = rmse(y, predicted)
    return scores


def tuning(lesson: ModuleType, rng: Rng) -> Scores:
    (X, y), (X_new, y_new) = lesson.draw_woodlots(rng, 50), lesson.draw_woodlots(rng, 3000)
    candidates, folds = lesson.draw_candidates(rng, 100), random_folds(rng, 50, 5)

    def errors(layout: Integers) -> Floats:
        rows, model = layout >= 0, LinearRegression()
        tried = [out_of_fold(model, X[rows][:, c], y[rows], layout[rows]) for c in candidates]
        return np.asarray(mse(y[rows], tried))

    plain = errors(folds)
    inner = [errors(layout) for layout in inner_folds(rng, training_rows(folds), 5)]
    scores = {}
    for size in (1, 3, 10, 30, 100):
        nested = np.empty(50)
        for (train, test), inner_errors in zip(splits(folds), inner, strict=True):
            chosen = X[:, candidates[inner_errors[:size].argmin()]]
            nested[test] = LinearRegression().fit(chosen[train], y[train]).predict(chosen[test])
        winner = candidates[plain[:size].argmin()]
        fresh = LinearRegression().fit(X[:, winner], y).predict(X_new[:, winner])
        scores[size] = {
            "leaky": plain[:size].min(),
            "leak_free": mse(y, nested),
            "fresh": mse(y_new, fresh),
        }
    return scores


def ridge(lesson: ModuleType, rng: Rng) -> Scores:
    (X, y), (X_new, y_new) = lesson.draw_woodlots(rng, 50), lesson.draw_woodlots(rng, 3000)
    penalties, folds, scores = np.logspace(-1, 2.5, 100), random_folds(rng, 50, 5), {}
    errors = mse(y, [out_of_fold(Ridge(penalty), X, y, folds) for penalty in penalties])
    for size, step in [(4, 33), (100, 1)]:
        fresh = Ridge(penalties[::step][errors[::step].argmin()]).fit(X, y).predict(X_new)
        scores[size] = {"leaky": errors[::step].min(), "fresh": mse(y_new, fresh)}
    return scores


def shift(lesson: ModuleType, rng: Rng) -> Scores:
    x, y = lesson.draw_plots(rng, lesson.curve, 250)
    tests = {
        scheme: lesson.draw_plots(rng, lesson.curve, 2000, mean)
        for scheme, mean in [("fresh", 0), ("shifted", 1.8)]
    }
    folds, scores = random_folds(rng, 250, 10), {}
    for name, degree in [("linear", 1), ("quadratic", 2)]:
        X = lesson.terms(x, degree)
        scores[name] = {"leak_free": rmse(y, out_of_fold(LinearRegression(), X, y, folds))}
        model = LinearRegression().fit(X, y)
        for scheme, (x_new, y_new) in tests.items():
            scores[name][scheme] = rmse(y_new, model.predict(lesson.terms(x_new, degree)))
    return scores


# Each experiment's lesson, its function in that lesson, and its loop.
EXPERIMENTS = {
    "preprocessing": ("preprocessing", "experiment", preprocessing),
    "screening": ("screening", "experiment", screening),
    "groups": ("groups", "experiment", groups),
    "tuning": ("tuning", "experiment", tuning),
    "ridge": ("tuning", "ridge_experiment", ridge),
    "shift": ("transfer", "experiment", shift),
}
