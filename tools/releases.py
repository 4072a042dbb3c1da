"""leaklab's wheels. Earlier versions come from git's history, so that cited ones still install."""

import io
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from unittest import mock

from flit_core import wheel

from .pages import BuildError, wheel_name

RECORD = "tools/releases.toml"
_VERSION = r"^(__version__|version) = \"([^\"]+)\""
_VERSION_FILES = ["pyproject.toml", "src/leaklab/__init__.py"]


def _git(project: Path, *arguments: str) -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=project, capture_output=True)
    except FileNotFoundError:
        return None
    return None if done.returncode else done.stdout


def recorded(project: Path) -> dict[str, str]:
    """The commit of each earlier version."""
    return tomllib.loads((project / RECORD).read_text("utf-8"))


def has_history(project: Path) -> bool:
    """Not in a source archive, even one unpacked inside another repository, or a shallow clone."""
    is_shallow = _git(project, "rev-parse", "--is-shallow-repository") != b"false\n"
    return (project / ".git").exists() and not is_shallow


def _check_none_is_forgotten(project: Path, current: str) -> None:
    options = ["--first-parent", "--no-color", "--patch", "--format=commit %H", "-Gversion"]
    log = (_git(project, "log", *options, "--", *_VERSION_FILES) or b"").decode()
    known, last = {current, *recorded(project)}, "HEAD"
    # Newest first, so a version's last commit is the parent of the one that set the next.
    for commit, patch in re.findall(r"(?ms)^commit (\w+)$(.*?)(?=^commit |\Z)", log):
        for _, version in re.findall(_VERSION, "\n".join(re.findall(r"(?m)^\+(.*)", patch)), re.M):
            if version not in known:
                line = (
                    f'"{version}" = "{(_git(project, "rev-parse", last) or b"").decode().strip()}"'
                )
                raise BuildError(f"The site would drop leaklab {version}. Add to {RECORD}:\n{line}")
            last = f"{commit}^"


def available(project: Path, current: str) -> dict[str, str]:
    """The earlier versions that can be built here. A site that will be published needs them all."""
    if not has_history(project):
        lack = f"This copy lacks git's history, so leaklab {', '.join(recorded(project))}"
        remedy = "Build in a full clone, or run git fetch --unshallow."
        if os.environ.get("SITE_URL"):
            raise BuildError(f"{lack} would vanish from the published site. {remedy}")
        print(f"{lack} are left out of the site: do not publish it. {remedy}", file=sys.stderr)
        return {}
    _check_none_is_forgotten(project, current)
    for version, commit in recorded(project).items():
        if version == current:
            raise BuildError(f"{RECORD} lists {version}, which is the current version. Raise it.")
        # A commit that only this clone has would be missing where the site is published.
        if _git(project, "merge-base", "--is-ancestor", commit, "HEAD") is None:
            raise BuildError(f"{RECORD} gives {commit} for {version}, which is not in the history.")
    return recorded(project)


def write_wheel(project: Path, folder: Path) -> Path:
    """With no dates in it, so that its hash stays as pip freeze recorded it."""
    with mock.patch.dict(os.environ, SOURCE_DATE_EPOCH="0"):
        return Path(wheel.make_wheel_in(project / "pyproject.toml", folder).file)


def write_earlier_wheels(project: Path, current: str, site: Path) -> None:
    for version, commit in available(project, current).items():
        with tempfile.TemporaryDirectory() as folder:
            archive = _git(project, "archive", "--format=zip", "-0", commit)
            if archive is None:
                raise BuildError(f"git could not read {commit}, the commit of leaklab {version}.")
            zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
            built = write_wheel(Path(folder), Path(folder))
            if built.name != wheel_name(version):
                raise BuildError(f"{RECORD} gives {commit} for {version}, but it has {built.name}.")
            (site / built.name).write_bytes(built.read_bytes())
