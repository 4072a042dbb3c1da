"""Print a result, to a reader who may have stopped reading."""

import os
import sys


def show(result: object) -> None:
    """After `| head`, the files must still be written, and the exit code must still be right."""
    try:
        print(result, flush=True)
    except BrokenPipeError:
        # Python flushes again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
