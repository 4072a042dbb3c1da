"""Run a reader's code in the page, and say what went wrong in terms of their own lines."""

import ast
import io
import linecache
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from .checking import RIGHT, checked

MOST_OUTPUT = 10_000
_FILE = "<your code>"
_MOST_FRAMES = 4


class _Capped(io.TextIOBase):
    """Passes text on at once, so that a loop that is stopped still shows what it printed."""

    def __init__(self, show: Callable[[str], object]) -> None:
        self.show, self.room = show, MOST_OUTPUT

    def write(self, text: str) -> int:
        if self.room >= 0 and text:
            self.show(text[: self.room])
            self.room -= len(text)
            if self.room < 0:
                self.show(f"\n[Only the first {MOST_OUTPUT:,} characters are shown.]\n")
        return len(text)


def run(code: str, check: str, show: Callable[[str], object]) -> dict[str, str]:
    """Run `code` from a clean slate, and then `check`, if any. Gives a `state` and a `message`."""
    names: dict[str, Any] = {"__name__": "__main__", "input": _no_input}
    output = _Capped(show)
    linecache.cache[_FILE] = (len(code), None, code.splitlines(keepends=True), _FILE)
    with redirect_stdout(output), redirect_stderr(output), warnings.catch_warnings():
        warnings.simplefilter("default")
        warnings.showwarning = _show_warning
        try:
            _execute(code, names)
        except SystemExit:
            pass
        except ModuleNotFoundError as error:
            return {"state": "missing", "message": _no_module(error.name or "")}
        except BaseException as error:
            return {"state": "error", "message": _explain(error)}
    if not check:
        return {"state": "done", "message": ""}
    with redirect_stdout(io.StringIO()) as said, warnings.catch_warnings(action="ignore"):
        exec(check, names | {"checked": checked})
    verdict = said.getvalue().strip()[:MOST_OUTPUT]
    return {"state": "right" if verdict == RIGHT else "wrong", "message": verdict}


def _execute(code: str, names: dict[str, Any]) -> None:
    """As in a notebook or in R, a bare expression on the last line shows its value."""
    lines = ast.parse(code, _FILE).body
    last = lines[-1].value if lines and isinstance(lines[-1], ast.Expr) else None
    exec(compile(ast.Module(lines[:-1] if last else lines, []), _FILE, "exec"), names)
    if last and (value := eval(compile(ast.Expression(last), _FILE, "eval"), names)) is not None:
        print(value)


def _no_input(prompt: str = "") -> str:
    raise RuntimeError("input() does not work in the page. Put the value in the code.")


def _no_module(name: str) -> str:
    library = {"sklearn": "scikit-learn"}.get(top := name.partition(".")[0], top)
    if top == "numpy":
        return f"The page's NumPy has no {name}. Check the spelling, or use the notebook."
    return (
        f"The page has only Python and NumPy, so it cannot import {library}. "
        "For scikit-learn, pandas or figures, use this lesson's notebook."
    )


def _line(number: int) -> str:
    return f"Line {number}: {linecache.getline(_FILE, number).strip()[:200]}"


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    own = [frame.lineno for frame in traceback.extract_stack() if frame.filename == _FILE]
    print(f"Warning{f' on line {own[-1]}' if own else ''}: {message}")


def _explain(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    numbers = [frame.lineno for frame in frames if frame.filename == _FILE]
    cause = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SyntaxError) and error.filename == _FILE:
        numbers.append(error.lineno)
    elif isinstance(error, NameError | AttributeError):
        # Python adds "Did you mean" only when it formats the whole error.
        cause = traceback.format_exception(error)[-1].strip()
    lines = [_line(number) for number in dict.fromkeys(numbers) if number]
    return "\n".join([*lines[-_MOST_FRAMES:], cause[: MOST_OUTPUT // 10]])
