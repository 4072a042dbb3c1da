"""An audit's report as one page that needs no other file."""

from html import escape
from pathlib import Path

import numpy as np

from ..auditing.extrapolation import Extrapolation
from ..plotting import palette
from ..plotting.placing import Placing
from ..plotting.splits import draw_splits
from ..wording import roughly
from . import display, layout
from .contents import Contents, FirstSplit, Score
from .figures import distance_figure, extrapolation_figure
from .sentences import say

_FOLDS_DRAWN = 6
_OWN_MEAN = " Its R² is measured against its own mean, and so is often far below the pooled one."
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def as_page(report: Contents) -> str:
    colours = "".join(f"--{name}:{value};" for name, value in palette.COLOURS.items())
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    title = escape(f"Audit of {report.response}")
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="generator" content="leaklab audit">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>:root{{{colours}}}{style}</style></head>",
        f"<body><main><h1>{title}</h1>",
        display.scores(report),
        display.lists(report, "<h2>{}</h2>"),
        _applicability(report.extrapolation),
        "<h2>The folds</h2><p>These are the folds of the first round. One fold's own score is "
        f"rough.{_OWN_MEAN * (report.metric == 'r2')}</p>",
        *(_scheme(report, *each) for each in zip(report.scores, report.first_splits, strict=True)),
        "<h2>For your methods section</h2><p>This says what the audit ran, with the model named "
        "here. It does not describe any other model that you fit.</p>",
        f'<blockquote id="methods">{escape(report.methods)}</blockquote>',
        "</main></body></html>\n",
    ]
    return "\n".join(parts)


def _applicability(outside: Extrapolation | None) -> str:
    if not (outside and outside.predictors):
        return ""
    caption = f"{say(outside.summary)} The map shows {len(outside.xy):,} of the places."
    alt = f"A map of the places to predict, {outside.share_outside:.0%} of them marked as outside."
    return "<h2>Where the scores apply</h2>" + display.figure(
        extrapolation_figure(outside), alt, caption
    )


def _scheme(report: Contents, score: Score, first: FirstSplit) -> str:
    folds = report.fold_scores[report.fold_scores["scheme"] == score.name]
    rows = [
        [str(fold), f"{trained:,}", f"{tested:,}", layout.shown(value)]
        for _, fold, trained, tested, value in folds.to_numpy()
    ]
    header = ["Fold", "Training rows", "Held-out rows", report.metric_name]
    sizes = display.table(header, rows, words=1)
    if len(rows) > 10:
        sizes = (
            f"<details><summary>The size and score of {len(rows)} folds</summary>{sizes}</details>"
        )
    heading = f"<h3>For {escape(score.question)}</h3>"
    return heading + sizes + _picture(report, first) + _distances(first)


def _picture(report: Contents, first: FirstSplit) -> str:
    random, placing = report.first_splits[0], first.placing
    splits = {"These folds": first.splits[:_FOLDS_DRAWN]}
    if placing is None:
        if len(report.first_splits) > 1:
            return ""  # Random folds are drawn beside the others.
        placing = Placing(report.rows_used, np.arange(report.rows_used))
    elif placing.position is None:
        splits["Random folds, for comparison"] = random.splits
    if not first.splits:
        return ""
    some = f" (the first {_FOLDS_DRAWN} of {len(first.splits)})" * (
        len(first.splits) > _FOLDS_DRAWN
    )
    return display.figure(
        draw_splits(splits, f"What each fold holds out{some}", placing),
        "For each fold, the held-out rows are dark and the training rows are pale.",
        "Each mark is a row. Large tables are thinned for drawing.",
    )


def _distances(first: FirstSplit) -> str:
    if not first.distances:
        return ""
    medians = "; ".join(
        f"{what.lower()}, {roughly(float(np.median(values)))}"
        for what, values in first.distances.items()
    )
    caption = (
        "A score describes the map if its folds' curve lies near the map's. The median distances, "
        f"in km for degrees and otherwise in your coordinates' units: {medians}."
    )
    alt = f"Three rising curves of distance to the nearest training site. Medians: {medians}."
    return display.figure(distance_figure(first.distances), alt, caption)
