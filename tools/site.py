"""Build the site: run the pages, render them, and add the downloads."""

import os
import shutil
import time
from pathlib import Path
from string import Template

from leaklab import palette

from .downloads import write_bundle, write_notebooks
from .execute import run_pages
from .pages import BUILD, ROOT, SITE, Page, all_pages
from .polish import polish
from .quarto import render
from .slim import slim


def build(only: Page | None = None, reuse: bool = False) -> Path:
    """Build every page into _site/, or one page into a folder of its own; return the folder.

    With `reuse`, a page is not rerun if nothing that it depends on has changed.
    """
    started, pages = time.perf_counter(), all_pages()
    executed, results = run_pages([only] if only else pages, reuse)
    print("Rendering with Quarto ...", flush=True)
    stage = BUILD / (f"page-{only.name}" if only else "stage")
    site = render(executed, pages, stage)
    for page in executed:
        polish(page, site)
    _write_templates(site)
    slim(site)
    write_notebooks(executed, site / "notebooks")
    (site / "results.csv").write_text(results, "utf-8", newline="\n")
    if not only:
        write_bundle(site, pages, stage)
        # Only a finished build replaces the last one.
        shutil.rmtree(SITE, ignore_errors=True)
        site = site.rename(SITE)
    print(f"Built {site.relative_to(ROOT)} in {time.perf_counter() - started:.0f} s.", flush=True)
    return site


def _write_templates(site: Path) -> None:
    home = os.environ.get("SITE_URL", ".").rstrip("/") + "/"
    for path in ROOT.glob("assets/templates/*"):
        text = Template(path.read_text("utf-8")).substitute(palette.COLOURS, home=home)
        (site / path.name).write_text(text, "utf-8")
