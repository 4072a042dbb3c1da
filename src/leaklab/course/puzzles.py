"""Find-the-leak puzzles, whose lines are both shown to the reader and run."""

import ast
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from textwrap import dedent
from typing import Any

import numpy as np

from .labs import Lab
from .runs import Runs


@dataclass(frozen=True)
class Line:
    """One statement, the hint for a reader who picks it wrongly, and its repair if it leaks."""

    code: str
    hint: str
    repair: str | None


@dataclass(frozen=True)
class Puzzle:
    """A short pipeline with its story.

    The body of `pipeline` must set `score`. The comment above a statement is its hint.
    `repairs` maps the start of each leaking statement to the code that replaces it.
    `draw(rng)` returns the pipeline's arguments, and a function that takes the variables of
    the repaired pipeline and returns its score on fresh data.
    """

    name: str
    title: str
    story: str
    use: str
    pipeline: Callable[..., object]
    draw: Callable[[np.random.Generator], tuple[dict[str, Any], Callable[..., float]]]
    verdict: str
    why: str
    repairs: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def lines(self) -> list[Line]:
        source = inspect.getsource(self.pipeline).splitlines()
        [function] = ast.parse("\n".join(source)).body
        assert isinstance(function, ast.FunctionDef)
        lines, after = [], function.lineno
        for node in function.body:
            if isinstance(node, ast.Return):
                break
            code = dedent("\n".join(source[node.lineno - 1 : node.end_lineno]))
            hint = " ".join(text.strip(" #") for text in source[after : node.lineno - 1])
            repair = next((new for old, new in self.repairs.items() if code.startswith(old)), None)
            if not (hint or repair):
                raise ValueError(f"{self.name}: no hint above {code!r}.")
            lines.append(Line(code, hint, repair))
            after = node.end_lineno or node.lineno
        if sum(line.repair is not None for line in lines) != len(self.repairs):
            raise ValueError(f"{self.name}: each repair must match exactly one statement.")
        return lines

    @cached_property
    def _names(self) -> dict[str, Any]:
        """The lesson's names that the lines use, kept here so that they reach another core."""
        text = " ".join(f"{line.code} {line.repair}" for line in self.lines)
        known = self.pipeline.__globals__
        return {name: known[name] for name in re.findall(r"\w+", text) if name in known}

    def scores(self, rng: np.random.Generator) -> dict[str, float]:
        """Run the lines as shown and as repaired on one data set, and score on fresh data."""
        arguments, fresh = self.draw(rng)

        def run(repaired: bool) -> dict[str, Any]:
            code = "\n".join((repaired and line.repair) or line.code for line in self.lines)
            variables = self._names | arguments
            exec(code, variables)
            return variables

        shown = run(repaired=False)
        mended = run(repaired=True) if self.repairs else shown
        return {"leaky": shown["score"], "leak_free": mended["score"], "fresh": fresh(mended)}


def quiz(puzzles: Sequence[Puzzle], runs: Runs, lessons: Mapping[str, str] | None = None) -> Lab:
    """The puzzles as a widget. `runs` and `lessons` have each one's scores and lesson, by name."""
    cases = [
        {
            "title": f"{place}. {puzzle.title}",
            "name": puzzle.name,
            "lesson": (lessons or {}).get(puzzle.name, "ranking"),
            "story": puzzle.story,
            "use": puzzle.use,
            "lines": [vars(line) for line in puzzle.lines],
            "verdict": puzzle.verdict,
            "why": puzzle.why,
            "scores": [
                [style.label, runs.mean(puzzle.name, scheme).with_error]
                for scheme, style in runs.styles.items()
                if puzzle.repairs or scheme != "leak_free"
            ],
        }
        for place, puzzle in enumerate(puzzles, 1)
    ]
    key = f"Mean {runs.metric_name} ± Monte Carlo error, {runs.replicates} data sets."
    fallback = "".join(_as_text(case, key) for case in cases)
    return Lab("quiz", {"cases": cases, "key": key}, fallback, f"{len(cases)} puzzles")


def _as_text(case: Mapping[str, Any], key: str) -> str:
    code = "\n".join(line["code"] for line in case["lines"])
    repairs = "".join(
        f"<pre>- {escape(line['code'])}\n+ {escape(line['repair'])}</pre>"
        for line in case["lines"]
        if line["repair"]
    )
    scores = "; ".join(f"{label} {text}" for label, text in case["scores"])
    return (
        f"<h3>{escape(case['title'])}</h3><p>{escape(case['story'])} "
        f"<b>Intended use:</b> {escape(case['use'])}</p><pre>{escape(code)}</pre>"
        f"<details><summary>Answer</summary><p><b>{escape(case['verdict'])}.</b> "
        f"{escape(case['why'])}</p>{repairs}<p>{scores}. {key}</p></details>"
    )
