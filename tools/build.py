"""Call Quarto."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import yaml

from leaklab import __version__
from leaklab.course.staleness import is_newer, shared_sources

from .pages import BUILD, ROOT, SITE, BuildError, Page
from .releases import available
from .reuse import forget_stale_runs, recording

_STAMP = BUILD / "site-started"
_CHATTER = re.compile(
    r"(\x1b\[\d+m|\s)*($|Done$|Cell \d+/\d+: .*Done$|Starting python3|Executing )"
)
_SOURCES = ["*.qmd", "*.bib", "*.svg", "_quarto.yml", "tutorials/*.qmd", "assets/**/*", "tools/*.*"]


def quarto() -> str:
    """Quarto's own programs are told where it is; any other finds it on PATH."""
    if not (found := shutil.which("quarto", path=os.environ.get("QUARTO_BIN_PATH"))):
        raise BuildError("Quarto is not on PATH. python3 make.py site installs it.")
    return found


def render(folder: Path, *arguments: str) -> None:
    """Render into `folder`, showing Quarto's progress. Any warning of Quarto's is a failure."""
    command = [quarto(), "render", *arguments, "--output-dir", folder.relative_to(ROOT).as_posix()]
    if address := os.environ.get("SITE_URL"):
        profile = yaml.safe_dump({"website": {"site-url": address}})
        (ROOT / "_quarto-published.yml").write_text(profile, "utf-8")
        command += ["--profile", "published"]
    warned = False
    with (
        recording() as environment,
        subprocess.Popen(
            command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, encoding="utf-8"
        ) as process,
    ):
        for line in process.stderr or []:
            warned |= "WARN:" in line or "[WARNING]" in line
            if not _CHATTER.match(line):
                print(line, end="", file=sys.stderr, flush=True)
    if process.returncode or warned:
        raise BuildError("The build failed: see Quarto's messages above.")


def build_site() -> None:
    """Only a finished build replaces the last one."""
    available(ROOT, __version__)  # Better to fail now than after the simulations.
    started, draft = time.time(), BUILD / "site"
    shutil.rmtree(draft, ignore_errors=True)
    if os.environ.get("SITE_URL"):
        render(draft)  # What is published rests on no earlier run.
    else:
        if kept := forget_stale_runs():
            print(f"Keeping the runs of {', '.join(page.name for page in kept)}.", flush=True)
        render(draft, "--use-freezer")
    shutil.rmtree(SITE, ignore_errors=True)
    draft.rename(SITE)
    _STAMP.touch()
    os.utime(_STAMP, (started, started))
    print(f"Built _site in {time.time() - started:.0f} s.", flush=True)


def build_page(page: Page) -> None:
    started, folder = time.time(), BUILD / f"page-{page.name}" / "_site"
    render(folder, page.path.as_posix())
    print(f"Built {folder.relative_to(ROOT)} in {time.time() - started:.0f} s.", flush=True)


def update_site() -> None:
    """Build, unless no source has changed since the last build began."""
    sources = [path for pattern in _SOURCES for path in ROOT.glob(pattern)] + shared_sources(ROOT)
    if not (is_newer(_STAMP, sources) and (SITE / "notebooks.zip").exists()):
        build_site()
