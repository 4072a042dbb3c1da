"""What a notebook shows its reader, and the check of that against the lesson's bands."""

import importlib
import importlib.util
import math
import re
from itertools import pairwise

from tools.bands import KEY, read_bands

NUMBER = r"[−-]?\d[\d,]*\.?\d*(?:e[−+-]\d+)?"


def to_float(text):
    return float(text.replace("−", "-").replace(",", ""))


def table_rows(markdown):
    lines = [line for line in markdown.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


class Printed:
    """Numbers are read from the visible text. Metadata only says which cell is which."""

    def __init__(self, notebook):
        self.cells, self.rows, texts = {}, [], []
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                markdown = output.get("data", {}).get("text/markdown", "")
                plain = output.get("data", {}).get("text/plain", "")
                texts.append(output.get("text", "") + (markdown or plain))
                rows = table_rows(markdown)
                self.rows += [(markdown.partition("\n")[0], row) for row in rows]
                metadata = output.get("metadata", {}).get("text/markdown", {})
                for result in metadata.get("results", []):
                    key = tuple(result[part] for part in KEY)
                    self.cells[key] = rows[result["row"]][result["column"]], result["replicates"]
        self.text = "\n".join(texts)

    def value(self, key):
        """The printed mean, half a unit of its last digit, and its printed error or None."""
        assert key in self.cells, f"{key} is not printed"
        text, _ = self.cells[key]
        numbers = re.findall(NUMBER, text)
        scale = 0.01 if "%" in text else 1
        rounding = 0.5 * scale * 10 ** -len(numbers[0].partition(".")[2])
        error = scale * to_float(numbers[1]) if "±" in text else None
        return scale * to_float(numbers[0]), rounding, error

    def table(self, experiment, metric):
        """A look-up of one experiment's printed means by setting and scheme."""
        return lambda setting, scheme="leaky": self.value(
            (experiment, str(setting), scheme, metric)
        )[0]

    def numbers(self, label):
        """Every number that directly follows `label`."""
        found = re.findall(rf"{re.escape(label)}:? +({NUMBER})", self.text)
        assert found, f"no number is printed after {label!r}"
        return [to_float(text) for text in found]

    def number(self, label):
        return self.numbers(label)[0]

    def row(self, name, under=""):
        """The first number in each cell of the table row that starts with `name`."""
        rows = [row for header, row in self.rows if row[0] == name and under in header]
        assert len(rows) == 1, f"{len(rows)} table rows start with {name!r}"
        found = [re.match(NUMBER, cell) for cell in rows[0][1:]]
        return [to_float(match[0]) if match else None for match in found]


def claims_of(lesson):
    name = f"tests.lessons.bands.{lesson.replace('-', '_')}"
    assert importlib.util.find_spec(name), f"{lesson} has no bands: add {name.replace('.', '/')}.py"
    return importlib.import_module(name)


def check_band(printed, band):
    key = tuple(getattr(band, part) for part in KEY)
    mean, rounding, error = printed.value(key)
    replicates = printed.cells[key][1]
    width = 4 * band.sd * math.sqrt(1 / replicates + 1 / band.replicates)
    assert abs(mean - band.mean) <= width + rounding + 1e-12, (
        f"{key} prints {mean:g}, outside its band of {band.mean:g} ± {width:.2g}"
    )
    if error is not None:
        expected = band.sd / math.sqrt(replicates)
        assert expected / 2 - rounding <= error <= expected * 2 + rounding, (
            f"{key} prints an error of {error:g}, where about {expected:.2g} is right"
        )


def check_figures(notebook):
    for cell in notebook.cells:
        has_image = any("image/png" in out.get("data", {}) for out in cell.get("outputs", []))
        is_figure = "figure" in cell.metadata.get("tags", [])
        assert has_image or not is_figure, f"a figure cell has no image:\n{cell.source}"
        assert is_figure or not has_image, f"a figure has no caption:\n{cell.source}"


def check_notebook(lesson, notebook):
    claims = claims_of(lesson)
    check_figures(notebook)
    printed, bands = Printed(notebook), read_bands(lesson)
    for band in bands.itertuples():
        check_band(printed, band)
        if band.source == "independent":
            assert printed.cells[tuple(band[1:5])][1] >= 1000, "too few replicates"
    unbanded = set(printed.cells) - set(bands[KEY].itertuples(index=False, name=None))
    assert not unbanded, f"no bands for {sorted(unbanded)}: run python3 make.py bands {lesson}"
    claims.check(printed)


def near(value, expected, within):
    return abs(value - expected) <= within


def rising(values):
    return all(a < b for a, b in pairwise(values))
