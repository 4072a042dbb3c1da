"""Turn columns of typed text into numbers, dates or labels, without guessing."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from dateutil import parser

from .files import Source

Column: TypeAlias = "pd.Series[Any]"

_MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", ".", "-", "--", "–", "—", "?"}
_MISSING_CODES = [-999, -9999, -99999]
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_NUMBER = {
    name: re.compile(
        rf"[+-]?(?=[{mark}]?\d)([1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d*)([{mark}]\d*)?"
        r"([eE][+-]?\d+)?"
    )
    for name, (mark, thousands) in _MARKS.items()
}
_UNIT = re.compile(r"([$€£]?) ?(.*\d) ?(%|[$€£]|°[CF]?| [a-zA-Zµ/²³]{1,6})?")
_NUMBER_LIKE = re.compile(
    r"[<>~≤≥$€£(]? ?[+-]?[.,]?\d[\d.,' ]*([eE][+-]?\d+)?(%|\)|-| \S{1,6})?"
    r"|[+-]?\d*[.,]\d+[a-zA-Z*]{1,3}|[+-]?inf"
)
_TIME = r"(?:[ T]\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)(?:[-/.](\d\d?))?{_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_WORDY = re.compile(
    r"(?=.*\d\d)[\w\s,./:-]*(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"[\s,./-]*\d[\w\s,./:-]*",
    re.IGNORECASE,
)


@dataclass
class Reader:
    """Reads the columns of one source. `decimal` and `day_first` settle what it cannot."""

    source: Source
    decimal: str | None = None
    day_first: bool | None = None

    def labels(self, column: Column) -> Column:
        """Text with stray spaces removed, and different spellings of one label made one."""
        codes, texts = _distinct(column)
        first: dict[str | None, str | None] = {}
        merged = [first.setdefault(text and _spelling(text), text) for text in texts]
        if changed := [(a, b) for a, b in zip(texts, merged, strict=True) if a != b]:
            note = f"In {column.name!r}, {changed[0][0]!r} was read as {changed[0][1]!r}."
            self.source.notes.append(note)
        return _spread(merged, codes, column, object)

    def values(self, column: Column) -> Column:
        """Floats, dates or labels, whichever the column holds."""
        if pd.api.types.is_datetime64_any_dtype(column):
            return column.dt.tz_localize(None)
        if isinstance(column.dtype, pd.CategoricalDtype):
            return self.labels(column)
        if pd.api.types.is_numeric_dtype(column):
            return self._checked(column.astype(float))
        codes, texts = _distinct(column)
        present = [text for text in texts if text]
        if (numbers := self._numbers(column, present)) is not None:
            found = [numbers[text] if text else np.nan for text in texts]
            return self._checked(_spread(found, codes, column, float))
        if self.holds_dates(column):
            return self.dates(column)
        if 2 * sum(bool(_NUMBER_LIKE.fullmatch(text.lower())) for text in present) > len(present):
            mark = _NUMBER[next(iter(self._votes)) if len(self._votes) == 1 else "point"]
            odd = [text for text in present if not any(n.fullmatch(text) for n in _NUMBER.values())]
            bad = (odd or [text for text in present if not mark.fullmatch(text)] or present)[0]
            raise self._error(
                column,
                bad,
                "which does not fit the numbers in the rest of the column. Correct it, empty the "
                "cell, or leave the column out of the predictors.",
            )
        return self.labels(column)

    def holds_dates(self, column: Column) -> bool:
        if pd.api.types.is_numeric_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
            return False
        present = [text for text in _distinct(column.dropna().head(300))[1] if text]
        dated = [
            text
            for text in present
            if not any(number.fullmatch(text) for number in _NUMBER.values())
            and any(form.fullmatch(text) for form in (_YEAR_FIRST, _YEAR_LAST, _WORDY))
        ]
        return 2 * len(dated) > len(present)

    def dates(self, column: Column) -> Column:
        codes, texts = _distinct(column)
        parts = {text: found for text in texts if text and (found := _YEAR_LAST.fullmatch(text))}
        day_first = self.day_first
        if day_first is None and (unsure := [t for t, p in parts.items() if p[1] != p[3]]):
            day_first = any(int(part[1]) > 12 or part[2] == "." for part in parts.values())
            if not day_first and not any(int(part[3]) > 12 for part in parts.values()):
                raise self._error(
                    column,
                    unsure[0],
                    "which could have the day or the month first. Say which with --day-first or "
                    "--month-first (day_first= in Python), or write dates as YYYY-MM-DD.",
                )
        days = []
        for text in texts:
            try:
                days.append(_date(text, bool(day_first)) if text else None)
            except (ValueError, OverflowError):
                problem = "which is not a date like the others. Write dates as YYYY-MM-DD."
                raise self._error(column, str(text), problem) from None
        return pd.to_datetime(_spread(days, codes, column, object))

    def _numbers(self, column: Column, texts: list[str]) -> dict[str, float] | None:
        bare = _without_unit(texts)
        fitting = _fitting_marks(bare)
        if not fitting:
            return None
        mark = fitting[0]
        if len(fitting) == 2 and (unsure := [text for text in bare if "." in text or "," in text]):
            votes = {self.decimal} if self.decimal else self._votes
            if len(votes) == 1:
                [mark] = votes
            elif self.source.semicolons or any("," in text for text in unsure):
                raise self._error(
                    column,
                    texts[bare.index(unsure[0])],
                    "where the mark could be for decimals or for thousands. Say which marks "
                    "decimals with --decimal point or --decimal comma (decimal= in Python).",
                )
        decimal, thousands = _MARKS[mark]
        plain = str.maketrans(decimal, ".", thousands + " '’")
        return {text: float(n.translate(plain)) for text, n in zip(texts, bare, strict=True)}

    @cached_property
    def _votes(self) -> set[str]:
        """The decimal marks that the file's unambiguous columns use."""
        votes = set()
        for _, column in self.source.table.head(500).select_dtypes(exclude="number").items():
            fitting = _fitting_marks(_without_unit([text for text in _distinct(column)[1] if text]))
            if len(fitting) == 1:
                votes.add(fitting[0])
        return votes

    def _checked(self, numbers: Column) -> Column:
        if np.isinf(numbers).any():
            place = numbers.index[np.isinf(numbers)][0]
            raise ValueError(f"Column {numbers.name!r} is infinite in {self.source.unit} {place}.")
        coded = numbers.isin(_MISSING_CODES)
        if coded.any() and not numbers[~coded].min() < numbers[coded].max() / 5:
            code = numbers[coded].iloc[0]
            self.source.notes.append(f"In {numbers.name!r}, {code:g} was read as missing.")
            return numbers.mask(coded)
        return numbers

    def _error(self, column: Column, text: str, problem: str) -> ValueError:
        codes, texts = _distinct(column)
        place = column.index[int(np.argmax(codes == texts.index(text)))]
        where = f"Column {column.name!r} has {text[:60]!r} in {self.source.unit} {place}"
        return ValueError(f"{where}, {problem}")


