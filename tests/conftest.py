import os
import re
import shutil
import subprocess
import zipfile

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from tests.lessons import environments
from tools.pages import BUILD, ROOT, SITE

pytest.register_assert_rewrite("tests.lessons.bands", "tests.lessons.printed")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# With it, each script in a new environment would compile pandas and scikit-learn again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A test gets the marker of each of these fixtures that it uses, directly or through another.
MARKERS = {
    "needs_r": "r",
    "browser": "browser",
    "readers_python": "notebooks",
    "package_index": "index",
    "site": "built",
    "course": "quarto",
}


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, help="run the notebooks on another seed")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        used = set(item.fixturenames)
        # That fixture asks for R only once it runs.
        if hasattr(item, "callspec") and item.callspec.params.get("language") == "R":
            used.add("needs_r")
        for fixture in used & set(MARKERS):
            item.add_marker(MARKERS[fixture])


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """The test workers already use every core. This holds for the programs that they start too."""
    with threadpool_limits(1), pytest.MonkeyPatch.context() as patch:
        for library in ("OMP", "OPENBLAS", "MKL"):
            patch.setenv(f"{library}_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session")
def package_index():
    """Ask for this in a test that installs packages."""


@pytest.fixture(scope="session")
def needs_r():
    """.ci/run installs R and requires it. Elsewhere its tests may be skipped."""
    wanted = re.findall(r"(?m)^r-(?!base)([\w.]+)", (ROOT / "tests/r-packages.txt").read_text())
    listing = ["Rscript", "-e", "cat(tolower(rownames(installed.packages())))"]
    have = subprocess.check_output(listing, text=True).split() if shutil.which("Rscript") else []
    if missing := sorted(set(wanted) - set(have)):
        reason = f"R lacks {', '.join(missing)}" if have else "no R: put Rscript on PATH"
        (pytest.fail if os.environ.get("REQUIRE_R") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def site():
    assert (SITE / "index.html").exists(), "build the site first: python3 make.py site"
    return SITE


def unpacked(path, folder):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def bundle(site, tmp_path_factory):
    """The reader's zip, unpacked away from the checkout."""
    return unpacked(site / "notebooks.zip", tmp_path_factory.mktemp("notebooks é"))


@pytest.fixture(scope="session")
def class_bundle(site, tmp_path_factory):
    return unpacked(site / "notebooks-for-class.zip", tmp_path_factory.mktemp("class é"))


@pytest.fixture(scope="session")
def readers_python(bundle, package_index):
    """An environment with the zips' requirements.txt and nothing else."""
    return environments.shared(BUILD / "readers-env", bundle / "requirements.txt")
