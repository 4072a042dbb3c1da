"""An audit's results, with the ways to show and save them."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import __version__
from ..auditing.checks.inquiry import Leak
from ..auditing.fitting import count_repeats
from ..auditing.options import Options
from ..auditing.run import Audit, Scored
from .commands import changes, command
from .contents import Contents, Finding, FirstSplit, Score
from .layout import as_text
from .methods import methods_paragraph
from .saving import save
from .sentences import say
from .tables import fold_scores, fold_table, prediction_table

if TYPE_CHECKING:
    import plotnine


class Report(Contents):
    """The result of `audit`. Print it, or show it in a notebook.

    `to_dict()` gives it as plain data, as `leaklab audit --json` prints it. `figure()` draws the
    scores with plotnine. `write_html(path)` saves it as one page, with pictures of the folds and
    the methods paragraph. `write_folds(path)` and `write_predictions(path)` save those tables as
    CSV. Each replaces only a file that leaklab wrote there, and that nobody has changed.

    Attributes:
        scores: A `Score` for each scheme.
        findings: Each `Finding`, worst first.
        doubts: What is no finding, but should not be passed over: a drop that may be chance, or a
            question that only you can answer, with the score either way.
        left_out: The rows and columns that were not used, and why.
        notes: What was assumed, and what to know when reading the scores.
        methods: A paragraph that says what was run, and what it gave.
        share_outside: The share of `predict_at` outside the area of applicability; None if it has
            no predictors.
        folds: A table with each input row's fold under each scheme, from the first repeat.
        fold_scores: A table with the size and score of each of those folds.
        predictions: A table of held-out predictions, with a line for each scheme, repeat and row.
    """

    def figure(self) -> "plotnine.ggplot":
        """The scores with their intervals and baselines, as a plotnine figure."""
        from .figures import score_figure  # plotnine is slow to load, and a terminal needs none

        return score_figure(self)

    def write_folds(self, path: str | Path) -> None:
        save("folds", self.folds, path, self.inputs)

    def write_predictions(self, path: str | Path) -> None:
        save("predictions", self.predictions, path, self.inputs)

    def write_html(self, path: str | Path) -> None:
        from .page import as_page

        save("html", as_page(self), path, self.inputs)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        from .display import as_html

        return as_html(self)


def report_of(audit: Audit) -> Report:
    validation = audit.validation
    study, model, schemes = validation.study, validation.model, [s.scheme for s in audit.scored]
    has_copies = any(leak.kind == "duplicates" for leak in audit.leaks)
    return Report(
        response=study.response,
        rows=len(study.table.frame),
        rows_used=len(study.y),
        task="classification" if study.classes else "regression",
        metric="auc" if study.classes else "r2",
        model=model.name,
        model_settings=model.settings,
        seed=int(validation.options.seed),
        version=__version__,
        predictors=list(study.X.columns),
        repeats=count_repeats(len(study.y)),
        scores=list(map(_score, audit.scored)),
        findings=[_finding(leak, validation.options) for leak in audit.leaks],
        doubts=list(map(say, audit.doubts)),
        left_out=list(map(say, study.left_out)),
        notes=list(map(say, audit.notes)),
        methods=methods_paragraph(audit),
        folds=fold_table(study, schemes, validation.copies.sets if has_copies else None),
        fold_scores=fold_scores(audit.scored),
        predictions=prediction_table(study, audit.scored),
        first_splits=[FirstSplit(s.splits(0), s.placing, s.distances) for s in schemes],
        extrapolation=validation.extrapolation,
        inputs=validation.options.inputs,
    )


def _score(scored: Scored) -> Score:
    scheme, outcome, interval = scored.scheme, scored.outcome, scored.interval
    low, high = (float(extreme.reduce(outcome.scores)) for extreme in (np.fmin, np.fmax))
    scores, units = (
        (outcome.score, low, high, outcome.baseline),
        " by ".join(map(say, interval.units)),
    )
    return Score(
        scheme.kind,
        scheme.columns,
        say(scheme.question),
        *scores,
        interval.ends,
        units,
        scheme.name,
    )


def _finding(leak: Leak, asked: Options) -> Finding:
    """With the command that gives its score, unless the report's table has that already."""
    options = changes(asked, leak.advised or asked)
    line = command(asked, leak.advised) if options and leak.advised else None
    words = say(leak.problem), say(leak.repair), leak.lesson
    return Finding(leak.kind, leak.columns, *words, leak.severity, options, line, leak.score)
