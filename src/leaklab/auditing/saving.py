"""Write an audit's files, and replace nothing of the reader's."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

GENERATOR = '<meta name="generator" content="leaklab audit">'


@dataclass(frozen=True)
class Output:
    """A kind of file. An earlier one has `mark` in its first line."""

    what: str
    form: str
    mark: str

    def check(self, path: Path, inputs: list[Path]) -> None:
        path = path.expanduser()
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise ValueError(f"{path} is an input of the audit. Write {self.what} to another file.")
        if path.is_dir() or not path.parent.is_dir() or path.suffix.lower().startswith(".xls"):
            raise ValueError(f"Cannot write {path}: name {self.form} in a folder that exists.")
        if path.is_file():
            with path.open("rb") as old:
                header = old.readline(100_000)
            if header and self.mark.encode() not in header:
                raise ValueError(
                    f"{path} exists, and holds something other than {self.what}. Pick a new name."
                )

    def write(self, content: str | pd.DataFrame, path: str | Path, inputs: list[Path]) -> None:
        self.check(path := Path(path).expanduser(), inputs)
        if isinstance(content, str):
            path.write_text(content, "utf-8")
            return
        table = content.rename(columns=_as_text)
        for name, column in table.select_dtypes(exclude="number").items():
            table[name] = column.map({value: _as_text(value) for value in column.dropna().unique()})
        table.to_csv(path, index=False, lineterminator="\n", na_rep="NA")


OUTPUTS = {
    "folds": Output("the folds", "a CSV file", ",fold_random"),
    "predictions": Output("the predictions", "a CSV file", "row,scheme,round,fold,observed,"),
    "html": Output("an audit's report", "an HTML file", GENERATOR),
}


def _as_text(value: Any) -> Any:
    """Stop a spreadsheet from running a label as a formula."""
    if not isinstance(value, str) or re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?", value):
        return value
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
