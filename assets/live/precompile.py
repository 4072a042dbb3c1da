"""Run by Pyodide during the build: compile the modules that a first run would import.

Compiling them in the reader's browser would take most of the wait for a first result.
"""

import importlib
import py_compile
import sys
import zipfile
from pathlib import Path

sys.path.insert(0, "/packages")
sys.dont_write_bytecode = True
for name in ("course.live", "numpy.random", "numpy.ma", "tarfile", "shutil", "tempfile"):
    importlib.import_module(name)
used = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}


def compiled(source: bytes, name: str) -> bytes:
    Path("/module.py").write_bytes(source)
    py_compile.compile("/module.py", "/module.pyc", name, doraise=True)
    return Path("/module.pyc").read_bytes()


for path in [Path(file) for file in used if file.startswith("/packages") and file.endswith(".py")]:
    path.with_suffix(".pyc").write_bytes(compiled(path.read_bytes(), path.name))
    path.unlink()

# Stored, not deflated: the whole file is compressed on its way, and need not be inflated twice.
library = next(entry for entry in sys.path if entry.endswith(".zip"))
with zipfile.ZipFile(library) as old, zipfile.ZipFile("/stdlib.zip", "w") as new:
    for name in old.namelist():
        if f"{library}/{name}" in used:
            new.writestr(f"{name}c", compiled(old.read(name), name))
        else:
            new.writestr(name, old.read(name))
