"""The paths that a script, a function or an error message mentions."""

import contextlib
import inspect
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType

_QUOTED = re.compile(r"""(?=["'`‘“«]\s?([^"'`’”»\n]+?)\s?["'`’”»])""")
_UNQUOTED = re.compile(r"""[^\s"'`‘’“”«»(),;]+""")
_LONGEST_PATH = 1000


def quotations(text: str) -> set[str]:
    return set(_QUOTED.findall(text))


def quotations_and_words(text: str) -> set[str]:
    return quotations(text) | {word.rstrip(".:") for word in _UNQUOTED.findall(text)}


def texts_of(function: object) -> set[str]:
    """The text and paths in the code and variables of a function, and of its module's helpers."""
    texts, seen, queue = set[str](), set[int](), [function]
    modules = {"__main__"}
    while queue:
        if id(item := queue.pop()) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, str | Path):
            texts.add(str(item))
        elif isinstance(item, CodeType):
            queue += item.co_consts
        elif isinstance(item, partial):
            queue += [item.func, *item.args, *item.keywords.values()]
        elif inspect.isfunction(item) and (len(modules) == 1 or item.__module__ in modules):
            modules.add(item.__module__ or "")
            queue += [item.__code__, *(item.__defaults__ or ())]
            queue += [item.__globals__.get(name) for name in item.__code__.co_names]
            for cell in item.__closure__ or ():
                with contextlib.suppress(ValueError):
                    queue.append(cell.cell_contents)
    return texts


def as_paths(texts: Iterable[str]) -> Iterator[Path]:
    """Each text that could be a path or a pattern, whether it exists or not."""
    for text in texts:
        if len(text) <= _LONGEST_PATH and "\0" not in text and text.strip("/\\*"):
            path = Path(os.path.expanduser(text))  # noqa: PTH111  (Path's raises for "~ x")
            yield from path.parent.glob(path.name) if path.name[:2] == "*." else [path]
