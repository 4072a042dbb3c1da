"""Probe an analysis that is a program, in any language."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from ..arrays import Integers
from ..reading import workbooks
from ..study.roles import Roles
from .confinement import can_confine
from .file_copy import FileCopier
from .named_paths import quotations
from .predictions import Predictions
from .reruns import ONLY_NUDGED, Reruns, check_runs
from .runner import PREDICTIONS, TABLE, Runner, ScriptError
from .saved_predictions import from_saved, read_saved
from .scratch import USE_RELATIVE_PATHS, Scratch
from .subject import read_subject
from .verdict import ProbeError, Verdict

_LONGEST_SCRIPT = 1_000_000
# R does not say why it cannot open a figure's file.
_REFUSAL = re.compile(
    "|".join([os.strerror(errno.EACCES), os.strerror(errno.EPERM), r"(cannot|could not) open file"])
)


def probe_command(
    command: Sequence[str], roles: Roles, runs: int | None, jobs: int, writable: Sequence[str]
) -> Verdict:
    check_runs(runs)
    command = _checked(command)
    path = Path(roles.table).expanduser()
    if path.suffix.lower() in workbooks.SUFFIXES:
        raise ValueError("The probe cannot change a workbook's cells. Save the sheet as CSV.")
    subject, source = read_subject(roles)
    copier = FileCopier.of(path, source, subject.response)
    with tempfile.TemporaryDirectory(prefix="leaklab-") as base:
        mentioned = {*command[1:], str(path.resolve().parent), *_quoted_in_files(command)}
        scratch = Scratch(Path(base), can_confine(Path(base)), mentioned, writable)
        runner = Runner(command, copier, scratch, jobs)

        def run(donors: Integers) -> Predictions:
            with runner.run(donors) as saved:
                return from_saved(read_saved(saved), copier.positions, subject)

        is_real = True
        try:
            with scratch.between_real_runs(lambda: run(np.arange(len(source.table)))):
                is_real = False
                with runner.stopping(ThreadPoolExecutor(jobs)) as pool:

                    def run_all(donors: list[Integers]) -> Iterator[Predictions]:
                        return pool.map(run, donors)

                    verdict = Reruns(subject, run_all, runs, roles.seed, progress=True).verdict()
        except ScriptError as error:
            raise ProbeError(_explained(error, scratch, is_real)) from None
    return scratch.added_to(verdict)


def _checked(command: Sequence[str]) -> list[str]:
    for placeholder in (TABLE, PREDICTIONS):
        if not any(placeholder in part for part in command):
            raise ValueError(
                f"The command needs {placeholder} among its arguments, as in: -- Rscript "
                f"analysis.R {TABLE} {PREDICTIONS}. In PowerShell, put quotes around each."
            )
    if not (program := shutil.which(command[0])):
        raise ValueError(
            f"There is no program {command[0]!r} to run. Start the command with one, such as "
            "Rscript or python, and give each argument separately."
        )
    # Left to itself, Windows would look beside our own Python before it looked on PATH.
    return [os.path.abspath(program), *command[1:]]  # noqa: PTH100  (a venv's link must stay one)


def _quoted_in_files(command: Sequence[str]) -> Iterator[str]:
    for part in command[1:]:
        yield from quotations(part)
        if os.path.isfile(part) and Path(part).stat().st_size < _LONGEST_SCRIPT:  # noqa: PTH113
            yield from quotations(Path(part).read_text("utf-8", "replace"))


def _explained(error: ScriptError, scratch: Scratch, is_real: bool) -> str:
    text = f"The script {error.problem}"
    text += " on the real table." if is_real else f". {ONLY_NUDGED}"
    if error.saved_nothing:
        text += f" It must save them at the path given as {PREDICTIONS}."
    refusals = [line for line in error.said if _REFUSAL.search(line) and "No such" not in line]
    if scratch.confined and refusals:
        text += (
            " It seems that it writes outside its scratch folder, which is a copy of this one. "
            "That was refused, so that no file of yours gets results from false responses. "
            + USE_RELATIVE_PATHS
        )
    text += scratch.lacks("\n".join(error.said))
    in_copy = re.escape(str(scratch.base)) + r"[/\\]\d+[/\\]copy[/\\]"
    top = os.path.join(scratch.listing.top, "")  # noqa: PTH118
    said = [re.sub(in_copy, lambda _: top, line) for line in error.said]
    return "\n".join([text + " It said:" * bool(said), *said])
