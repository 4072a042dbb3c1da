"""Plain `quarto render`, in a copy of the project that has two small lessons."""

import os
import re
import shutil
import subprocess

import nbformat
import pytest
from bs4 import BeautifulSoup

from leaklab.course.kept_runs import results_csv, run_of
from tools.build import quarto
from tools.pages import ROOT

SIDEBAR = "  sidebar:\n    contents: [tutorials/toy.qmd, tutorials/ranking.qmd]\n"
TOY = """
```{python}
#| label: setup
from leaklab import replicate

runs = replicate("toy", lambda rng: {1: {"leaky": 0.5 + rng.normal(0, 1e-3)}}, "rmse", 5, 1)
runs.table()
```

The mean is `{python} runs.mean(1, "leaky")`.

::: {.answer}
A half.
:::
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my course"
    for name in ("assets", "src", "tools"):
        shutil.copytree(ROOT / name, folder / name, ignore=lambda *_: ["__pycache__"])
    for name in ("references.bib", "favicon.svg", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    config = (ROOT / "_quarto.yml").read_text("utf-8")
    config = re.sub(r"(?s)  sidebar:.*?(?=  page-footer)", SIDEBAR, config)
    (folder / "_quarto.yml").write_text(config, "utf-8")
    (folder / "tutorials").mkdir()
    write(folder, "toy", TOY)
    write(folder, "ranking", "```{python}\nimport leaklab\nleaklab.read_results().frame.shape\n```")
    return folder


def write(project, name, body):
    text = f"---\ntitle: Toy\nsubtitle: A toy.\n---\n\nHello.\n\n{body}\n"
    (project / "tutorials" / f"{name}.qmd").write_text(text, "utf-8")


def render(project, name):
    command = [quarto(), "render", f"tutorials/{name}.qmd"]
    done = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")
    return done.returncode, re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr)


def test_a_page_that_needs_results_says_what_to_run_and_never_gets_stale_ones(project):
    failed, said = render(project, "ranking")
    assert failed and "Run `quarto render tutorials/toy.qmd` first" in said

    assert not render(project, "toy")[0]
    page = BeautifulSoup((project / "_site/tutorials/toy.html").read_text("utf-8"), "html.parser")
    assert "The mean is 0.50." in page.main.text
    assert [s.text for s in page.select("details summary")] == ["Solution"]
    assert len(page.select(".backstage")) == len(page.select("#show-code")) == 1
    notebook = nbformat.read(project / "_site/notebooks/toy.ipynb", as_version=4)
    assert "The mean is 0.50." in [cell.source for cell in notebook.cells]
    assert not render(project, "ranking")[0]
    assert "(1, 7)" in (project / "_site/tutorials/ranking.html").read_text("utf-8")
    assert not list(project.rglob("*.quarto_ipynb*"))

    ran = run_of(project, "toy").stat().st_mtime
    for source in ("tutorials/toy.qmd", "src/leaklab/metrics.py"):
        os.utime(project / source, (ran + 1, ran + 1))
        with pytest.raises(FileNotFoundError, match="out of date"):
            results_csv(project)
        os.utime(project / source, (ran - 1, ran - 1))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('careful')", "toy.qmd warned"),
    ],
)
def test_a_failing_or_warning_cell_fails_the_render(code, cause, project):
    write(project, "toy", f"```{{python}}\n{code}\n```")
    failed, said = render(project, "toy")
    assert failed and cause in said
