"""Have Quarto rerun only the lessons that used something which has since changed.

Quarto keeps each page's last output, and with --use-freezer runs only the pages that have none.
"""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leaklab.course import staleness

from .pages import ROOT, Page, all_pages

_FREEZER = ".quarto/_freeze"
# The environment, bytecode, and what Quarto leaves beside the pages until a render ends.
_NO_SOURCE = re.compile(r"^\.|__pycache__|^tutorials/[^/]+(\.quarto_ipynb|\.html$|_files/)")


def _frozen(page: Page) -> Path:
    return ROOT / _FREEZER / page.path.with_suffix("")


def _can_be_reused(page: Page) -> bool:
    """The others are quick, and depend on runs that the same build may replace."""
    return page.is_lesson and not page.reads_results


def forget_stale_runs() -> list[Page]:
    """Leave Quarto only the outputs that still hold. Returns those pages."""
    kept = [p for p in all_pages() if _can_be_reused(p) and staleness.is_unchanged(ROOT, p.name)]
    freezer = ROOT / _FREEZER
    for path in [*freezer.glob("*"), *freezer.glob("tutorials/*")]:
        if path.is_dir() and path not in [freezer / "tutorials", *map(_frozen, kept)]:
            shutil.rmtree(path)
    # What an interrupted render left would be taken for a kept lesson's new run.
    for path in ROOT.glob("tutorials/*.quarto_ipynb*"):
        path.unlink()
    return kept


@contextmanager
def recording() -> Iterator[dict[str, str]]:
    """The environment for a render. Each lesson that ends its run is recorded, if others fail."""
    started, packages = time.time(), staleness.packages()
    path = [
        str(Path(__file__).with_name("recorder")),
        *filter(None, [os.environ.get("PYTHONPATH")]),
    ]
    with tempfile.TemporaryDirectory() as logs:
        try:
            yield {**os.environ, "LEAKLAB_USE_LOGS": logs, "PYTHONPATH": os.pathsep.join(path)}
        finally:
            for page in filter(_can_be_reused, all_pages()):
                if (log := Path(logs, page.path.name)).exists():
                    staleness.record_of(ROOT, page.name).unlink(missing_ok=True)
                    if packages == staleness.packages():
                        _record(page, log.read_text("utf-8").splitlines(), started)


def _record(page: Page, logged: list[str], started: float) -> None:
    used = [page.path.as_posix(), *(name for name in logged if not _NO_SOURCE.search(name))]
    made = [staleness.run_of(ROOT, page.name), _frozen(page) / "execute-results/html.json"]
    # After an edit during the render, there is no knowing which version the run read.
    sources = staleness.with_settings(ROOT, used)
    is_settled = all(path.exists() and path.stat().st_mtime < started for path in sources)
    if is_settled and all(path.exists() and path.stat().st_mtime > started for path in made):
        made += _frozen(page).glob("figure-html/*")
        files = {*used, *(path.relative_to(ROOT).as_posix() for path in made)}
        staleness.write_record(ROOT, page.name, files)
