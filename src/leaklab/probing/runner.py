"""Run a script once, in a fresh copy of the working folder."""

import contextlib
import os
import queue
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from ..arrays import Integers
from .confinement import start_confined
from .file_copy import FileCopier
from .scratch import Scratch
from .verdict import ProbeError

TABLE, PREDICTIONS = "{table}", "{predictions}"
_LAST_LINES, _LAST_BYTES = 30, 20_000


class ScriptError(ProbeError):
    """`said` is the end of what the script printed."""

    def __init__(self, status: int, said: list[str]) -> None:
        super().__init__("\n".join(said))
        self.problem = f"failed (exit code {status})" if status else "wrote no predictions"
        self.saved_nothing, self.said = not status, said


class Runner:
    def __init__(
        self, command: Sequence[str], copier: FileCopier, scratch: Scratch, jobs: int
    ) -> None:
        self.command, self.copier, self.scratch = command, copier, scratch
        self.lock, self.stopped = threading.Lock(), False
        self.running: set[subprocess.Popen[bytes]] = set()
        # Each job keeps its copy, since putting it back is far quicker than making another.
        self.idle = queue.LifoQueue[Path]()
        for job in range(jobs):
            self.idle.put(scratch.base / str(job))

    @contextlib.contextmanager
    def run(self, donors: Integers) -> Iterator[Path]:
        """Gives the file of predictions, which lasts until the block ends."""
        job = self.idle.get()
        try:
            working = self.scratch.fresh_copy(job)
            with tempfile.TemporaryDirectory(dir=job) as name:
                folder = Path(name)
                for part in ("table", "temporary"):
                    (folder / part).mkdir()
                table = self.copier.write(folder / "table", donors)
                saved = folder / "predictions.csv"
                status = self._execute(working, folder, {TABLE: table, PREDICTIONS: saved})
                if status or not saved.is_file():
                    raise ScriptError(status, _last_lines(folder / "log"))
                yield saved
        finally:
            self.idle.put(job)

    @contextlib.contextmanager
    def stopping(self, pool: Executor) -> Iterator[Executor]:
        """No run in `pool` outlasts the block."""
        try:
            yield pool
        finally:
            with self.lock:
                self.stopped = True
                for process in self.running:
                    _kill(process)
            pool.shutdown(cancel_futures=True)
            self.stopped = False

    def _execute(self, working: Path, folder: Path, paths: dict[str, Path]) -> int:
        scratch, job = self.scratch, folder.parent
        parts = [self._in_copy(part, job / "copy") for part in self.command]
        for placeholder, path in paths.items():
            parts = [part.replace(placeholder, str(path)) for part in parts]
        # A script that is killed cannot clear up its temporary files, so they go in our folder.
        temporary = dict.fromkeys(["TMPDIR", "TMP", "TEMP"], str(folder / "temporary"))
        with (folder / "log").open("wb") as log, self.lock:
            if self.stopped:
                raise ProbeError("Stopped.")
            options: dict[str, Any] = {
                "cwd": working,
                "stdin": subprocess.DEVNULL,
                "stdout": log,
                "stderr": log,
                "env": os.environ | temporary | {"PWD": str(working)},
                "start_new_session": True,
            }
            if scratch.confined:
                process = start_confined(parts, [job, *scratch.writable], **options)
            else:
                process = subprocess.Popen(parts, **options)
            self.running.add(process)
        try:
            return process.wait()
        finally:
            with self.lock:
                self.running.remove(process)
                _kill(process)
            process.wait()

    def _in_copy(self, argument: str, copy: Path) -> str:
        """A script that is given by its full path may well save its results beside itself."""
        listing, path = self.scratch.listing, Path(argument)
        if not path.is_absolute() or any(map(path.is_relative_to, self.scratch.writable)):
            return argument
        is_new = path.is_relative_to(self.scratch.working) and not os.path.lexists(path)
        return str(listing.place(path, copy)) if is_new or listing.holds(path) else argument


def _last_lines(log: Path) -> list[str]:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LAST_BYTES))
        return file.read().decode("utf-8", "replace").splitlines()[-_LAST_LINES:]


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With any processes that it started."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
