"""Probe an analysis that is a program, in any language."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from ..arrays import Integers
from ..auditing.options import Options
from ..reading import workbooks
from ..reading.files import read_source
from .file_copy import FileCopier
from .predictions import Output, from_saved
from .subject import Subject, read_subject
from .trial import Trial, check_arguments
from .verdict import Probe, ProbeError

TABLE, PREDICTIONS = "{table}", "{predictions}"
_LAST_LINES = 30


def probe_command(command: Sequence[str], options: Options, runs: int | None, jobs: int) -> Probe:
    check_arguments(runs, options.seed)
    for placeholder in (TABLE, PREDICTIONS):
        if not any(placeholder in part for part in command):
            raise ValueError(
                f"The command needs {placeholder} among its arguments, as in: -- Rscript "
                f"analysis.R {TABLE} {PREDICTIONS}. In PowerShell, put quotes around each."
            )
    if not shutil.which(command[0]):
        raise ValueError(
            f"There is no program {command[0]!r} to run. Start the command with one, such as "
            "Rscript or python, and give each argument separately."
        )
    path = Path(options.table).expanduser()
    if path.suffix.lower() in workbooks.SUFFIXES:
        raise ValueError("The probe cannot change a workbook's cells. Save the sheet as CSV.")
    source = read_source(path, options.response, encoding=options.encoding)
    subject = read_subject(source, options)
    runner = _Runner(command, FileCopier.of(path, source, subject.response), subject)
    with tempfile.TemporaryDirectory(prefix="leaklab-") as folder, ThreadPoolExecutor(jobs) as pool:

        def run_all(donors: list[Integers]) -> Iterator[Output]:
            return pool.map(lambda rows: runner.run(rows, Path(folder)), donors)

        try:
            return Trial(subject, run_all, runs, options.seed, progress=True).verdict()
        finally:
            runner.stop()


class _Runner:
    def __init__(self, command: Sequence[str], copier: FileCopier, subject: Subject) -> None:
        self.command, self.copier, self.subject = command, copier, subject
        self.lock, self.stopped = threading.Lock(), False
        self.running: set[subprocess.Popen[bytes]] = set()

    def run(self, donors: Integers, parent: Path) -> Output:
        with tempfile.TemporaryDirectory(dir=parent) as name:
            folder = Path(name)
            for part in ("table", "temporary"):
                (folder / part).mkdir()
            table, saved = self.copier.write(folder / "table", donors), folder / "predictions.csv"
            status = self._execute(table, saved, folder)
            if status or not saved.is_file():
                problem = f"failed, with exit code {status}" if status else "wrote no predictions"
                said = (folder / "log").read_text("utf-8", "replace").splitlines()[-_LAST_LINES:]
                hint = "" if status else f" It must save them at the path given as {PREDICTIONS}."
                raise ProbeError(
                    "\n".join([f"The script {problem}.{hint}" + " It said:" * bool(said), *said])
                )
            return from_saved(_read(saved), self.copier.positions, self.subject)

    def _execute(self, table: Path, saved: Path, folder: Path) -> int:
        parts = [
            p.replace(TABLE, str(table)).replace(PREDICTIONS, str(saved)) for p in self.command
        ]
        # A script that is killed cannot clear up its temporary files, so they go in our folder.
        temporary = dict.fromkeys(["TMPDIR", "TMP", "TEMP"], str(folder / "temporary"))
        with (folder / "log").open("wb") as log, self.lock:
            if self.stopped:
                raise ProbeError("Stopped.")
            process = subprocess.Popen(
                parts,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | temporary,
                start_new_session=True,
            )
            self.running.add(process)
        status = process.wait()
        with self.lock:
            self.running.remove(process)
            _kill(process)
        return status

    def stop(self) -> None:
        with self.lock:
            self.stopped = True
            for process in self.running:
                _kill(process)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With any processes that it started."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)


def _read(path: Path) -> pd.DataFrame:
    """As write.csv, write.csv2, write.table or pandas saved it."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header, body = file.readline(), file.read(20_000)
    separator = next((mark for mark in "\t;," if mark in header), " ")
    try:
        return pd.read_csv(
            path,
            sep=separator,
            decimal="," if separator != "," and re.search(r"\d,\d", body) else ".",
            encoding="utf-8-sig",
            encoding_errors="replace",
            # "None" and "null" can be classes.
            keep_default_na=False,
            na_values=["", "NA", "NaN", "nan"],
            low_memory=False,
        ).reset_index(drop=True)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise ProbeError(f"The script's predictions cannot be read as CSV: {error}") from None
