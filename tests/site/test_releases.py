"""Every version that a paper may cite stays on the site."""

import io
import os
import shutil
import subprocess
import zipfile

import pytest
import yaml

from leaklab import __version__
from tools.pages import ROOT, BuildError, wheel_name
from tools.releases import (
    RECORD,
    available,
    has_history,
    recorded,
    write_earlier_wheels,
    write_wheel,
)

PROJECT = """
[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"
[project]
name = "leaklab"
description = "A toy."
requires-python = ">=3.11"
dynamic = ["version"]
"""
needs_history = pytest.mark.skipif(not has_history(ROOT), reason="not a full git clone")


def git(folder, *arguments):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    command = ["git", *author, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout


def commit(project, version, code=""):
    (project / "src/leaklab/__init__.py").write_text(f'__version__ = "{version}"\n{code}')
    git(project, "add", ".")
    git(project, "commit", "-m", "A change")
    return git(project, "rev-parse", "HEAD").decode().strip()


def record(project, *lines):
    (project / RECORD).write_text("\n".join(lines))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Version 1.0 was published twice, and 2.0 is the current one."""
    monkeypatch.delenv("SITE_URL", raising=False)
    folder = tmp_path / "project"
    for name in ("src/leaklab", "tools"):
        (folder / name).mkdir(parents=True)
    (folder / "pyproject.toml").write_text(PROJECT)
    git(folder, "init")
    commit(folder, "1.0")
    record(folder, f'"1.0" = "{commit(folder, "1.0", "mended = True")}"')
    commit(folder, "2.0")
    return folder


@pytest.mark.parametrize("is_committed", [False, True])
def test_raising_the_version_cannot_forget_the_last_one(is_committed, project, tmp_path):
    last = commit(project, "2.0", "later = True")
    if is_committed:
        commit(project, "3.0")
        commit(project, "3.0", "version_notes = 1")
    with pytest.raises(BuildError, match=r"would drop leaklab 2\.0") as error:
        available(project, "3.0")
    line = str(error.value).splitlines()[-1]
    assert line == f'"2.0" = "{last}"'
    record(project, (project / RECORD).read_text(), line)
    write_earlier_wheels(project, "3.0", tmp_path)
    for version, code in [("1.0", b"mended"), ("2.0", b"later")]:
        with zipfile.ZipFile(tmp_path / wheel_name(version)) as wheel:
            assert code in wheel.read("leaklab/__init__.py")


def test_a_wheel_keeps_its_bytes_once_its_version_is_an_earlier_one(project):
    """pip freeze records a wheel's hash, and pip refuses another."""
    os.utime(project / "src/leaklab/__init__.py", (1e9, 1e9))
    current = write_wheel(project, project.parent).read_bytes()
    record(project, (project / RECORD).read_text(), '"2.0" = "HEAD"')
    write_earlier_wheels(project, "3.0", project)
    assert (project / wheel_name("2.0")).read_bytes() == current


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", r"would drop leaklab 1\.0"),
        (f'"1.0" = "{"0" * 40}"', "not in the history"),
        ('"1.0" = "HEAD"', r"but it has leaklab-2\.0"),
        ('"1.0" = "HEAD^"\n"2.0" = "HEAD"', "is the current version"),
    ],
)
def test_a_wrong_record_stops_the_build(line, cause, project, tmp_path):
    record(project, line)
    with pytest.raises(BuildError, match=cause):
        write_earlier_wheels(project, "2.0", tmp_path)


@pytest.mark.parametrize("kind", ["shallow clone", "archive in another repository"])
def test_a_copy_without_history_builds_but_cannot_be_published(kind, project, monkeypatch, capsys):
    copy = project / "copy"
    git(project, "clone", "--depth=1", project.as_uri(), copy)
    if kind != "shallow clone":
        shutil.move(copy / ".git", project.parent)
    assert available(copy, "2.0") == {}
    assert "leaklab 1.0 are left out" in capsys.readouterr().err
    monkeypatch.setenv("SITE_URL", "https://example.org")
    with pytest.raises(BuildError, match=r"1\.0 would vanish.*git fetch --unshallow"):
        available(copy, "2.0")


@needs_history
def test_the_record_has_every_earlier_version():
    assert set(available(ROOT, __version__)) >= {"0.1.0", "0.2.0", "0.3.0", "0.4.0"}


@needs_history
@pytest.mark.parametrize(("version", "source"), recorded(ROOT).items())
def test_the_site_serves_each_version_as_it_was(version, source, site):
    tree = zipfile.ZipFile(io.BytesIO(git(ROOT, "archive", "--format=zip", f"{source}:src")))
    with zipfile.ZipFile(site / f"leaklab-{version}-py3-none-any.whl") as wheel:
        assert all(wheel.read(f) == tree.read(f) for f in tree.namelist() if not f.endswith("/"))
        assert f"Version: {version}".encode() in wheel.read(f"leaklab-{version}.dist-info/METADATA")


def test_the_publishing_workflow_gives_the_build_its_history_and_its_address():
    workflow = yaml.safe_load((ROOT / ".github/workflows/site.yml").read_text("utf-8"))
    checkout, *steps = workflow["jobs"]["test"]["steps"]
    assert checkout["with"]["fetch-depth"] == 0
    before = str(steps[: [step.get("run") for step in steps].index("bash .ci/run")])
    assert all(need in before for need in ("SITE_URL=", "setup-micromamba", "CHROMIUM="))
