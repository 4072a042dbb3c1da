"""What readers download: notebooks in plain Markdown, and the zip that runs them."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode, v4

from leaklab.course.kept_runs import results_csv

from .build import quarto
from .fences import with_blocks
from .pages import (
    CHECK,
    INLINE,
    KERNEL,
    OPTION,
    ROOT,
    WHEEL_MARK,
    BuildError,
    Page,
    lessons,
    wheel_address,
)

_BREAK = "CELLBREAK"
_SOLUTION = "#### Solution"
_ANSWER = "solution"
_INTRODUCTION = (
    "*From the course Data leakage, measured. Run this notebook in the folder that the course's "
    "`notebooks.zip` unpacks to, which holds the `leaklab` helpers. A lab comes to life when you "
    "run its cell. Where the text says to press Run or Check, run the cell, and for Check the one "
    "below it too. The numbers in the text come from the run saved here, and stay as they are "
    "when you change the code.*"
)


def reader_notebook(page: Page, executed: NotebookNode) -> NotebookNode:
    """An executed page with no Quarto syntax left in it."""
    title = f"# {page.front_matter['title']}\n\n{page.front_matter['subtitle']}"
    cells = [v4.new_markdown_cell(f"{title}\n\n{_INTRODUCTION}")]
    first = executed.cells[0]
    first.source = first.source.split("---", 2)[2]  # Below the front matter.
    for cell, blocks in with_blocks(executed.cells):
        if "start-answer" in blocks:
            cells.append(v4.new_markdown_cell(_SOLUTION, metadata={"tags": [_ANSWER]}))
        parts = _code_cells(cell) if cell.cell_type == "code" else [_prose_cell(cell)]
        for part in parts if "answer" in blocks else []:
            part.metadata["tags"] = [*part.metadata.get("tags", []), _ANSWER]
        cells += parts
    prose = [cell for cell in cells if cell.cell_type == "markdown"]
    for cell, text in zip(prose, _plain_markdown([cell.source for cell in prose]), strict=True):
        cell.source = text
        if text == _SOLUTION:
            cell.metadata["jp-MarkdownHeadingCollapsed"] = True
    cells = [cell for cell in cells if cell.source]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    for number, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        for counted in [cell, *cell.outputs]:
            if "execution_count" in counted:
                counted.execution_count = number
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata=metadata)
    return notebook


def _code_cells(cell: NotebookNode) -> list[NotebookNode]:
    """The cell without Quarto's options, and its figure's caption if it has one."""
    options = yaml.safe_load("\n".join(OPTION.findall(cell.source))) or {}
    cell.source = OPTION.sub("", cell.source).strip()
    cell.metadata = {}
    # A simulation stays open here, since changing it is what a notebook is for.
    if options.get("label", "").startswith(("fig-", "lab-")):
        cell.metadata["jupyter"] = {"source_hidden": True}
    if cell.source.startswith(CHECK):
        cell.source = f"# Run this cell to check your answer.\n{cell.source}"
        cell.metadata, cell.outputs = {"jupyter": {"source_hidden": True}, "tags": ["check"]}, []
    if "fig-cap" not in options:
        return [cell]
    cell.metadata["tags"] = ["figure"]
    for output in cell.outputs:
        output.get("metadata", {}).get("image/png", {})["alt"] = options["fig-alt"]
    return [cell, v4.new_markdown_cell(f"**Figure.** {options['fig-cap']}")]


def _prose_cell(cell: NotebookNode) -> NotebookNode:
    """A Markdown cell, with the values that Quarto found for its inline expressions."""
    shown = {}
    for inline in cell.metadata.get("user_expressions", []):
        data = inline["result"]["data"]
        shown[inline["expression"]] = data.get("text/markdown") or data["text/plain"].strip("'\"")
    text = INLINE.sub(lambda found: shown[found[1]], cell.source)
    prose: NotebookNode = v4.new_markdown_cell(text.replace(WHEEL_MARK, wheel_address()))
    return prose


def _plain_markdown(texts: list[str]) -> list[str]:
    text = f"\n\n{_BREAK}\n\n".join(texts)
    # Lessons link to their neighbours in the zip; the other pages are not in it.
    text = re.sub(r"\[([^\]]+)\]\(\.\./[^)]*\)", r"\1 (on the course site)", text)
    text = re.sub(r"\.qmd(#[\w-]+)?\)", ".ipynb)", text)
    options = (
        "-f markdown -t gfm-raw_html-tex_math_gfm --wrap=none --citeproc --fail-if-warnings "
        "--bibliography=references.bib --metadata=reference-section-title:References"
    )
    command = [quarto(), "pandoc", *options.split()]
    done = subprocess.run(command, cwd=ROOT, input=text, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise BuildError(f"pandoc failed:\n{done.stderr}")
    plain = done.stdout.replace("\n# References", "\n## References")
    return [part.strip() for part in plain.split(_BREAK)]


def write_notebook(page: Page, executed: NotebookNode, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(reader_notebook(page, executed), folder / f"{page.name}.ipynb")


def without_solutions(notebook: NotebookNode) -> NotebookNode:
    notebook.cells = [c for c in notebook.cells if _ANSWER not in c.metadata.get("tags", [])]
    return notebook


def write_bundle(site: Path) -> None:
    """Write results.csv, and zip the notebooks with all that they need."""
    (site / "results.csv").write_text(results_csv(ROOT), "utf-8", newline="\n")
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(site / "notebooks", Path(scratch) / "notebooks")
        shutil.copytree(ROOT / "src/leaklab", folder / "leaklab", ignore=lambda *_: ["__pycache__"])
        for path in (site / "results.csv", ROOT / "LICENSE"):
            shutil.copy(path, folder)
        requirements = (ROOT / "requirements.txt").read_text("utf-8").replace("-e .\n", "")
        (folder / "requirements.txt").write_text(requirements, "utf-8")
        contents = [f"1. [{page.front_matter['title']}]({page.name}.ipynb)\n" for page in lessons()]
        readme = (ROOT / "tools/bundle-readme.md").read_text("utf-8")
        (folder / "README.md").write_text(f"{readme}\n{''.join(contents)}", "utf-8")
        shutil.make_archive(str(site / "notebooks"), "zip", folder)
        for path in folder.glob("*.ipynb"):
            nbformat.write(without_solutions(nbformat.read(path, as_version=4)), path)
        shutil.make_archive(str(site / "notebooks-for-class"), "zip", folder)
