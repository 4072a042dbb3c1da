"""Probe an analysis that is a Python function."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from joblib.externals.loky import get_reusable_executor
from sklearn.utils.parallel import Parallel, delayed

from ..arrays import Integers
from ..reading.frames import as_frame
from ..study.roles import Roles
from .named_paths import texts_of
from .predictions import Predictions
from .reruns import ONLY_NUDGED, Reruns, check_runs
from .returned_predictions import from_returned
from .scratch import USE_RELATIVE_PATHS, Scratch
from .subject import read_subject
from .verdict import ProbeError, Verdict
from .write_guard import OutsideWriteError, guarded


def probe_function(
    analysis: Callable[[Any], Any],
    roles: Roles,
    runs: int | None,
    n_jobs: int | None,
    writable: Sequence[str | Path],
    progress: bool,
) -> Verdict:
    table = roles.table
    if not callable(analysis):
        raise ValueError("The first argument must be the analysis: a function of the table.")
    is_pandas = isinstance(table, pd.DataFrame)
    if not (is_pandas or hasattr(table, "with_columns")):
        raise ValueError(
            f"The table must be a pandas or polars data frame, not a {type(table).__name__}. Read "
            "a file first, as with pandas.read_csv, or use the command leaklab probe."
        )
    check_runs(runs)
    subject, source = read_subject(roles)
    # Named levels of the index come first among the columns that were read.
    at = list(source.table.columns).index(subject.response) - source.table.shape[1]
    if -at > table.shape[1]:
        raise ValueError(
            f"The response {roles.response!r} must be a column, not part of the index."
        )
    index = table.index if is_pandas else as_frame(table).index

    with tempfile.TemporaryDirectory(prefix="leaklab-") as base:
        scratch = Scratch(Path(base), False, texts_of(analysis), writable)
        run = _Rerun(analysis, table, table.shape[1] + at, scratch)

        def run_real() -> None:
            with _no_other_workers():
                from_returned(run(None), index, subject)

        with (
            scratch.between_real_runs(run_real),
            Parallel(n_jobs, return_as="generator") as parallel,
        ):

            def run_all(donors: list[Integers]) -> Iterator[Predictions]:
                for returned in parallel(delayed(run)(rows) for rows in donors):
                    yield from_returned(returned, index, subject)

            verdict = Reruns(subject, run_all, runs, roles.seed, progress).verdict()
    return scratch.added_to(verdict)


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
            # In threads, the analysis's own parallel jobs are guarded too.
            with (
                guarded(lambda: scratch.fresh_copy(job), [job, *scratch.writable]),
                parallel_config(backend="threading"),
            ):
                return self.analysis(table)
        except OutsideWriteError as error:
            raise ProbeError(
                f"The analysis writes outside its scratch folder, to {error.filename}. The probe "
                f"stopped, so that it gets no results from false responses. {USE_RELATIVE_PATHS}"
            ) from error
        except Exception as error:
            real = (
                f"It failed on the real table, in a copy of this folder.{scratch.lacks(str(error))}"
            )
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
def _no_other_workers() -> Iterator[None]:
    """joblib's workers keep the folder that they started in: the real one, or a copy that goes."""

    def end_workers() -> None:
        if multiprocessing.active_children():
            get_reusable_executor(reuse=True).shutdown()

    end_workers()
    try:
        yield
    finally:
        end_workers()
