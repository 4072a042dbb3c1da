"""Small, quick analyses for the probe, each honest unless told to leak."""

import numpy as np
import pandas as pd

from leaklab import correlations, cv_neighbours, cv_predict, fit, stratified_folds, strongest


def plots(seed=0, rows=80, columns=4):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    table["site"] = [f"S{at // 5}" for at in range(rows)]
    table["week"] = np.arange(rows)
    return table.assign(y=table["x0"] - 0.5 * table["x1"] + rng.normal(size=rows))


def predictors(table):
    return table.filter(regex=r"^x\d").to_numpy(float)


def folds_of(table):
    return np.random.default_rng(0).permutation(len(table)) % 5


def linear(table):
    return cv_predict(predictors(table), table["y"].to_numpy(float), folds_of(table))


def unseeded(table, rng):
    """Other folds on each call, as in a script that sets no seed."""
    folds = rng.permutation(len(table)) % 5
    return cv_predict(predictors(table), table["y"].to_numpy(float), folds)


def stratified(table):
    y = table["y"].to_numpy(float)
    return cv_predict(predictors(table), y, stratified_folds(np.random.default_rng(0), y, 5))


def no_test_set(table):
    X = predictors(table)
    return fit(X, table["y"].to_numpy(float)).predict(X)


def screened(table, leak=True):
    X, y, folds = predictors(table), table["y"].to_numpy(float), folds_of(table)
    predicted = np.zeros(len(y))
    for fold in range(5):
        train = folds != fold
        kept = X[:, strongest(correlations(X, y, None if leak else train), 5)]
        predicted[~train] = fit(kept[train], y[train]).predict(kept[~train])
    return predicted


def nearest(table, column, folds=None):
    place = pd.factorize(table[column])[0] if column == "site" else table[column].to_numpy(float)
    folds = folds_of(table) if folds is None else folds
    return cv_neighbours(place, table["y"].to_numpy(float), folds, k=2)


def by_site(table):
    """A site is predicted from the next, so only `observed` can show that the rows line up."""
    predicted = nearest(table, "site", pd.factorize(table["site"])[0] % 5)
    return pd.DataFrame({"predicted": predicted, "observed": table["y"]})


def persistence(table):
    return table["y"].shift(1)
