"""Log the project's files that a page uses. Python loads this from PYTHONPATH as it starts.

So the page's kernel logs them, and so does any Python that the kernel starts.
"""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any


def _record(project: Path, log: int) -> None:
    seen: set[object] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        # A module read from its bytecode is never opened, but its code still names its source.
        if event == "exec":
            name = getattr(arguments[0], "co_filename", None)
        elif event == "open":
            name = arguments[0]
        else:
            return
        if isinstance(name, str | bytes | os.PathLike) and name not in seen:
            with contextlib.suppress(OSError, ValueError):
                if (given := Path(os.fsdecode(name))).is_absolute():
                    seen.add(name)
                if (path := given.resolve()).is_file():
                    os.write(log, f"{path.relative_to(project).as_posix()}\n".encode())

    sys.addaudithook(note)


_LOGS, _PAGE = os.environ.get("LEAKLAB_USE_LOGS"), os.environ.get("QUARTO_DOCUMENT_FILE")
# The post-render step still has the last page's name in its environment.
if _LOGS and _PAGE and "QUARTO_PROJECT_OUTPUT_FILES" not in os.environ:
    _record(
        Path(os.environ["QUARTO_PROJECT_ROOT"]).resolve(),
        os.open(Path(_LOGS, _PAGE), os.O_WRONLY | os.O_APPEND | os.O_CREAT),
    )
