"""An audit's folds and predictions as tables, with rows numbered as in the user's own."""

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..auditing.run import Scored
from ..auditing.schemes.scheme import Scheme
from ..scoring.rankings import Ranking
from ..splitters.fold_numbers import fold_numbers
from ..study.study import Study

_ROLES = ["unused", "train", "test"]


def fold_table(study: Study, schemes: list[Scheme], copies: Integers | None) -> pd.DataFrame:
    """Folds count from 1. Each forward fold also has a column that gives every row's role."""
    labels = [study.response, *(name for grouping in study.groups for name in grouping.columns)]
    table = study.table.source.table[list(dict.fromkeys(labels))].reset_index(drop=True)
    reserved = [n for n in labels if n in ("row", "copies") or n.startswith(("fold_", "split_"))]
    table = table.rename(columns={name: f"input_{name}" for name in reserved})
    table.insert(0, "row", range(1, len(table) + 1))
    for scheme in schemes:
        if scheme.has_numbers:
            folds = fold_numbers(scheme.splits(0), len(study.y)) + 1
            table[f"fold_{scheme.name}"] = pd.Series(folds, study.rows, dtype="Int64")
    if copies is not None:
        in_order = pd.Series(copies, study.rows).sort_index()
        table["copies"] = pd.Series(in_order.factorize()[0] + 1, in_order.index, dtype="Int64")
    roles = {
        f"split_{scheme.name}_{fold}": _roles(study, *split)
        for scheme in schemes
        if scheme.is_forward
        for fold, split in enumerate(scheme.splits(0), 1)
    }
    return pd.concat([table, pd.DataFrame(roles, table.index)], axis="columns")


def _roles(study: Study, train: Integers, test: Integers) -> "pd.Categorical[str]":
    codes = np.zeros(len(study.table.frame), dtype=np.int8)
    codes[study.rows[train]], codes[study.rows[test]] = 1, 2
    return pd.Categorical.from_codes(codes, pd.Index(_ROLES))


def fold_scores(scored: list[Scored]) -> pd.DataFrame:
    """Each fold's size and its own score, in the first repeat."""
    folds = []
    for each in scored:
        for fold, (train, test) in enumerate(each.scheme.splits(0), 1):
            alone = Ranking(test, len(test), each.outcome.held_out[0, test])
            score = each.outcome.metric([[alone]])
            folds.append((each.scheme.name, fold, len(train), len(test), score))
    return pd.DataFrame(folds, columns=["scheme", "fold", "trained", "tested", "score"])


def prediction_table(study: Study, scored: list[Scored]) -> pd.DataFrame:
    """A line for each scheme, repeat and tested row. Averaging the repeats would flatter."""
    observed, names, order = study.y, ["predicted"], [0]
    if classes := study.classes:
        observed = np.array(classes, dtype=object)[study.y.astype(int)]
        order = sorted(range(len(classes)), key=lambda at: str(classes[at]))
        names = [f"probability_{classes[at]}" for at in order]
    parts, in_order = [], study.rows.argsort()
    for scheme, outcome in ((each.scheme, each.outcome) for each in scored):
        for repeat in range(len(outcome.scores)):
            fold = fold_numbers(scheme.splits(repeat), len(observed)) + 1
            tested = in_order[fold[in_order] > 0]
            about = {"row": study.rows[tested] + 1, "scheme": scheme.name, "round": repeat + 1}
            predicted = dict(zip(names, outcome.held_out[repeat, tested].T[order], strict=True))
            columns = about | {"fold": fold[tested], "observed": observed[tested]} | predicted
            if classes:
                columns["auc_set"] = fold[tested]
            parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)
