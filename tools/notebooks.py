"""Run a notebook as a reader would, and hold any executed notebook to silence."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from .pages import BuildError

# What a slow machine says while it works is no warning.
_PROGRESS = re.compile(r"^(leaklab: testing|leaklab: run|Matplotlib is building).*$", re.MULTILINE)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def run_notebook(
    notebook: NotebookNode,
    folder: Path,
    name: str,
    python: Path = Path(sys.executable),
    variables: Mapping[str, str] = os.environ,
) -> NotebookNode:
    """Execute every cell in that Python, with `folder` as the working directory."""
    client = NotebookClient(
        notebook,
        timeout=1800,
        record_timing=False,
        resources={"metadata": {"path": str(folder)}},
        extra_arguments=["--log-level=ERROR"],
    )
    kernel = client.create_kernel_manager().kernel_spec
    assert kernel
    kernel.argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    try:
        client.execute(env=dict(variables))
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise BuildError(f"{name} failed.\n{_COLOUR_CODE.sub('', str(error))}") from None
    return without_warnings(notebook, name)


def without_warnings(notebook: NotebookNode, name: str) -> NotebookNode:
    """Drop notes of progress. Any warning is a failure."""
    for cell in notebook.cells:
        for output in [out for out in cell.get("outputs", []) if out.get("name") == "stderr"]:
            if _PROGRESS.sub("", output.text.replace("\r", "\n")).strip():
                raise BuildError(f"{name} warned:\n{output.text}\nin the cell\n{cell.source}")
            cell.outputs.remove(output)
    return notebook
