"""Which fenced blocks (`::: {.name}`) each cell of a page lies in."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy

from nbformat import NotebookNode

_FENCE = re.compile(r"^:::+ *(.*)$", re.MULTILINE)


def with_blocks(cells: Iterable[NotebookNode]) -> Iterator[tuple[NotebookNode, set[str]]]:
    """Cut Markdown cells at each fence, and give each cell the classes of the blocks around it.

    The first piece of a block, which may be empty, also has `start-` and each of its own classes.
    """
    open_blocks: list[list[str]] = []
    for cell in cells:
        pieces = _FENCE.split(cell.source) if cell.cell_type != "code" else [cell.source]
        for fence, text in zip([None, *pieces[1::2]], pieces[::2], strict=True):
            classes = re.findall(r"\.([\w-]+)", fence or "")
            if fence:
                open_blocks.append(classes)
            elif fence is not None:
                open_blocks.pop()
            piece = deepcopy(cell)
            piece.source = text
            starts = {f"start-{name}" for name in classes}
            yield piece, starts.union(*open_blocks)