def _distinct(column: Column) -> tuple[Any, list[str | None]]:
    """Each row's place in a list of the column's different texts; None stands for missing."""
    codes, values = pd.factorize(column)
    texts = [" ".join(str(value).split()).replace("−", "-") for value in values.tolist()]
    return codes, [*(None if text.lower() in _MISSING else text for text in texts), None]


def _spread(values: list[Any], codes: Any, like: Column, dtype: type) -> Column:
    spread = np.array(values, dtype=dtype)[codes]
    return pd.Series(spread, index=like.index, name=like.name, dtype=dtype)


def _spelling(text: str) -> str:
    """What is left of a label without its case, its kind of accent code, or a final stop."""
    text = unicodedata.normalize("NFKC", text).removesuffix(".")
    # Genotypes such as AA, Aa and aa differ only in case.
    is_genotype = len(text) % 2 == 0 and text[::2].lower() == text[1::2].lower()
    return text if is_genotype else text.casefold()


def _without_unit(texts: list[str]) -> list[str]:
    """Drop a unit, such as % or mm, that every value has."""
    if not texts or not (first := _UNIT.fullmatch(texts[0])) or not (first[1] or first[3]):
        return texts
    parts = [_UNIT.fullmatch(text) for text in texts]
    bare = [part[2] for part in parts if part and part.group(1, 3) == first.group(1, 3)]
    return bare if len(bare) == len(texts) else texts


def _fitting_marks(texts: list[str]) -> list[str]:
    return [mark for mark, number in _NUMBER.items() if all(map(number.fullmatch, texts))]


def _date(text: str, day_first: bool) -> date:
    if found := _YEAR_FIRST.fullmatch(text):
        return date(int(found[1]), int(found[2]), int(found[3] or 1))
    if found := _YEAR_LAST.fullmatch(text):
        day, month = found.group(1, 3) if day_first else found.group(3, 1)
        read = date(int(found[4]) + (2000 if len(found[4]) == 2 else 0), int(month), int(day))
    elif _WORDY.fullmatch(text):
        # With a default of year 1, a date that names no year shows itself.
        read = parser.parse(text, default=parser.parse("0001-01-01"), ignoretz=True).date()
    else:
        raise ValueError(text)
    if read.year == 1:
        raise ValueError(text)
    # A two-digit year is in the past: these are records.
    if str(read.year) not in text and read.year > date.today().year:
        return read.replace(year=read.year - 100)
    return read
