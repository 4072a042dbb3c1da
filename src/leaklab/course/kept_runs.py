"""The results in the notebooks that a render of the course has executed."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from .staleness import is_current, run_of

COLUMNS = ["experiment", "setting", "scheme", "metric", "mean", "se", "replicates"]


def sidebar_pages(project: Path) -> list[Path]:
    sidebar = (project / "_quarto.yml").read_text("utf-8").partition("sidebar:")[2]
    return list(map(Path, re.findall(r"[\w/-]+\.qmd", sidebar)))


def printed_results(notebooks: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """The unrounded figures behind the notebooks' tables of results."""
    rows = [
        row
        for notebook in notebooks
        for cell in notebook["cells"]
        for output in cell.get("outputs", [])
        for row in output.get("metadata", {}).get("text/markdown", {}).get("results", [])
    ]
    results = pd.DataFrame(rows, columns=COLUMNS).drop_duplicates()
    if (clash := results.duplicated(COLUMNS[:4])).any():
        raise ValueError(f"Two different runs share a name:\n{results[clash].head()}")
    return results


def results_csv(project: Path) -> str:
    """Every lesson's results, in reading order. A run that is out of date is refused."""
    pages = [project / path for path in sidebar_pages(project) if path.parent.name == "tutorials"]
    pages = [page for page in pages if "read_results(" not in page.read_text("utf-8")]
    stale = [page for page in pages if not is_current(project, page)]
    if stale:
        command = f"quarto render tutorials/{stale[0].name}" if len(stale) == 1 else "quarto render"
        raise FileNotFoundError(
            f"This page needs the results of {', '.join(page.stem for page in stale)}, which are "
            f"missing or out of date. Run `{command}` first."
        )
    notebooks = (json.loads(run_of(project, page.stem).read_bytes()) for page in pages)
    return printed_results(notebooks).to_csv(index=False, float_format="%.6g", lineterminator="\n")
