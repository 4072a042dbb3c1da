"""Turn columns of typed text into numbers, dates or labels, without guessing."""

import re
import unicodedata
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ..wording import listed
from .dates import FIX, INTERVAL, UnclearDateError, is_date, read_dates
from .no_data import is_missing_code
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


class UnclearColumnError(ValueError):
    """A column that needs the reader's decision. `kind` is "numbers", "mark" or "dates"."""

    def __init__(self, where: str, problem: str, kind: str) -> None:
        super().__init__(f"Column {where}, {problem}")
        self.where, self.problem, self.kind = where, problem, kind


@dataclass
class Reader:
    """Reads the columns of one source. `decimal` and `day_first` settle what it cannot."""

    source: Source
    decimal: str | None = None
    day_first: bool | None = None
    categorical: Collection[str] = ()
    # An audit reads the same rows again for each command that it advises.
    _known: dict[tuple[Hashable, int], Column] = field(default_factory=dict)

    def labels(self, column: Column) -> Column:
        """Text with stray spaces removed, and different spellings of one label made one."""
        codes, texts = distinct_texts(column)
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        usual: dict[str, str] = {}
        for _, text in sorted((-n, text) for n, text in zip(counts, texts, strict=True) if text):
            usual.setdefault(spelling(text), text)
        merged = [text and usual[spelling(text)] for text in texts]
        changed = [f"{a!r} as {b!r}" for a, b in zip(texts, merged, strict=True) if a != b]
        if changed:
            note = f"In {column.name!r}, these were read as one: {listed(sorted(changed))}."
            self.source.notes.append(note)
        return _spread(merged, codes, column, object)

    def values(self, column: Column) -> Column:
        """Floats, dates or labels, whichever the column holds."""
        key = column.name, hash(column.index.to_numpy().tobytes())
        if key not in self._known:
            self._known[key] = self._values(column)
        return self._known[key]

    def times(self, column: Column) -> Column:
        """Dates, or numbers that are in the order of time."""
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        found = self._values(column, as_classes=False)
        try:
            if found.dtype.kind == "O":
                raise UnclearDateError(
                    min(found.dropna(), default=""),
                    f"which is neither a number nor a date that can be read. {FIX}.",
                )
            if found.dtype.kind == "f":
                found = numbers_or_dates(found)
            if found.dtype.kind == "f" and column.dtype.kind == "O":
                check_typed_numbers([text for text in distinct_texts(column)[1] if text])
        except UnclearDateError as error:
            text, problem = error.args
            raise ValueError(f"The time column {column.name!r} has {text!r}, {problem}") from None
        return found

    def coordinates(self, column: Column) -> Column:
        """As `values`, where a W or an S must not be taken for a unit."""
        texts = [] if column.dtype.kind != "O" else distinct_texts(column)[1]
        for text in texts:
            if text and re.search(r"(?i)\d\W*[WS]$", text):
                problem = "which is not a plain number. Write west and south as negative numbers."
                raise self._error(column, text, problem, "numbers")
        return self.values(column)

    def _values(self, column: Column, as_classes: bool = True) -> Column:
        if pd.api.types.is_datetime64_any_dtype(column):
            return without_zone(column)
        is_declared = isinstance(column.dtype, pd.CategoricalDtype)
        if as_classes and (is_declared or column.name in self.categorical):
            return self.labels(column)
        if column.dtype.kind == "m":
            column = column.dt.total_seconds() / 86_400
        if pd.api.types.is_numeric_dtype(column):
            return self._checked(column.astype(float))
        codes, texts = distinct_texts(column)
        present = [text for text in texts if text]
        if (numbers := self._numbers(column, present)) is not None:
            found = [numbers[text] if text else np.nan for text in texts]
            return self._checked(_spread(found, codes, column, float))
        present.sort()
        sample = present[:: 1 + len(present) // 300]
        if 2 * sum(is_date(text) and not is_number(text) for text in sample) > len(sample):
            try:
                dates, in_utc = read_dates(present, self.day_first)
            except UnclearDateError as error:
                raise self._error(column, error.args[0], error.args[1], "dates") from None
            if in_utc:
                self.source.notes.append(
                    f"{column.name!r} has several time zones, so its days are those of UTC."
                )
            if any(map(INTERVAL.fullmatch, present)):
                self.source.notes.append(f"In {column.name!r}, a span was read as its first day.")
            read = [dates.get(text or "") for text in texts]
            return pd.to_datetime(_spread(read, codes, column, object))
        if 2 * sum(bool(_NUMBER_LIKE.fullmatch(text.lower())) for text in sample) > len(sample):
            mark = _NUMBER[next(iter(self._votes)) if len(self._votes) == 1 else "point"]
            odd = [text for text in present if not (is_number(text) or _CLOCK.fullmatch(text))]
            bad = (odd or [text for text in present if not mark.fullmatch(text)] or present)[0]
            raise self._error(
                column,
                bad,
                "which is not a plain number, though the column looks numeric. Correct it, or if "
                "the values are classes, name the column with --categorical.",
                "numbers",
            )
        return self.labels(column)

    def _numbers(self, column: Column, texts: list[str]) -> dict[str, float] | None:
        if texts and all(map(_CLOCK.fullmatch, texts)):
            return {t: sum(int(n) / 60**at for at, n in enumerate(t.split(":"))) for t in texts}
        bare = _without_unit(texts)
        fitting = _fitting_marks(bare)
        if not fitting:
            return None
        mark = fitting[0]
        if len(fitting) == 2 and (unsure := [text for text in bare if "." in text or "," in text]):
            votes = {self.decimal} if self.decimal else self._votes
            # A semicolon file with points elsewhere may still have a column of decimal commas.
            mixed = not self.decimal and self.source.semicolons and "," in unsure[0]
            if len(votes) == 1 and not (mixed and votes == {"point"}):
                [mark] = votes
                if _MARKS[mark][1] in unsure[0] and not self.decimal:
                    note = f"In {column.name!r}, the mark in {unsure[0]} was read as thousands."
                    self.source.notes.append(note)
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
            fitting = _fitting_marks(_without_unit([t for t in distinct_texts(column)[1] if t]))
            if len(fitting) == 1:
                votes.add(fitting[0])
        return votes

    def _checked(self, numbers: Column) -> Column:
        if np.isinf(numbers).any():
            place = numbers.index[np.isinf(numbers)][0]
            raise ValueError(f"Column {numbers.name!r} is infinite in {self.source.unit} {place}.")
        coded = is_missing_code(numbers)
        usual = numbers[~coded]
        coded &= ~(numbers / 5).between(min(usual.min(), 0), max(usual.max(), 0))
        if coded.any() and usual.notna().any():
            code = numbers[coded].iloc[0]
            self.source.notes.append(f"In {numbers.name!r}, {code:g} was read as missing.")
            return numbers.mask(coded)
        return numbers

    def _error(self, column: Column, text: str, problem: str, kind: str) -> ValueError:
        codes, texts = distinct_texts(column)
        place = column.index[int(np.argmax(codes == texts.index(text)))]
        where = f"{column.name!r} has {text[:60]!r} in {self.source.unit} {place}"
        return UnclearColumnError(where, problem, kind)


def is_number(text: str) -> bool:
    return any(form.fullmatch(text) for form in _NUMBER.values())


def distinct_texts(column: Column) -> tuple[Any, list[str | None]]:
    """Each row's place in a list of the column's different texts; None stands for missing."""
    codes, values = pd.factorize(column)
    texts = [" ".join(str(value).split()).replace("−", "-") for value in values.tolist()]
    # Beside a plus, a minus means absent and not missing.
    missing = _MISSING - {"-", "–"} if "+" in texts else _MISSING
    return codes, [*(None if text.lower() in missing else text for text in texts), None]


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
