"""Probe an analysis that is a Python function."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor
from sklearn.utils.parallel import Parallel, delayed

from ..arrays import Integers
from ..auditing.options import Options
from ..reading.frames import as_frame, read_frame
from ..reading.source import MOST_ROWS
from .named_paths import texts_of
from .predictions import Output
from .returned_predictions import from_returned
from .scratch import USE_RELATIVE_PATHS, Scratch
from .subject import read_subject
from .trial import ONLY_NUDGED, Trial, check_arguments
from .verdict import Probe, ProbeError
from .write_guard import OutsideWriteError, guarded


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

    writable = [writable] if isinstance(writable, str | Path) else writable

    with tempfile.TemporaryDirectory(prefix="leaklab-") as base:
        scratch = Scratch(Path(base), False, texts_of(analysis), writable)
        run = _Rerun(analysis, table, table.shape[1] + at, scratch)

        def run_real() -> None:
            with _own_workers():
                from_returned(run(None), index, subject)

        with (
            scratch.between_real_runs(run_real),
            _own_workers(n_jobs),
            Parallel(n_jobs, return_as="generator") as parallel,
        ):

            def run_all(donors: list[Integers]) -> Iterator[Output]:
                for returned in parallel(delayed(run)(rows) for rows in donors):
                    yield from_returned(returned, index, subject)

            verdict = Trial(subject, run_all, runs, seed, progress).verdict()
    return replace(verdict, runs=verdict.runs + scratch.real_runs)


@dataclass(frozen=True)
class _Rerun:
    analysis: Callable[[Any], Any]
    table: Any
    column: int
    scratch: Scratch

    def __call__(self, donors: Integers | None) -> Any:
        """Each row takes the response of its donor. With None, it keeps its own."""
        scratch = self.scratch
        table = self._with_responses(np.arange(len(self.table)) if donors is None else donors)
        job = scratch.base / str(os.getpid())
        try:
            with guarded(lambda: scratch.fresh_copy(job), [job, *scratch.writable]):
                return self.analysis(table)
        except OutsideWriteError as error:
            raise ProbeError(
                f"The analysis writes outside its scratch folder, to {error.filename}. That was "
                f"refused, so that it gets no results from false responses. {USE_RELATIVE_PATHS}"
            ) from error
        except Exception as error:
            real = f"It failed on the real table, in a copy of this folder.{scratch.lacks}"
            error.add_note(
                f"leaklab.probe was running the analysis. {real if donors is None else ONLY_NUDGED}"
            )
            raise

    def _with_responses(self, donors: Integers) -> Any:
        table, column = self.table, self.column
        if not isinstance(table, pd.DataFrame):
            return table.with_columns(table.to_series(column).gather(donors))
        nudged = table.copy()
        nudged.isetitem(column, table.iloc[:, column].take(donors).set_axis(table.index))  # type: ignore[arg-type]
        return nudged


@contextmanager
def _own_workers(n_jobs: int | None = None) -> Iterator[None]:
    """End any workers of joblib's that the analysis starts: their working folder will be gone."""
    before = set(multiprocessing.active_children())
    try:
        yield
    finally:
        if n_jobs in (None, 1) and set(multiprocessing.active_children()) - before:
            get_reusable_executor(reuse=True).shutdown()
