"""Quarto's post-render step: check the runs, finish the pages, and add the downloads."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Quarto runs this file by its path, so the project is not yet importable.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import nbformat

from leaklab import __version__
from leaklab.course.staleness import run_of
from tools.downloads import write_bundle, write_notebook
from tools.finish import finish_page, shrink_figures, trim_icons
from tools.notebooks import without_warnings
from tools.pages import ROOT, BuildError, Page, all_pages
from tools.releases import write_earlier_wheels, write_wheel
from tools.runtime import runtime


def _check_and_offer(page: Page, site: Path) -> None:
    if page.code:
        run = nbformat.read(run_of(ROOT, page.name), as_version=4)
        without_warnings(run, page.path.as_posix())
        if page.is_lesson:
            write_notebook(page, run, site / "notebooks")


def main() -> None:
    site = ROOT / os.environ["QUARTO_PROJECT_OUTPUT_DIR"]
    rendered = [ROOT / name for name in os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines()]
    for path in rendered:
        finish_page(path)
        shrink_figures(path)
    pages = [page for page in all_pages() if site / page.path.with_suffix(".html") in rendered]
    if any(page.code_in("live") or page.exercises for page in pages):
        shutil.copytree(runtime(), site / "live", dirs_exist_ok=True)
    # Each notebook waits for pandoc.
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda page: _check_and_offer(page, site), pages))
    if os.environ.get("QUARTO_PROJECT_RENDER_ALL"):
        trim_icons(site)
        write_bundle(site)
        write_wheel(ROOT, site)
        write_earlier_wheels(ROOT, __version__, site)


if __name__ == "__main__":
    try:
        main()
    except BuildError as error:
        sys.exit(str(error))
