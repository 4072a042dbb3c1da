"""`leaklab.probe`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..probing.function import probe_function
from ..reporting.probes import Probe, probe_of
from ..study.roles import Roles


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
    writable: str | Path | Sequence[str | Path] = (),
    progress: bool = True,
) -> Probe:
    """Test whether a held-out response can move its own prediction, in a whole analysis.

    It nudges every response up or down, reruns the analysis, and sees whether the held-out
    predictions follow. In an honest validation they cannot.

    Each run is in a scratch copy of the working folder, and Python's writes outside it are refused.
    The first and the last run are on the real table, so a model that the function keeps in memory
    ends up fitted to the real responses. What it appends to a list, a database or a file that is
    already open will include results from false ones.

    Args:
        analysis: A function that takes the table, does every step from the raw columns on, and
            returns each row's held-out prediction: a number, a label, or the probabilities of the
            classes in sorted order. Return them in the table's order, with NaN for untested rows,
            or as a Series with the table's index. If it also scores rows that it added, as by
            oversampling, put those last. A data frame with the columns `predicted` and
            `observed` lets the probe check every row. It may transform the response, stratify, or
            set no seed.
        table: A pandas or polars data frame. The analysis gets copies of it, which differ only
            in the response.
        response: The column that the analysis predicts.
        group: Columns whose groups will be new in use. A prediction must not follow its group.
        time: The column of dates, if the model is for forecasts. A prediction must not follow
            later rows.
        runs: How many nudged tables to run, unless a leak is certain sooner. By default 40, and
            up to 160 if a leak looks likely. From 4 to 14 more runs check that the analysis
            works, that it really reads the table, and that its rows line up.
        seed: For the nudges.
        n_jobs: How many runs at once, as in scikit-learn. The result does not depend on it.
        day_first: Whether 03/04 is in April, if the dates leave it unclear.
        writable: Files or folders outside the scratch copy that the analysis may write to, such
            as a cache. They will hold results from false responses.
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
    roles = Roles(table, str(response), group=group, time=time, seed=seed, day_first=day_first)  # type: ignore[arg-type]
    places = [writable] if isinstance(writable, str | Path) else writable
    return probe_of(probe_function(analysis, roles, runs, n_jobs, places, progress))
