"""ruff on all code, the pages' cells included, mypy on the source, and the import rules."""

import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbformat import v4

from .pages import INLINE, ROOT, BuildError, all_pages

# Lessons import where a recipe needs it, name every loop variable, and end on a bare expression.
_LESSON_RULES = [
    "--ignore",
    "E402,B007,B018,I001,F811,RUF100",
    "--output-format",
    "concise",
    "--line-length",
    "80",
]


def python(*arguments: str) -> None:
    """Run a module of this environment; stop if it fails."""
    if subprocess.call([sys.executable, "-m", *arguments], cwd=ROOT):
        raise BuildError(f"{' '.join(arguments[:2])} failed.")


def lint_pages() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for page in all_pages():
            notebook = page.notebook()
            used = "\n".join(f"_ = {code}  # noqa: E501" for code in INLINE.findall(page.text))
            notebook.cells.append(v4.new_code_cell(used))
            nbformat.write(notebook, Path(folder) / f"{page.name}.ipynb")
        python("ruff", "check", "--config", "pyproject.toml", *_LESSON_RULES, folder)


def lint() -> None:
    python("ruff", "check", ".")
    python("ruff", "format", "--check", ".")
    lint_pages()
    python("mypy")
    if subprocess.call(["lint-imports", "--no-cache"], cwd=ROOT):
        raise BuildError("An import breaks the rules in pyproject.toml.")
