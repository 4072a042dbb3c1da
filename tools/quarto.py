"""Hand executed pages to Quarto, which turns them into HTML without running them again."""

import copy
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode, v4

from leaklab import palette

from .pages import ROOT, BuildError, Page

_LINK = re.compile(r"\.qmd(?=[)#])")
_FOLDED = {"setup": "Imports and settings", "fig": "Code for the figure", "lab": "Code for the lab"}


def quarto(*arguments: str, folder: Path = ROOT, text: str | None = None) -> str:
    """Run Quarto and return what it prints. A warning is a failure."""
    command = json.loads(os.environ.get("QUARTO_COMMAND", '["quarto"]'))
    done = subprocess.run(
        [*command, *arguments], cwd=folder, input=text, capture_output=True, encoding="utf-8"
    )
    if done.returncode or "WARN" in done.stderr:
        raise BuildError(f"quarto {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def _fold_summary(cell: NotebookNode) -> str | None:
    """What a folded code cell is called, or None if it is shown."""
    options = cell.metadata.options
    return options.get("code-summary") or _FOLDED.get(options.get("label", "").split("-")[0])


def render(executed: dict[Page, NotebookNode], pages: list[Page], stage: Path) -> Path:
    """Render the `executed` pages of a site made of `pages`; return the folder of HTML."""
    shutil.rmtree(stage, ignore_errors=True)
    shutil.copytree(ROOT / "assets", stage / "assets")
    shutil.copy(ROOT / "references.bib", stage)
    colours = "".join(f"${name}: {value};\n" for name, value in palette.COLOURS.items())
    theme = stage / "assets/theme.scss"
    marker = "/*-- scss:defaults --*/\n"
    theme.write_text(theme.read_text("utf-8").replace(marker, marker + colours), "utf-8")
    config = yaml.safe_load((ROOT / "_quarto.yml").read_text("utf-8").replace(".qmd", ".ipynb"))
    if address := os.environ.get("SITE_URL"):
        config["website"]["site-url"] = address
    (stage / "_quarto.yml").write_text(yaml.safe_dump(config), "utf-8")
    for page in pages:
        target = stage / page.path.with_suffix(".ipynb")
        target.parent.mkdir(exist_ok=True)
        nbformat.write(_staged(page, executed.get(page) or page.notebook()), target)
    only = [page.path.with_suffix(".ipynb").as_posix() for page in executed]
    quarto("render", *(only if len(only) == 1 else []), "--no-execute", folder=stage)
    return stage / "_site"


def _staged(page: Page, notebook: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _LINK.sub(".ipynb", cell.source)
            continue
        if summary := _fold_summary(cell):
            cell.metadata.options.update({"code-fold": True, "code-summary": summary})
        for output in cell.outputs:
            # Quarto would take HTML for a Jupyter widget, and fetch scripts from another host.
            if markup := output.get("data", {}).pop("text/html", None):
                output.data["text/markdown"] = f"````{{=html}}\n{markup}\n````"
        options = cell.metadata.pop("options")
        lines = [f"#| {key}: {json.dumps(value)}\n" for key, value in options.items()]
        cell.source = _LINK.sub(".ipynb", "".join(lines)) + cell.source
    notebook.cells.insert(0, v4.new_raw_cell(f"---\n{yaml.safe_dump(page.front_matter)}---"))
    return notebook
