"""Plain `quarto render`, in a copy of the project that has two small lessons."""

import os
import re
import subprocess

import nbformat
import pytest
from bs4 import BeautifulSoup

from leaklab.course.kept_runs import results_csv
from leaklab.course.staleness import run_of
from tests.site.toy_course import write
from tools.build import quarto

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


def render(course, name):
    command = [quarto(), "render", f"tutorials/{name}.qmd"]
    done = subprocess.run(command, cwd=course, capture_output=True, encoding="utf-8")
    return done.returncode, re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr)


def test_a_page_that_needs_results_says_what_to_run_and_never_gets_stale_ones(course):
    write(course, "toy", TOY)
    failed, said = render(course, "ranking")
    assert failed and "Run `quarto render tutorials/toy.qmd` first" in said

    assert not render(course, "toy")[0]
    page = BeautifulSoup((course / "_site/tutorials/toy.html").read_text("utf-8"), "html.parser")
    assert "The mean is 0.50." in page.main.text
    assert [s.text for s in page.select("details summary")] == ["Solution"]
    assert len(page.select(".backstage")) == len(page.select("#show-code")) == 1
    notebook = nbformat.read(course / "_site/notebooks/toy.ipynb", as_version=4)
    assert "The mean is 0.50." in [cell.source for cell in notebook.cells]
    assert not render(course, "ranking")[0]
    assert "(1, 7)" in (course / "_site/tutorials/ranking.html").read_text("utf-8")
    assert not list(course.rglob("*.quarto_ipynb*"))

    ran = run_of(course, "toy").stat().st_mtime
    for source in ("tutorials/toy.qmd", "src/leaklab/scoring/metrics.py"):
        os.utime(course / source, (ran + 1, ran + 1))
        with pytest.raises(FileNotFoundError, match="out of date"):
            results_csv(course)
        os.utime(course / source, (ran - 1, ran - 1))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('careful')", "toy.qmd warned"),
    ],
)
def test_a_failing_or_warning_cell_fails_the_render(code, cause, course):
    write(course, "toy", f"```{{python}}\n{code}\n```")
    failed, said = render(course, "toy")
    assert failed and cause in said
