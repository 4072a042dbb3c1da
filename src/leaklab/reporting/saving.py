"""Write an audit's files in one step, and replace only what we wrote and nobody has changed."""

import contextlib
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_state_path


def check_output(kind: str, path: Path, inputs: list[Path]) -> None:
    """Refuse now what `save` would refuse after the audit."""
    _check_replaceable(kind, path, inputs)
    if not _is_stream(path):
        with _draft_of(path) as draft:
            _write("" if kind == "html" else pd.DataFrame(), draft)


def save(kind: str, content: str | pd.DataFrame, path: str | Path, inputs: list[Path]) -> None:
    """`kind` is "folds", "predictions" or "html". One kind never replaces another."""
    _check_replaceable(kind, path := Path(path).expanduser(), inputs)
    if _is_stream(path):
        _write(content, path)
        return
    with _draft_of(path) as draft:
        _write(content, draft)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        digest = _digest(draft)
        # The work took time, in which somebody may have saved a file of that name.
        _check_replaceable(kind, path, inputs)
        draft.replace(path.resolve())
    # Without a receipt the file is never replaced, which loses nothing.
    with contextlib.suppress(OSError):
        _receipt(path).parent.mkdir(parents=True, exist_ok=True)
        _receipt(path).write_text(f"{kind} {digest}", "ascii")


def _check_replaceable(kind: str, path: Path, inputs: list[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input of the audit. Write to another file.")
    if path.is_dir() or not path.resolve().parent.is_dir():
        raise ValueError(f"Cannot write {path}: name a file in a folder that exists.")
    if path.suffix.lower().startswith((".xls", ".ods")):
        raise ValueError(f"Cannot write {path}: tables are saved as CSV, not as workbooks.")
    if not (path.is_file() and path.stat().st_size):
        return
    receipt = _receipt(path).read_text("ascii").split() if _receipt(path).is_file() else []
    if not receipt:
        problem = "exists, and leaklab has no record of writing it"
    elif receipt[1:] != [_digest(path)]:
        problem = "has been changed since leaklab wrote it"
    elif receipt[0] != kind:
        problem = f"was written by --{receipt[0]}, not by --{kind}"
    elif not os.access(path, os.W_OK):
        problem = "is read-only"
    else:
        return
    raise ValueError(f"{path} {problem}. Pick a new name, or delete the file yourself.")


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which hold nothing to lose."""
    return path.is_char_device() or path.is_fifo()


def _receipt(path: Path) -> Path:
    """Where the digest of what we wrote at `path` is kept, since a CSV file has no room for it."""
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return user_state_path("leaklab") / "written" / name


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextlib.contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """On the same disk, and under the same name, whose ending says how to pack it."""
    try:
        with tempfile.TemporaryDirectory(prefix=".leaklab-", dir=path.resolve().parent) as folder:
            yield Path(folder) / path.name
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror or error}.") from None
    except ImportError:
        raise ValueError(f"Cannot pack {path} in that way. End its name in .csv or .gz.") from None


def _write(content: str | pd.DataFrame, path: Path) -> None:
    if isinstance(content, str):
        path.write_text(content, "utf-8")
        return
    table = content.rename(columns=_as_text)
    for name, column in table.select_dtypes(exclude="number").items():
        table[name] = column.map({value: _as_text(value) for value in column.dropna().unique()})
    table.to_csv(path, index=False, lineterminator="\n", na_rep="NA")


def _as_text(value: Any) -> Any:
    """Stop a spreadsheet from running a label as a formula."""
    if not isinstance(value, str) or re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?", value):
        return value
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
