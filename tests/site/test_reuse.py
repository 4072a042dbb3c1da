"""A build reruns the lessons that used what has changed, and no others."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from leaklab.course import staleness
from tests.site.toy_course import write
from tools import reuse
from tools.pages import ROOT, Page

COUNTED = """
```{{python}}
#| label: fig-line
#| fig-cap: A line.
#| fig-alt: A line.
import subprocess, sys
from IPython.display import Image
with open({log!r}, "a") as log:
    log.write("{name} ")
{code}
Image({picture!r})
```
"""
IN_A_CHILD = (
    'said = subprocess.check_output([sys.executable, "-m", "leaklab.answer"], text=True)\n'
    'print("The answer is", said)'
)


def test_only_the_lesson_that_used_a_changed_module_is_run_again(course, tmp_path):
    log, config = tmp_path / "runs.txt", course / "_quarto.yml"
    for name, code in [("toy", IN_A_CHILD), ("other", "import leaklab.wording")]:
        picture = str(ROOT / "docs/site.png")
        write(course, name, COUNTED.format(log=str(log), name=name, code=code, picture=picture))
    config.write_text(config.read_text("utf-8").replace("toy.qmd", "toy.qmd, tutorials/other.qmd"))
    environment = os.environ | {"PYTHONPATH": str(course / "src"), "SITE_URL": ""}

    def build(answer):
        log.write_text("")
        (course / "src/leaklab/answer.py").write_text(f"print({answer})")
        command = [sys.executable, "-m", "tools", "site"]
        subprocess.run(command, cwd=course, env=environment, check=True)
        assert f"The answer is {answer}" in (course / "_site/tutorials/toy.html").read_text("utf-8")
        kept = [
            path for path in course.glob("_site/**/*.*") if "other" in str(path.relative_to(course))
        ]
        return sorted(log.read_text().split()), {path.name: path.read_bytes() for path in kept}

    ran, files = build(7)
    assert ran == ["other", "toy"] and len(files) == 3
    assert build(42) == (["toy"], files)


PAGE = Page(Path("tutorials/toy.qmd"))
FROZEN = ".quarto/_freeze/tutorials/toy"
MADE = [
    "_build/runs/toy.ipynb",
    f"{FROZEN}/execute-results/html.json",
    f"{FROZEN}/figure-html/a.png",
]
LESSON = """
import sys, leaklab.used
for name in sys.argv[1:]:
    open(name).close()
"""


def put(path, text="# Changed."):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def render(tmp_path, monkeypatch):
    """Stands in for Quarto: it runs a lesson with the recorder, and leaves the same files."""
    for name in ("__init__.py", "used.py", "unused.py", "lab.js"):
        put(tmp_path / "src/leaklab" / name, "")
    for name in (PAGE.path, "tutorials/data.csv", "_quarto.yml"):
        put(tmp_path / name, "")
    for path in tmp_path.rglob("*"):
        os.utime(path, (1, 1))
    monkeypatch.setattr("tools.pages.ROOT", tmp_path)
    monkeypatch.setattr(reuse, "ROOT", tmp_path)
    monkeypatch.setattr(reuse, "all_pages", lambda: [PAGE])
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"))
    monkeypatch.setenv("QUARTO_PROJECT_ROOT", str(tmp_path))
    monkeypatch.setenv("QUARTO_DOCUMENT_FILE", PAGE.path.name)

    def render(meanwhile=lambda: None, made=MADE, reading=()):
        with reuse.recording() as environment:
            command = [sys.executable, "-c", LESSON, "data.csv", *reading]
            subprocess.run(command, cwd=tmp_path / "tutorials", env=environment, check=True)
            meanwhile()
            for name in made:
                put(tmp_path / name, "A run.")

    # The second run reads the modules' bytecode.
    render()
    render()
    assert reuse.forget_stale_runs() == [PAGE]
    return render


def test_an_unused_module_or_a_new_date_changes_nothing(render, tmp_path):
    for name in ("unused.py", "new.py"):
        put(tmp_path / "src/leaklab" / name)
    (tmp_path / "src/leaklab/used.py").touch()
    put(interrupted := tmp_path / "tutorials/toy.quarto_ipynb_1")
    assert staleness.is_current(tmp_path, tmp_path / PAGE.path)
    assert reuse.forget_stale_runs() == [PAGE] and (tmp_path / FROZEN).exists()
    assert not interrupted.exists()


@pytest.mark.parametrize(
    "name",
    [
        "src/leaklab/used.py",
        "src/leaklab/lab.js",
        "src/leaklab/new.csv",
        "tutorials/toy.qmd",
        "tutorials/data.csv",
        "tutorials/_metadata.yml",
        "_quarto.yml",
        *MADE[1:],
    ],
)
def test_a_change_to_what_was_used_or_made_is_seen_whatever_its_date(name, render, tmp_path):
    put(tmp_path / name)
    os.utime(tmp_path / name, (1, 1))
    assert not staleness.is_current(tmp_path, tmp_path / PAGE.path)
    assert reuse.forget_stale_runs() == [] and not (tmp_path / FROZEN).exists()


def test_the_pages_that_quarto_has_yet_to_move_are_no_sources(render, tmp_path):
    """The probe copies its working folder, and so opens them."""
    passing = [tmp_path / "tutorials" / name for name in ("other.html", "other_files/a.png")]
    for path in passing:
        put(path)
    render(meanwhile=lambda: [path.unlink() for path in passing], reading=passing)
    assert reuse.forget_stale_runs() == [PAGE]


def test_a_deleted_module_is_seen(render, tmp_path):
    (tmp_path / "src/leaklab/used.py").unlink()
    assert reuse.forget_stale_runs() == []


def test_another_version_of_a_package_is_seen(render, monkeypatch):
    installed = staleness.packages()
    assert any(name.startswith("numpy-") for name in installed)
    monkeypatch.setattr(staleness, "packages", lambda: installed[:-1])
    assert reuse.forget_stale_runs() == []


def test_a_run_is_not_kept_if_its_source_was_edited_meanwhile(render, tmp_path):
    render(meanwhile=lambda: put(tmp_path / "src/leaklab/used.py"))
    assert reuse.forget_stale_runs() == []


def test_a_failed_run_does_not_vouch_for_the_one_before(render, tmp_path):
    put(tmp_path / "src/leaklab/used.py")
    for name in ["src/leaklab/used.py", *MADE]:
        os.utime(tmp_path / name, (2, 2))
    render(made=[])
    assert reuse.forget_stale_runs() == []


def test_a_run_by_quarto_alone_is_not_kept(render, tmp_path):
    put(tmp_path / MADE[0])
    assert reuse.forget_stale_runs() == []
