"""The paths that a script, a function or an error message mentions."""

import contextlib
import glob
import inspect
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace

_QUOTED = re.compile(r"""(?=["'`‘“«]\s?([^"'`’”»\n]+?)\s?["'`’”»])""")
_UNQUOTED = re.compile(r"""[^\s"'`‘’“”«»(),;]+""")
_LONGEST_PATH = 1000
_MOST_OBJECTS, _MOST_ITEMS = 20_000, 100


def quotations(text: str) -> set[str]:
    return set(_QUOTED.findall(text))


def quotations_and_words(text: str) -> set[str]:
    return quotations(text) | {word.rstrip(".:") for word in _UNQUOTED.findall(text)}


def texts_of(function: object) -> set[str]:
    """The text and paths in a function, and in the user's own code and settings behind it."""
    texts, seen, queue = set[str](), dict[int, object](), [function]
    while queue and len(seen) < _MOST_OBJECTS:
        if id(item := queue.pop()) not in seen:
            seen[id(item)] = item
            if isinstance(item, str | Path):
                texts.update(
                    [str(item), os.environ.get(str(item), "") if str(item).isidentifier() else ""]
                )
            else:
                queue += _parts(item)
    return texts


def _parts(item: object) -> list[object]:
    if isinstance(item, CodeType):
        return list(item.co_consts)
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, dict | list | tuple):
        return list(islice(item.values() if isinstance(item, dict) else item, _MOST_ITEMS))
    if inspect.ismethod(item):
        return [item.__func__, item.__self__]
    if not (isinstance(item, SimpleNamespace | Namespace) or _is_the_users(item)):
        return []
    if not inspect.isfunction(item):
        attributes = getattr(item, "__dict__", {})
        return [
            type(item),
            *(
                value
                for name, value in attributes.items()
                if name[:2] != "__" or name == "__call__"
            ),
        ]
    parts = [item.__code__, item.__defaults__, *map(item.__globals__.get, _names(item.__code__))]
    for cell in item.__closure__ or ():
        with contextlib.suppress(ValueError):
            parts.append(cell.cell_contents)
    return parts


def _names(code: CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return [*code.co_names, *inner]


def _is_the_users(item: object) -> bool:
    """As opposed to a library's."""
    owner = item if isinstance(item, type | FunctionType) else type(item)
    name = item.__name__ if isinstance(item, ModuleType) else owner.__module__ or "__main__"
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return (
        name.partition(".")[0] not in {*sys.stdlib_module_names, "leaklab"}
        and "-packages" not in file
    )


def as_paths(texts: Iterable[str]) -> Iterator[Path]:
    """Each text that could be a path or a pattern, whether it exists or not."""
    for text in texts:
        if len(text) <= _LONGEST_PATH and "\0" not in text and text.strip("/\\*"):
            path = Path(os.path.expanduser(text))  # noqa: PTH111  (Path's raises for "~ x")
            is_pattern = "*" in text and "**" not in text and not path.is_absolute()
            yield from map(Path, glob.glob(text)) if is_pattern else [path]  # noqa: PTH207
