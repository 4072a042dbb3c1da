"""A copy of the working folder that is quick to make, and to put back as it was after a run."""

import contextlib
import os
import shutil
import stat
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

# What is copied unasked, the smallest files first. Each run costs a look at each of them.
USUAL_FILES, USUAL_BYTES = 1000, 50_000_000
# With the files that a script turns out to need.
MOST_BYTES = 2_000_000_000
MOST_IN_A_FOLDER = 20_000
# A relative path may climb this many folders.
LEVELS_ABOVE = 4
_NEVER_COPIED = {".git", ".pixi", ".Rproj.user", "node_modules", "__pycache__"}
_ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"]


class FileState(NamedTuple):
    size: int
    modified: int
    mode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "FileState":
        return cls(status.st_size, status.st_mtime_ns, status.st_mode)


Entry = FileState | Literal["folder", "link"]


@dataclass(frozen=True)
class Listing:
    """What a copy holds: for each folder, parents first, its entries by name.

    A "link" is not copied. It stands in the copy only if `links`, which is for runs that the
    system stops from writing through one.
    """

    top: Path
    folders: dict[Path, dict[str, Entry]]
    links: bool

    @classmethod
    def of(cls, working: Path, needed: Collection[Path], links: bool, copies: Path) -> "Listing":
        """`needed` includes each path's parents. `copies` may itself lie in `working`."""
        top = [working, *working.parents][: LEVELS_ABOVE + 1][-1]
        folders, files = _walk(top, working, needed, links, copies)
        count = size = asked = 0
        for path, state in sorted(files, key=lambda file: file[1].size):
            count, size, asked = count + 1, size + state.size, asked + state.size * (path in needed)
            is_usual = count <= USUAL_FILES and size <= USUAL_BYTES
            if is_usual or (path in needed and asked <= MOST_BYTES):
                folders[path.parent][path.name] = state
        return cls(top, folders, links)

    def holds(self, path: Path) -> bool:
        return self.folders.get(path.parent, {}).get(path.name, "link") != "link"

    def uncopied(self, working: Path) -> list[Path]:
        """What the working folder has that a script might read, and the copy has not."""
        return [
            (folder / name).relative_to(working)
            for folder, entries in self.folders.items()
            for name, entry in entries.items()
            if entry == "link" and folder.is_relative_to(working)
            if not is_environment(folder / name)
        ]

    def place(self, path: Path, copy: Path) -> Path:
        """Where `path` lies in a copy."""
        return copy / path.relative_to(self.top)

    def restore(self, copy: Path) -> None:
        """Make the copy, or undo whatever a run did to it."""
        copy.mkdir(parents=True, exist_ok=True)
        for folder, entries in self.folders.items():
            there, missing = self.place(folder, copy), dict(entries)
            for found in list(os.scandir(there)):
                if _entry(found, folder) == entries.get(found.name, "absent"):
                    del missing[found.name]
                elif found.is_dir(follow_symlinks=False):
                    shutil.rmtree(found)
                else:
                    Path(found).unlink()
            for name, entry in missing.items():
                if entry == "folder":
                    (there / name).mkdir()
                elif entry != "link":
                    # The script could not read such a file either.
                    with contextlib.suppress(PermissionError, FileNotFoundError):
                        shutil.copy2(folder / name, there / name)
                elif self.links:
                    (there / name).symlink_to(folder / name)


def is_environment(folder: Path) -> bool:
    """Installed packages or a repository's history, which are large and hold no results."""
    if folder.name in _NEVER_COPIED or folder.match("renv/library"):
        return True
    return any(os.path.lexists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _walk(
    top: Path, working: Path, needed: Collection[Path], links: bool, copies: Path
) -> tuple[dict[Path, dict[str, Entry]], list[tuple[Path, FileState]]]:
    """The folders to make, nearest first, with each file as a link; and the files among them."""
    folders: dict[Path, dict[str, Entry]] = {}
    files, room, queue = [], USUAL_FILES, deque([top])
    while queue:
        folder = queue.popleft()
        # A folder beside the working one counts as part of it, once the script has named it.
        is_inside = folder == working or not working.is_relative_to(folder)
        most = MOST_IN_A_FOLDER if folder in needed else room
        names = _names(folder, most) if is_inside or links else None
        if names is None and folder not in needed:
            continue
        if names is None:
            names = [path.name for path in needed if path.parent == folder != path]
            names = [name for name in names if os.path.lexists(folder / name)]
        room -= min(room, len(names)) * is_inside
        folders[folder] = dict.fromkeys(names, "link")
        if folder != top:
            folders[folder.parent][folder.name] = "folder"
        for path in (folder / name for name in names):
            if path == copies or not (is_inside or path in needed):
                continue
            try:
                status = path.stat()
            except OSError:
                continue  # Such as a link to nothing.
            if stat.S_ISREG(status.st_mode):
                files.append((path, FileState.of(status)))
            elif stat.S_ISDIR(status.st_mode) and (
                working.is_relative_to(path) or not (is_environment(path) or _leads_back(path))
            ):
                queue.append(path)
    return folders, files


def _names(folder: Path, most: int) -> list[str] | None:
    """None if there are more, or they cannot be listed."""
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in islice(entries, most + 1))
    except OSError:
        return None
    return names if len(names) <= most else None


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(map(folder.samefile, folder.parents))


def _entry(found: "os.DirEntry[str]", original: Path) -> Entry | None:
    if found.is_symlink():
        # As text, since this is asked of every link after every run.
        return "link" if os.readlink(found) == os.path.join(original, found.name) else None  # noqa: PTH115, PTH118
    return "folder" if found.is_dir() else FileState.of(found.stat())
