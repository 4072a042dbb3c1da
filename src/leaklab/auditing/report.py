"""An audit's results, with the ways to show and save them."""

from pathlib import Path
from typing import TYPE_CHECKING

from .layout import as_text
from .results import Results
from .saving import save

if TYPE_CHECKING:
    import plotnine


class Report(Results):
    """The result of `audit`. Print it, or show it in a notebook.

    `to_dict()` gives it as plain data, as `leaklab audit --json` prints it. `figure()` draws the
    scores with plotnine. `write_html(path)` saves it as one page, with pictures of the folds and
    the methods paragraph. `write_folds(path)` and `write_predictions(path)` save those tables as
    CSV. Each replaces only a file that leaklab wrote there, and that nobody has changed.

    Attributes:
        scores: A `Score` for each scheme: `scheme`, `columns`, `question`, `score`, `baseline`,
            and an `interval` (two numbers, or None) from its independent `units`. `low` and
            `high` are only the range over repeated splits. A score that is undefined is NaN.
        findings: Each `Finding`, worst first: `kind`, `columns` and `message`, which joins its
            `problem`, `repair` and lesson. Where the repair can be tried, `options` holds the
            arguments of `audit` to change, and `score` the score that they give.
        doubts: Drops in the score that may be chance, and other things that are no finding but
            should not be passed over.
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
