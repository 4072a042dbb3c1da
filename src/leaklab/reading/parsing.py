"""Turn a file's columns into numbers, dates or labels. A data frame's keep their types."""

import re
import shlex
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ..columns import find_column
from ..notes import Note
from .dates import FIX, INTERVAL, UnclearDateError, is_date, read_dates
from .no_data import is_missing_code
from .options import ReadingOptions
from .source import Source
from .times import check_typed_numbers, numbers_or_dates
from .zones import without_zone

if TYPE_CHECKING:
    Column: TypeAlias = pd.Series[Any]
else:
    Column = pd.Series

_MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", ".", "-", "--", "–", "—", "?"}
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_NUMBER = {
    name: re.compile(
        rf"[+-]?(?=[{mark}]?\d)([1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d*)([{mark}]\d*)?"
        r"([eE][+-]?\d+)?"
    )
    for name, (mark, thousands) in _MARKS.items()
}
_UNIT = re.compile(r"([$€£]?) ?(.*\d) ?(%|[$€£]|°[CFNE]?| ?[a-zA-Zµ/²³]{1,6})?")
_NUMBER_LIKE = re.compile(
    r"[<>~≤≥$€£(]? ?[+-]?[.,]?\d[\d.,' ]*([eE][+-]?\d+)?(%|\)|-| \S{1,6})?"
    r"|[+-]?\d*[.,]\d+[a-zA-Z*]{1,3}|[+-]?inf|[+-]?\d[\d.,]* ?([±°:]|\+/-).*|\d+(mm|cm|km|kg|mg)"
)
_CLOCK = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?")
_CODE = re.compile(r"\w*[^\W\d]\w*[ ._/-]?\d[\w./-]*|\d+([a-zA-Z]|([-/_]\w+)+)|\d+")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
# A column's kind is judged from this many of its different values.
_SAMPLED = 300
# It is of the kind that more than this share of them are. The rest may be slips.
_MAJORITY = 0.5
# A code such as 9999 is missing only if it is this many times the furthest other value.
_FAR_OUT = 5
# Text in which this share of the values differ names the rows.
MOSTLY_DISTINCT = 0.9


class UnclearColumnError(ValueError):
    """A column that needs the user's decision. `kind` is "numbers", "mark" or "dates"."""

    def __init__(self, where: str, problem: str, kind: str) -> None:
        super().__init__(f"Column {where}, {problem}")
        self.where, self.problem, self.kind = where, problem, kind


