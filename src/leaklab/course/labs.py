"""Labs: Python works out every position of the dials, and the browser only draws them."""

import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..plotting import palette
from .marks import Try

STATIC = Path(__file__).parent / "static"
_FILES = {
    "scores": ["lab.css", "lab.js", "dials.js", "picture.js", "scores.js"],
    "noise": ["lab.css", "lab.js", "dials.js", "noise.js"],
    "quiz": ["lab.css", "quiz.css", "lab.js", "quiz.js"],
}


@dataclass(frozen=True, repr=False)
class Lab:
    """A widget: `view` chooses its files in `static/`, and `fallback` shows without scripts."""

    view: str
    data: Mapping[str, Any]
    fallback: str
    summary: str

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        def read(ending: str) -> str:
            names = [name for name in _FILES[self.view] if name.endswith(ending)]
            return "".join((STATIC / name).read_text(encoding="utf-8") for name in names)

        colours = "".join(f"--{name}:{value};" for name, value in palette.COLOURS.items())
        data = json.dumps(self.data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
        return (
            f'<div class="lab" data-view="{self.view}" style="{colours}">'
            f'<style>{read(".css")}</style><div class="lab-fallback">{self.fallback}</div>'
            f'<script type="application/json">{data}</script></div>'
            f"<script>{{\n{read('.js')}}}</script>"
        )


def dial_data(
    dials: Mapping[str, Sequence[Any]],
    start: Sequence[Any],
    tries: Sequence[tuple[Try, Sequence[Any]]],
) -> dict[str, Any]:
    """Each dial's stops: numbers get a slider, and words a row of buttons.

    `start`, and the second part of each of `tries`, have a value for every dial.
    """

    def stops_at(values: Sequence[Any]) -> list[int]:
        if len(values) != len(dials) or any(
            v not in s for v, s in zip(values, dials.values(), strict=True)
        ):
            raise ValueError(f"The lab cannot start at {values!r}: its dials are {dict(dials)}.")
        return [
            list(stops).index(value) for value, stops in zip(values, dials.values(), strict=True)
        ]

    return {
        "dials": [
            {
                "label": label,
                "stops": [_stop_text(stop) for stop in stops],
                "start": at,
                "buttons": isinstance(stops[0], str),
            }
            for (label, stops), at in zip(dials.items(), stops_at(start), strict=True)
        ],
        "tries": [
            {"label": attempt.label, "says": attempt.says, "stops": stops_at(values)}
            for attempt, values in tries
        ],
    }


def _stop_text(stop: Any) -> str:
    return stop if isinstance(stop, str) else f"{stop:,g}".replace("-", "−")


def tries_as_text(tries: Sequence[Try]) -> str:
    items = (f"<li><b>{html.escape(t.label)}.</b> {html.escape(t.says)}</li>" for t in tries)
    return f"<ul>{''.join(items)}</ul>" if tries else ""
