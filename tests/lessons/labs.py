"""What a lab shows at each position of its dials, read from the data in its notebook."""

import json
import re
from dataclasses import dataclass

import numpy as np

from tests.lessons.printed import NUMBER, to_float


@dataclass
class Shown:
    """One position: each row's printed mean by its label, the sentence, and the picture."""

    mean: dict
    says: str
    shows: str
    # For each panel, the number of places that each labelled mark has.
    counts: list
    # The sentence for each row that can be circled.
    foci: list

    @property
    def numbers(self):
        """The numbers in the picture's sentence."""
        return [to_float(text) for text in re.findall(NUMBER, self.shows)]


def lab_data(notebook):
    pages = [
        out.get("data", {}).get("text/html", "")
        for c in notebook.cells
        for out in c.get("outputs", [])
    ]
    found = re.search(r'(?s)data-view="scores".*?application/json">(.*?)</script>', "".join(pages))
    return found and json.loads(found[1])


def shown_at(data, stops):
    sizes = [len(dial["stops"]) for dial in data["dials"]]
    index = int(np.ravel_multi_index(stops, sizes))
    position, pool = data["positions"][index // sizes[-1]], data["picture"]["pool"]
    picture = data["picture"]["pictures"][index]
    counts = [{} for _ in picture["panels"]]
    for count, panel in zip(counts, picture["panels"], strict=True):
        for look, x, *_ in (pool[mark] for mark in panel["marks"]):
            count[pool[look]["label"]] = count.get(pool[look]["label"], 0) + len(x)
    rows = zip(data["schemes"], position["rows"], strict=True)
    return Shown(
        {scheme["label"]: row["mean"] for scheme, row in rows},
        position["says"],
        picture["says"],
        counts,
        [focus[2] for panel in picture["panels"] for focus in pool[panel["foci"]]],
    )


def check_lab(claims, notebook):
    """Every thing to try keeps its promise, and the switch and every dial change the picture."""
    if not (data := lab_data(notebook)):
        return
    tried = {attempt["label"]: shown_at(data, attempt["stops"]) for attempt in data["tries"]}
    assert len(tried) >= 3 and list(tried) == list(claims.PROMISES)
    for label, promise in claims.PROMISES.items():
        assert promise(tried[label], tried), f"{label!r} shows {tried[label]}"
    sizes = [len(dial["stops"]) for dial in data["dials"]]
    drawings = [json.dumps([p["marks"] for p in d["panels"]]) for d in data["picture"]["pictures"]]
    grid = np.unique(drawings, return_inverse=True)[1].reshape(sizes)
    assert all(np.diff(grid, axis=dial).any() for dial in range(len(sizes)))
    start = shown_at(data, [dial["start"] for dial in data["dials"]])
    assert len(start.shows) > 60 and len(set(start.foci)) > 1