@dataclass
class ColumnParser:
    """Reads the columns of one source, and adds each guess to `notes`."""

    source: Source
    options: ReadingOptions
    notes: list[Note] = field(default_factory=list)

    def labels(self, column: Column) -> Column:
        """In a file, different spellings of one label are made one."""
        codes, texts = self._texts(column)
        if not self.source.is_file:
            return _spread(texts, codes, column, object)
        marks = [str(cell).strip() for cell in column[pd.isna(np.array(texts)[codes])].unique()]
        if self.options.missing is None and any(marks):
            self.notes.append(Note("missing_label", column=column.name, mark=max(marks)))
        if self.options.exact_labels:
            return _spread(texts, codes, column, object)
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        usual: dict[str, str] = {}
        for _, text in sorted((-n, text) for n, text in zip(counts, texts, strict=True) if text):
            usual.setdefault(spelling(text), text)
        merged = [text and usual[spelling(text)] for text in texts]
        if changed := {a: b for a, b in zip(texts, merged, strict=True) if a != b}:
            pairs = [Note("respelled", typed=a, read=changed[a]) for a in sorted(changed, key=str)]
            self.notes.append(Note("merged_labels", column=column.name, pairs=pairs))
        return _spread(merged, codes, column, object)

    def values(self, column: Column) -> Column:
        """Floats, dates or labels, whichever the column holds."""
        if isinstance(column.dtype, pd.CategoricalDtype) or column.name in self._categorical:
            return self.labels(column)
        return self._parsed(column) if self.source.is_file else self._as_it_is(column)

    def times(self, column: Column) -> Column:
        """Dates, or numbers that are in the order of time."""
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        found = column if self.source.is_file else self._as_it_is(column)
        found = self._parsed(column) if found.dtype.kind == "O" else found
        try:
            if found.dtype.kind == "O":
                raise UnclearDateError(
                    min(found.dropna(), default=""),
                    f"which is neither a number nor a date that can be read. {FIX}.",
                )
            if found.dtype.kind == "f":
                found = numbers_or_dates(found)
            if found.dtype.kind == "f" and column.dtype.kind == "O":
                check_typed_numbers(self._present(column))
        except UnclearDateError as error:
            text, problem = error.args
            raise ValueError(f"The time column {column.name!r} has {text!r}, {problem}") from None
        return found

    def coordinates(self, column: Column) -> Column:
        """As `values`, where a W or an S must not be taken for a unit."""
        for text in self._present(column) if column.dtype.kind == "O" else []:
            if re.search(r"(?i)\d\W*[WS]$", text):
                problem = "which is not a plain number. Write west and south as negative numbers."
                raise self._error(column, text, problem, "numbers")
        return self.values(column)

    @cached_property
    def _categorical(self) -> list[str]:
        return [find_column(name, self.source.table.columns) for name in self.options.categorical]

    def _texts(self, column: Column) -> tuple[Any, list[str | None]]:
        """Each row's place in a list of the column's different texts; None stands for missing."""
        codes, values = pd.factorize(column)
        texts, marks = list(map(str, values.tolist())), self.options.missing
        if not self.source.is_file:
            return codes, [*(None if text in (marks or ()) else text for text in texts), None]
        if not self.options.exact_labels:
            texts = [" ".join(text.split()).replace("−", "-") for text in texts]
        # Beside a plus, a minus means absent and not missing.
        usual = _MISSING - {"-", "–"} if "+" in texts else _MISSING
        missing = usual if marks is None else {"", *map(str.lower, marks)}
        return codes, [*(None if text.strip().lower() in missing else text for text in texts), None]

    def _present(self, column: Column) -> list[str]:
        return [text for text in self._texts(column)[1] if text]

    def _as_it_is(self, column: Column) -> Column:
        """Text stays text, unless it is ISO dates, or the user says how it marks decimals."""
        if column.dtype.kind == "M":
            return without_zone(column)
        if column.dtype.kind == "m":
            column = column.dt.total_seconds() / 86_400
        if column.dtype.kind in "biuf" or pd.api.types.infer_dtype(column) in _NUMERIC:
            return self._checked(pd.to_numeric(column).astype(float))
        present = self._present(column)
        if self.options.decimal or (present and all(map(_ISO_DATE.fullmatch, present))):
            return self._parsed(column)
        if _mostly(lambda text: is_number(text.strip()), present):
            self.notes.append(Note("numbers_as_text", column=column.name))
        return self.labels(column)

    def _parsed(self, column: Column) -> Column:
        codes, typed = self._texts(column)
        texts = [text and text.strip().replace("−", "-") for text in typed]
        present = [text for text in texts if text]
        if (numbers := self._numbers(column, present)) is not None:
            found = [numbers[text] if text else np.nan for text in texts]
            return self._checked(_spread(found, codes, column, float))
        present.sort()
        if _mostly(lambda text: is_date(text) and not is_number(text), present):
            try:
                dates, in_utc = read_dates(present, self.options.day_first)
            except UnclearDateError as error:
                raise self._error(column, error.args[0], error.args[1], "dates") from None
            if in_utc:
                self.notes.append(Note("several_zones", column=column.name))
            if any(map(INTERVAL.fullmatch, present)):
                self.notes.append(Note("span_of_days", column=column.name))
            read = [dates.get(text or "") for text in texts]
            return pd.to_datetime(_spread(read, codes, column, object))
        are_codes = len(present) > MOSTLY_DISTINCT * len(column) and all(
            map(_CODE.fullmatch, present)
        )
        if are_codes or not _mostly(lambda text: _NUMBER_LIKE.fullmatch(text.lower()), present):
            return self.labels(column)
        mark = _NUMBER[next(iter(self._votes)) if len(self._votes) == 1 else "point"]
        odd = [text for text in present if not (is_number(text) or _CLOCK.fullmatch(text))]
        bad = (odd or [text for text in present if not mark.fullmatch(text)] or present)[0]
        problem = (
            "which is not a plain number, though the column looks numeric. Correct it, or if the "
            "values are classes, name the column with --categorical."
        )
        if not any(map(str.isdigit, bad)):
            marks = shlex.join([bad[:60], *(self.options.missing or ["NA"])])
            problem += f" If it means missing, list every such mark, as in --missing {marks}."
        raise self._error(column, bad, problem, "numbers")

    def _numbers(self, column: Column, texts: list[str]) -> dict[str, float] | None:
        if texts and all(map(_CLOCK.fullmatch, texts)):
            return {t: sum(int(n) / 60**at for at, n in enumerate(t.split(":"))) for t in texts}
        bare = _without_unit(texts)
        fitting = _fitting_marks(bare)
        if not fitting:
            return None
        mark = fitting[0]
        if len(fitting) == 2 and (unsure := [text for text in bare if "." in text or "," in text]):
            votes = {self.options.decimal} if self.options.decimal else self._votes
            # A semicolon file with points elsewhere may still have a column of decimal commas.
            mixed = not self.options.decimal and self.source.semicolons and "," in unsure[0]
            if len(votes) == 1 and not (mixed and votes == {"point"}):
                [mark] = votes
                if _MARKS[mark][1] in unsure[0] and not self.options.decimal:
                    self.notes.append(Note("thousands", column=column.name, example=unsure[0]))
            elif self.source.semicolons or any("," in text for text in unsure):
                raise self._error(
                    column,
                    texts[bare.index(unsure[0])],
                    "where the mark could be for decimals or for thousands. Say which marks "
                    "decimals with --decimal point or --decimal comma (decimal= in Python).",
                    "mark",
                )
        decimal, thousands = _MARKS[mark]
        plain = str.maketrans(decimal, ".", thousands + " '’")
        return {text: float(n.translate(plain)) for text, n in zip(texts, bare, strict=True)}

    @cached_property
    def _votes(self) -> set[str]:
        """The decimal marks that the file's unambiguous columns use."""
        votes = set()
        for _, column in self.source.table.select_dtypes(exclude="number").items():
            fitting = _fitting_marks(_without_unit([t.strip() for t in self._present(column)]))
            if len(fitting) == 1:
                votes.add(fitting[0])
        return votes

    def _checked(self, numbers: Column) -> Column:
        if np.isinf(numbers).any():
            where = f"in {self.source.unit} {numbers.index[np.isinf(numbers)][0]}"
            problem = "which no model can use. Make it missing."
            raise UnclearColumnError(f"{numbers.name!r} is infinite {where}", problem, "numbers")
        if (marks := self.options.missing) is not None:
            return numbers.mask(numbers.isin(pd.to_numeric(pd.Series(marks), errors="coerce")))
        if not self.source.is_file:
            return numbers
        coded = is_missing_code(numbers)
        usual = numbers[~coded]
        coded &= ~(numbers / _FAR_OUT).between(min(usual.min(), 0), max(usual.max(), 0))
        if coded.any() and usual.notna().any():
            self.notes.append(
                Note("missing_code", column=numbers.name, code=numbers[coded].iloc[0])
            )
            return numbers.mask(coded)
        return numbers

    def _error(self, column: Column, text: str, problem: str, kind: str) -> ValueError:
        codes, texts = self._texts(column)
        at = [typed and typed.strip().replace("−", "-") for typed in texts].index(text.strip())
        place = column.index[int(np.argmax(codes == at))]
        where = f"{column.name!r} has {text[:60]!r} in {self.source.unit} {place}"
        return UnclearColumnError(where, problem, kind)


