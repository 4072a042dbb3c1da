"""Whether a lesson's kept run is still what running it again would give."""

import hashlib
import json
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

# Quarto reads these itself, and compiled code can read a file unseen, so every lesson is taken to
# use them. The exception is a module, which is always seen.
_ALWAYS = ["_*.yml", "_environment*", "tutorials/_*.*", "src/**/*.*"]


def run_of(project: Path, name: str) -> Path:
    return project / "_build" / "runs" / f"{name}.ipynb"


def record_of(project: Path, name: str) -> Path:
    return run_of(project, name).with_suffix(".json")


def shared_sources(project: Path) -> list[Path]:
    """All that a page's numbers may depend on, besides its own text."""
    files = [*project.glob("src/**/*.*"), *project.glob(".venv/installed.txt")]
    return [path for path in files if "__pycache__" not in path.parts]


def is_newer(made: Path, sources: Iterable[Path]) -> bool:
    return made.exists() and all(s.stat().st_mtime <= made.stat().st_mtime for s in sources)


def with_settings(project: Path, used: Iterable[str]) -> list[Path]:
    always = [path for pattern in _ALWAYS for path in project.glob(pattern) if path.is_file()]
    kept = [path for path in always if path.suffix != ".py" and "__pycache__" not in path.parts]
    return sorted({*kept, *(project / name for name in used)})


def packages() -> list[str]:
    """Python's version and that of everything installed."""
    installed = Path(sysconfig.get_path("purelib")).glob("*.dist-info")
    return [sys.version, *sorted(path.name for path in installed)]


def _fingerprint(project: Path, used: Iterable[str]) -> str:
    contents = {
        path.relative_to(project).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in with_settings(project, used)
        if path.is_file()
    }
    return hashlib.sha256(json.dumps([packages(), contents]).encode()).hexdigest()


def write_record(project: Path, name: str, files: Iterable[str]) -> None:
    """`files` are those that the run used, and those that it made."""
    listed = sorted(files)
    record = {"files": listed, "fingerprint": _fingerprint(project, listed)}
    record_of(project, name).write_text(json.dumps(record, indent=1), "utf-8")


def is_unchanged(project: Path, name: str) -> bool:
    """Whether the run has a record, and everything in it is as it was."""
    try:
        record = json.loads(record_of(project, name).read_bytes())
    except (OSError, ValueError):
        return False
    return bool(record["fingerprint"] == _fingerprint(project, record["files"]))


def is_current(project: Path, page: Path) -> bool:
    """A run with no record, as from a plain `quarto render`, may have used any module."""
    run = run_of(project, page.stem)
    if run.exists() and is_newer(record_of(project, page.stem), [run]):
        return is_unchanged(project, page.stem)
    return is_newer(run, [page, *shared_sources(project)])
