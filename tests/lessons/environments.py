"""Python environments that hold only what a reader is told to install."""

import os
import sqlite3
import subprocess
import sys
import venv
from contextlib import closing, contextmanager
from pathlib import Path


def python_in(folder):
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def create(folder, *wanted):
    """A new environment, after `pip install *wanted`. Returns its Python."""
    venv.create(folder, clear=True, symlinks=os.name != "nt")
    # Most modules are never imported, and the others are compiled when they first are.
    install = ["--python", python_in(folder), "install", "--quiet", "--no-compile", *wanted]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return python_in(folder)


@contextmanager
def one_at_a_time(path):
    """SQLite's lock works on every system, and ends with the process that holds it."""
    with closing(sqlite3.connect(path, timeout=1800)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def shared(folder, requirements):
    """Made by the first test worker that asks, and kept until the requirements change."""
    stamp, state = folder / "installed.txt", f"{sys.version}\n{folder}\n".encode()
    state += requirements.read_bytes()
    folder.parent.mkdir(exist_ok=True)
    with one_at_a_time(folder.with_suffix(".lock")):
        if not (stamp.exists() and stamp.read_bytes() == state):
            create(folder, "-r", requirements)
            stamp.write_bytes(state)
    return python_in(folder)


def activated(python):
    """The variables of a reader's shell, with no way back to the project's own environment."""
    ours = ("PYTHONPATH", "QUARTO", "VIRTUAL_ENV")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    path = [Path(part) for part in os.get_exec_path() if Path(part).parent != Path(sys.prefix)]
    return variables | {"PATH": os.pathsep.join(map(str, [python.parent, *path]))}