def is_number(text: str) -> bool:
    return any(form.fullmatch(text) for form in _NUMBER.values())


def _mostly(test: Callable[[str], object], texts: list[str]) -> bool:
    sample = texts[:: 1 + len(texts) // _SAMPLED]
    return sum(bool(test(text)) for text in sample) > _MAJORITY * len(sample)


def _spread(values: list[Any], codes: Any, like: Column, dtype: type) -> Column:
    spread = np.array(values, dtype=dtype)[codes]
    return pd.Series(spread, index=like.index, name=like.name, dtype=dtype)


def spelling(text: str) -> str:
    """What is left of a label without its case, its kind of accent code, or a final stop."""
    text = unicodedata.normalize("NFKC", text).removesuffix(".")
    # Genotypes (AaBb) and colour rings (Rb, rB) differ only in case.
    is_genotype = len(text) % 2 == 0 and text[::2].lower() == text[1::2].lower()
    is_code = len(text) == 2 and text.isalpha() and text.lower() != "no"
    return text if text.isalpha() and (is_genotype or is_code) else text.casefold()


def _without_unit(texts: list[str]) -> list[str]:
    """Drop a unit, such as % or mm, that every value has."""
    if not texts or not (first := _UNIT.fullmatch(texts[0])) or not (first[1] or first[3]):
        return texts
    parts = [_UNIT.fullmatch(text) for text in texts]
    bare = [part[2] for part in parts if part and part.group(1, 3) == first.group(1, 3)]
    return bare if len(bare) == len(texts) else texts


def _fitting_marks(texts: list[str]) -> list[str]:
    return [mark for mark, number in _NUMBER.items() if all(map(number.fullmatch, texts))]
