"""Probe an analysis that is a Python function."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from ..arrays import Integers
from ..auditing.options import Options
from ..reading.frames import as_frame, read_frame
from ..reading.source import MOST_ROWS
from .predictions import Output, from_returned
from .subject import read_subject
from .trial import Trial, check_arguments
from .verdict import Probe


def probe(
    analysis: Callable[[Any], Any],
    table: Any,
    response: str,
    *,
    group: str | Sequence[str] | None = None,
    time: str | None = None,
    runs: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    day_first: bool | None = None,
    progress: bool = True,
) -> Probe:
    """Test whether a held-out response can move its own prediction, in a whole analysis.

    It nudges every response up or down, reruns the analysis, and sees whether the held-out
    predictions follow. In an honest validation they cannot.

    Args:
        analysis: A function that takes the table, does every step from the raw columns on, and
            returns each row's held-out prediction: a number, a label, or the probabilities of the
            classes in sorted order. Return them in the table's order, with NaN for untested rows,
            or as a Series with the table's index. A data frame with the columns `predicted` and
            `observed` lets the probe check every row. It may transform the response, stratify, or
            set no seed.
        table: A pandas or polars data frame. The analysis gets copies of it, which differ only
            in the response.
        response: The column that the analysis predicts.
        group: Columns whose groups will be new in use. A prediction must not follow its group.
        time: The column of dates, if the model is for forecasts. A prediction must not follow
            later rows.
        runs: How many nudged tables to run, unless a leak is certain sooner. By default 40, and
            up to 160 if a leak looks likely. From 2 to 12 more runs check that the analysis
            really reads the table, and that its rows line up.
        seed: For the nudges.
        n_jobs: How many runs at once, as in scikit-learn. The result does not depend on it.
        day_first: Whether 03/04 is in April, if the dates leave it unclear.
        progress: Whether to show the time left, on standard error.

    Returns:
        The verdict.

    Raises:
        ProbeError: If it cannot tell, as when the predictions do not react to the response.

    Examples:
        >>> import numpy as np
        >>> import pandas as pd
        >>> from sklearn.feature_selection import SelectKBest, f_regression
        >>> from sklearn.linear_model import LinearRegression
        >>> from sklearn.model_selection import cross_val_predict
        >>> from leaklab import probe
        >>> def analysis(table):
        ...     X, y = table.drop(columns="ticks"), table["ticks"]
        ...     picked = SelectKBest(f_regression, k=5).fit_transform(X, y)
        ...     return cross_val_predict(LinearRegression(), picked, y)
        >>> noise = np.random.default_rng(0).normal(size=(60, 200))
        >>> table = pd.DataFrame(noise).rename(columns={0: "ticks"}).rename(columns=str)
        >>> result = probe(analysis, table, response="ticks", progress=False)
        >>> print(result.leaks, result.findings[0].kind)
        True own
    """
    if not callable(analysis):
        raise ValueError("The first argument must be the analysis: a function of the table.")
    is_pandas = isinstance(table, pd.DataFrame)
    if not (is_pandas or hasattr(table, "with_columns")):
        raise ValueError(
            f"The table must be a pandas or polars data frame, not a {type(table).__name__}. Read "
            "a file first, as with pandas.read_csv, or use the command leaklab probe."
        )
    check_arguments(runs, seed)
    options = Options.checked(
        table=table, response=str(response), group=group, time=time, day_first=day_first
    )
    source = read_frame(table, options.response, MOST_ROWS)
    subject = read_subject(source, options)
    # Named levels of the index come first among the columns that were read.
    at = list(source.table.columns).index(subject.response) - source.table.shape[1]
    if -at > table.shape[1]:
        raise ValueError(f"The response {response!r} must be a column, not part of the index.")
    index = table.index if is_pandas else as_frame(table).index

    with Parallel(n_jobs, return_as="generator") as parallel:

        def run_all(donors: list[Integers]) -> Iterator[Output]:
            jobs = (delayed(_run)(analysis, table, table.shape[1] + at, rows) for rows in donors)
            for returned in parallel(jobs):
                yield from_returned(returned, index, subject)

        return Trial(subject, run_all, runs, seed, progress).verdict()


def _run(analysis: Callable[[Any], Any], table: Any, column: int, donors: Integers) -> Any:
    if isinstance(table, pd.DataFrame):
        nudged = table.copy()
        nudged.isetitem(column, table.iloc[:, column].take(donors).set_axis(table.index))  # type: ignore[arg-type]
    else:
        nudged = table.with_columns(table.to_series(column).gather(donors))
    try:
        return analysis(nudged)
    except Exception as error:
        error.add_note("leaklab.probe was running the analysis, on a table with nudged responses.")
        raise
