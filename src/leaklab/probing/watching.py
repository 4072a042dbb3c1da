"""Notice which of the user's files a run changes, where nothing could have stopped it."""

import contextlib
import os
from collections import deque
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from .folder_copy import FileState, is_environment

MOST_WATCHED = 20_000
# Of a folder with more, such as one of photographs, only new and deleted files are noticed.
MOST_IN_A_FOLDER = 1000
# Other programs write in these all the time, as they do in hidden folders.
_BUSY = {"AppData", "Library"}

Snapshot = dict[str, FileState]


def snapshot(places: Iterable[Path], skipped: Path | None = None) -> Snapshot:
    """The state of each file in or under `places`, the nearest first."""
    states, queue, seen = Snapshot(), deque(places), {skipped}
    own_output = _own_output()

    def note(file: "Path | os.DirEntry[str]") -> None:
        status = file.stat()
        if (status.st_dev, status.st_ino) not in own_output:
            states[os.fspath(file)] = FileState.of(status)

    while queue and len(states) + len(seen) < MOST_WATCHED:
        if (place := queue.popleft().resolve()) in seen:
            continue
        seen.add(place)
        with contextlib.suppress(OSError):
            if place.is_file():
                note(place)
                continue
            with os.scandir(place) as listing:
                entries = list(islice(listing, MOST_IN_A_FOLDER))
            if len(entries) == MOST_IN_A_FOLDER:
                note(place)
            for entry in entries:
                if entry.name.startswith(".") or entry.name in _BUSY:
                    continue
                if entry.is_file():
                    note(entry)
                elif entry.is_dir() and not is_environment(Path(entry)):
                    queue.append(Path(entry))
    return states


def changed(before: Snapshot, after: Snapshot) -> set[Path]:
    return {Path(name) for name, _ in before.items() ^ after.items()}


def _own_output() -> set[tuple[int, int]]:
    """A log that this process prints to is expected to grow."""
    files = set()
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            status = os.fstat(descriptor)
            files.add((status.st_dev, status.st_ino))
    return files - {(0, 0)}
