import re
import subprocess
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pandas as pd
import pytest
import yaml

from leaklab.course.kept_runs import COLUMNS
from leaklab.reporting.sentences import LESSONS as NAMED_LESSONS
from tests.lessons.environments import activated
from tests.lessons.labs import check_lab
from tests.lessons.printed import Printed, check_band, check_figures, check_notebook, claims_of
from tools.bands import KEY, read_bands, reseed
from tools.notebooks import run_notebook
from tools.pages import CHECK, ROOT, find_page, lessons

LESSONS = [page.name for page in lessons()]
_PARTS = yaml.safe_load((ROOT / "_quarto.yml").read_text("utf-8"))["website"]["sidebar"]["contents"]
ROUTES = [
    Path(name).stem
    for part in _PARTS
    if part.get("section", "").startswith("Leaks in")
    for name in part["contents"]
]


def is_solution(cell):
    return "solution" in cell.metadata.get("tags", [])


def download(bundle, lesson):
    return nbformat.read(bundle / f"{lesson}.ipynb", as_version=4)


@pytest.fixture
def run(readers_python):
    variables = activated(readers_python)
    if "PYTEST_XDIST_WORKER" in variables:
        # The other cores have tests of their own, so replicate's helpers would only take turns.
        variables["LOKY_MAX_CPU_COUNT"] = "1"
    return partial(run_notebook, python=readers_python, variables=variables)


def test_notebooks_have_the_leaklab_in_the_zip_and_nothing_of_the_projects(run, bundle):
    code = """
import importlib.metadata, importlib.util, os, shutil
import leaklab
assert os.path.relpath(leaklab.__path__[0]) == "leaklab"
assert not list(importlib.metadata.distributions(name="leaklab")) and not shutil.which("leaklab")
assert not any(map(importlib.util.find_spec, ["pytest", "pyarrow", "tools"]))
assert importlib.util.find_spec("jupyterlab")
"""
    run(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), bundle, "The check")


@pytest.mark.parametrize("lesson", LESSONS)
def test_notebook_prints_numbers_inside_its_bands(lesson, run, bundle, request):
    notebook = download(bundle, lesson)
    for cell in notebook.cells:
        cell.get("outputs", []).clear()
    if (seed := request.config.getoption("seed")) is not None:
        reseed(notebook, seed)
    exercises = find_page(lesson).exercises
    for exercise in exercises:
        after = [cell.source for cell in notebook.cells].index(exercise.solution.strip()) + 1
        notebook.cells.insert(after, nbformat.v4.new_code_cell(exercise.check))
    check_notebook(lesson, run(notebook, bundle, lesson))
    verdicts = [c.outputs[0].text for c in notebook.cells if CHECK in c.source]
    assert [text.partition(".")[0] for text in verdicts] == ["Not yet", "Right"] * len(exercises)


@pytest.mark.parametrize("lesson", LESSONS)
def test_published_outputs_are_inside_the_bands_too(lesson, bundle, site):
    check_notebook(lesson, download(bundle, lesson))
    check_lab(claims_of(lesson), download(bundle, lesson))
    name = f"{lesson}.ipynb"
    assert (site / "notebooks" / name).read_bytes() == (bundle / name).read_bytes()


@pytest.mark.parametrize("lesson", ROUTES)
def test_moving_the_leak_into_the_repair_breaks_a_band(lesson, run, class_bundle):
    repair, leak = claims_of(lesson).LEAK
    notebook = reseed(download(class_bundle, lesson), 1, factor=0.2)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    # The first table of results is enough to show it.
    last = next(at for at, cell in enumerate(code) if "'results': [{" in str(cell.outputs))
    notebook.cells = code[: last + 1]
    loops = find_page(lesson).code_in("live")
    [cell] = [c for c in notebook.cells if repair in c.source and c.source not in loops]
    cell.source = cell.source.replace(repair, leak)
    # A lab's picture needs the repair to be what it says.
    for cell in notebook.cells:
        cell.source = cell.source.partition("\nscore_lab(")[0]
    printed = Printed(run(notebook, class_bundle, lesson))
    with pytest.raises(AssertionError, match=r"leak_free.*outside its band"):
        for band in read_bands(lesson).itertuples():
            if tuple(band[1:5]) in printed.cells:
                check_band(printed, band)


def test_a_lesson_with_no_bands_fails(bundle):
    with pytest.raises(AssertionError, match="has no bands"):
        check_notebook("unheard-of", download(bundle, "groups"))


