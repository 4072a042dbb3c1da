"""The course's pages, as listed in _quarto.yml, and the code in each."""

import ast
import linecache
import os
import re
import sys
import types
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from nbformat import NotebookNode, v4

from leaklab import __version__
from leaklab.course.kept_runs import sidebar_pages

from .fences import with_blocks

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "_build"
SITE = ROOT / "_site"

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_CODE_CELL = re.compile(r"^```\{python\}\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"^#\| ?(.*)\n", re.MULTILINE)
INLINE = re.compile(r"`\{python\} ([^`]+)`")
CHECK = "with checked():"
WHEEL_MARK = "LEAKLAB_WHEEL"


def wheel_name(version: str) -> str:
    return f"leaklab-{version}-py3-none-any.whl"


WHEEL = wheel_name(__version__)


def wheel_address() -> str:
    """Where the published site has the wheel, or else its name alone."""
    home = os.environ.get("SITE_URL", "").rstrip("/")
    return f"{home}/{WHEEL}" if home else WHEEL


class BuildError(Exception):
    """A failure whose message says all that the author needs."""


@dataclass(frozen=True)
class Exercise:
    starter: str
    check: str
    solution: str
    in_page: bool


@dataclass(frozen=True)
class Page:
    """One .qmd file; `path` is relative to the project."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def is_lesson(self) -> bool:
        return self.path.parent.name == "tutorials"

    @property
    def text(self) -> str:
        return (ROOT / self.path).read_text(encoding="utf-8")

    @property
    def reads_results(self) -> bool:
        return "read_results(" in self.text

    @property
    def front_matter(self) -> dict[str, Any]:
        return dict(yaml.safe_load(self.text.split("---\n", 2)[1]))

    @property
    def code(self) -> list[str]:
        """The source of each cell."""
        return [OPTION.sub("", cell) for cell in _CODE_CELL.findall(self.text)]

    def _cells(self) -> list[tuple[NotebookNode, set[str]]]:
        return list(
            with_blocks(
                v4.new_code_cell(OPTION.sub("", part)) if at % 2 else v4.new_markdown_cell(part)
                for at, part in enumerate(_CODE_CELL.split(self.text))
            )
        )

    def code_in(self, block: str) -> list[str]:
        """The source of each cell inside blocks of that class."""
        return [
            c.source for c, blocks in self._cells() if c.cell_type == "code" and block in blocks
        ]

    @property
    def exercises(self) -> list[Exercise]:
        found: list[tuple[list[str], bool]] = []
        for cell, blocks in self._cells():
            if "start-exercise" in blocks:
                found.append(([], "notebook" not in blocks))
            if cell.cell_type == "code" and "exercise" in blocks:
                found[-1][0].append(cell.source)
        return [Exercise(code[0], code[1], code[2], in_page) for code, in_page in found]

    def notebook(self) -> NotebookNode:
        """The code alone, for linting and for longer runs."""
        cells = list(map(v4.new_code_cell, self.code))
        notebook: NotebookNode = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        return notebook

    def definitions(self) -> types.ModuleType:
        """The page's imports, functions and CONSTANTS, without running its simulations."""
        readers = self.code_in("live") + [
            part for e in self.exercises for part in (e.starter, e.check, e.solution)
        ]
        code = "\n".join(cell for cell in self.code if cell not in readers)
        kept = [node for node in ast.parse(code).body if _is_definition(node)]
        module = sys.modules[f"lesson_{self.name}"] = types.ModuleType(f"lesson_{self.name}")
        # So that tracebacks and inspect.getsource can show the code.
        name = f"<cells of {self.path.name}>"
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        exec(compile(ast.Module(kept, []), name, "exec"), vars(module))
        return module


def _is_definition(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return bool(re.fullmatch(r"[A-Z_]{2,}", ast.unparse(node.targets[0])))
    return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)


def all_pages() -> list[Page]:
    """Every page in the sidebar, in its order."""
    pages = [Page(path) for path in sidebar_pages(ROOT)]
    for page in pages:
        if not (ROOT / page.path).exists():
            raise BuildError(f"_quarto.yml lists {page.path}, which does not exist.")
    for path in ROOT.glob("tutorials/*.qmd"):
        if Page(path.relative_to(ROOT)) not in pages:
            raise BuildError(f"Add tutorials/{path.name} to the sidebar in _quarto.yml.")
    return pages


def lessons() -> list[Page]:
    return [page for page in all_pages() if page.is_lesson]


def find_page(name: str) -> Page:
    """The page called `name`, with or without its folder and extension."""
    pages = {page.name: page for page in all_pages()}
    if Path(name).stem not in pages:
        raise BuildError(f"There is no page {name!r}. Choose from: {', '.join(pages)}.")
    return pages[Path(name).stem]
