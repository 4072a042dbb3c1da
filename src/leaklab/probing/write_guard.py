"""Run a function in a scratch folder, and refuse the writes that Python makes outside it."""

import errno
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .confinement import DEVICES
from .watching import Snapshot, changed, snapshot

# Python's audit events that change a file, and which of their arguments name one.
_CHANGES = {
    "open": [0],
    "os.link": [0, 1],
    "os.mkdir": [0],
    "os.remove": [0],
    "os.rename": [0, 1],
    "os.rmdir": [0],
    "os.symlink": [1],
    "os.truncate": [0],
    "shutil.copyfile": [1],
    "shutil.rmtree": [0],
}
_ALSO_HEARD = {"tempfile.mkstemp", "tempfile.mkdtemp", "sqlite3.connect"}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Python and joblib keep these for themselves, wherever the function runs.
_HOUSEKEEPING = ("__pycache__", "joblib_memmapping_folder")
# A process has one working folder, so its threads take turns.
_TURN = threading.RLock()


class OutsideWriteError(PermissionError):
    """Raised inside the function, in place of the write."""


@dataclass
class _Guard:
    writable: list[Path]
    # Those that ran before the function did, such as Jupyter's own.
    other_threads: set[int | None]
    # Opening a database does not say whether it will be written to, so it is looked at afterwards.
    databases: list[tuple[list[Path], Snapshot]] = field(default_factory=list)

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith("tempfile."):
            self.writable.append(Path(os.fsdecode(arguments[0])).resolve())
        elif event == "sqlite3.connect":
            path = Path(os.fsdecode(arguments[0])).resolve()
            if not any(map(path.is_relative_to, self.writable)):
                files = [path, Path(f"{path}-wal")]
                self.databases.append((files, snapshot(files)))
        elif threading.get_ident() not in self.other_threads and (
            event != "open" or arguments[2] & _WRITING
        ):
            for name in (arguments[at] for at in _CHANGES[event]):
                if not isinstance(name, int):
                    self._check_path(event, Path(os.fsdecode(name)).resolve())

    def check_databases(self) -> None:
        for files, before in self.databases:
            if changed(before, snapshot(files)):
                raise OutsideWriteError(errno.EACCES, "A database has changed", str(files[0]))

    def _check_path(self, event: str, path: Path) -> None:
        if event == "os.mkdir" and path.exists():
            return
        if any(part.startswith(_HOUSEKEEPING) for part in path.parts) or path.name == os.devnull:
            return
        if not any(map(path.is_relative_to, self.writable)):
            raise OutsideWriteError(
                errno.EACCES, "leaklab.probe keeps this file as it is", str(path)
            )


_guards: list[_Guard] = []


@cache
def _listen() -> None:
    """Once only, since Python cannot take a hook away."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _guards and (event in _CHANGES or event in _ALSO_HEARD):
            _guards[-1].check(event, arguments)

    sys.addaudithook(hook)


@contextmanager
def guarded(fresh_folder: Callable[[], Path], writable: Sequence[Path]) -> Iterator[None]:
    _listen()
    with _TURN:
        working = fresh_folder()
        others = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
        # A module that is first imported now must come from the real folder, which will last.
        imports = [] if all(Path(entry).is_absolute() for entry in sys.path) else [str(Path.cwd())]
        sys.path[:0] = imports
        _guards.append(_Guard([DEVICES, *(path.resolve() for path in writable)], others))
        try:
            with chdir(working):
                yield
            _guards[-1].check_databases()
        finally:
            _guards.pop()
            for entry in imports:
                sys.path.remove(entry)