def test_a_band_whose_number_is_not_printed_fails(bundle):
    notebook = download(bundle, "groups")
    notebook.cells = [cell for cell in notebook.cells if "known_site" not in cell.source]
    with pytest.raises(AssertionError, match="is not printed"):
        check_notebook("groups", notebook)


def test_the_visible_number_is_the_one_checked(bundle):
    text = nbformat.writes(download(bundle, "groups"))
    shown, _ = Printed(nbformat.reads(text, 4)).cells["groups", "0.8", "leaky", "rmse"]
    with pytest.raises(AssertionError, match="outside its band"):
        check_notebook("groups", nbformat.reads(text.replace(shown, "0.600 ± 0.001"), 4))


def test_a_figure_cell_with_no_image_fails(bundle):
    notebook = download(bundle, "groups")
    next(cell for cell in notebook.cells if "figure" in cell.metadata.get("tags", [])).outputs = []
    with pytest.raises(AssertionError, match="has no image"):
        check_figures(notebook)


@pytest.mark.parametrize("lesson", LESSONS)
def test_notebook_reads_cleanly_in_jupyter(lesson, bundle):
    notebook = download(bundle, lesson)
    nbformat.validate(notebook)
    page = find_page(lesson)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert [re.sub("# Run this cell to check.*\n", "", c) for c in code] == [
        cell.strip() for cell in page.code
    ]
    # JupyterLab folds a solution up to the next cell that has a heading.
    for cell, after in pairwise(notebook.cells):
        if is_solution(cell) and not is_solution(after):
            assert after.source.startswith("#") and after.cell_type == "markdown", after.source
    opening = page.text.split("---", 2)[2].split()[:4]
    assert notebook.cells[1].source.split()[:4] == opening
    for cell in notebook.cells:
        assert not re.search(r"\{python\}|^:::|^#\||\[@|@fig-|\.qmd|\{#|\{\.", cell.source, re.M)
        if cell.cell_type == "markdown":
            prose = re.sub(r"(?s)```.*?```", "", cell.source)
            for target in re.findall(r"\]\((?!https?:|#)([^)]+)\)", prose):
                assert (bundle / target).exists()
    text = nbformat.writes(notebook)
    assert ROOT.as_posix() not in text
    assert not re.search(r"site-packages|/tmp/|ipykernel_\d", text)


def test_the_zips_differ_only_in_their_notebooks(site):
    """So what runs beside one zip's files runs beside the other's."""

    def contents(name):
        with ZipFile(site / name) as archive:
            return {f: f.endswith(".ipynb") or archive.read(f) for f in archive.namelist()}

    files = contents("notebooks.zip")
    assert files == contents("notebooks-for-class.zip")
    assert set(files) >= {"leaklab/__init__.py", "README.md", "requirements.txt", "results.csv"}
    assert b"-e" not in files["requirements.txt"].split()


def test_a_class_can_audit_its_own_data(run, class_bundle):
    run(download(class_bundle, "your-data"), class_bundle, "your-data")


def test_the_class_zip_has_starters_and_no_solutions(bundle, class_bundle):
    for page in lessons():
        cells = [cell.source for cell in download(class_bundle, page.name).cells]
        assert "#### Solution" not in cells
        assert not {code.strip() for code in page.code_in("answer")} & set(cells)
        assert {exercise.starter.strip() for exercise in page.exercises} <= set(cells)
        assert cells == [c.source for c in download(bundle, page.name).cells if not is_solution(c)]
    # No cell that is left may use a name that only a solution defined.
    undefined = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821"]
    subprocess.run([*undefined, *class_bundle.glob("*.ipynb")], check=True)


def test_results_file_has_every_banded_result_once(site, bundle):
    results = pd.read_csv(site / "results.csv", dtype={"setting": str})
    assert list(results.columns) == COLUMNS
    bands = pd.concat(bands for bands in map(read_bands, LESSONS) if len(bands))
    assert sorted(results[KEY].values.tolist()) == sorted(bands[KEY].values.tolist())
    assert (bundle / "results.csv").read_bytes() == (site / "results.csv").read_bytes()
    published = pd.read_csv(ROOT / "assets/published.csv", dtype={"setting": str})
    assert len(published.merge(results)) == len(published)


def test_the_audit_names_lessons_by_their_titles():
    for name, title in NAMED_LESSONS.items():
        assert f"\ntitle: {title}\n" in find_page(name).path.read_text("utf-8")
