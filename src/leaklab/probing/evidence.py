"""The runs so far, and what they show."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.stats import rankdata

from ..arrays import Floats
from .echoes import Change, Question, honest_models, interval, p_value, questions_for
from .nudges import Nudger, Pair
from .predictions import Coder, Predictions
from .scales import on_scale_of
from .subject import Subject
from .verdict import Measured, ProbeError


@dataclass
class Evidence:
    subject: Subject
    nudger: Nudger
    nudged: list[Change] = field(default_factory=list)
    planted: list[Change] = field(default_factory=list)
    # 1 or -1 once the script's own copy of the response has been seen to follow ours.
    observed_direction: int = 0
    scale: str = ""
    # What differed between two runs on the very same table, if that has been tried.
    repeated: Change | None = None
    # The library, if any, that put each prediction beside its observed value. A script can err.
    library: str = ""
    # For each nudged run, how many predictions were for rows in the table, and for other rows.
    scored: list[tuple[int, int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.coder = Coder(self.subject)
        self._questions = questions_for(self.subject)
        self._honest = honest_models(self.subject)
        self._y: Floats | None = None
        self._total, self._count = np.zeros((2, len(self.subject.y)))
        self.tested = np.zeros(len(self.subject.y), dtype=bool)

    @property
    def mean_prediction(self) -> Floats:
        return self._total / np.where(self._count, self._count, np.nan)

    @property
    def rows(self) -> int:
        return int(self.subject.sizes[self.tested].sum())

    @property
    def added(self) -> Measured | None:
        """The share of the scored rows that are not in the table, over the runs; None if none."""
        shares = [added / (known + added) for known, added in self.scored]
        if not any(shares):
            return None
        return Measured("added", None, float(np.mean(shares)), min(shares), max(shares), leaks=True)

    def add_nudged(self, pair: Pair, outputs: list[Predictions]) -> None:
        predicted = [self._predicted(output) for output in outputs]
        for values in predicted:
            self._total += np.nan_to_num(values)
            self._count += ~np.isnan(values)
        self.scored += [(len(output.predicted_rows), output.added) for output in outputs]
        if self._y is None:
            self.library = outputs[0].library
            self.named = np.unique(outputs[0].predicted_rows)
            self._y, self.scale = self._scaled(pair, predicted)
        change = self._change(pair, predicted)
        self.tested |= ~np.isnan(change.predicted)
        self.nudged.append(change)
        honest = self._honest(change.response)
        for question in self._questions:
            question.add(change, honest)

    def add_planted(self, along: Floats, pair: Pair, outputs: list[Predictions]) -> None:
        change = self._change(pair, [self._predicted(output) for output in outputs])
        self.planted.append(replace(change, along=rankdata(along)))

    def add_repeated(self, pair: Pair, outputs: list[Predictions]) -> None:
        self.repeated = self._change(pair, [self._predicted(output) for output in outputs])

    def _scaled(self, pair: Pair, predicted: list[Floats]) -> tuple[Floats, str]:
        # Nudged responses have another mean than the table's, so compare like with like.
        y = self.subject.y
        everything = np.concatenate([y, *(y[donors] for donors in pair)])
        values, name = on_scale_of(np.concatenate([np.nan * y, *predicted]), everything)
        return values[: len(y)], name

    def _predicted(self, output: Predictions) -> Floats:
        values = self.coder.predicted(output)
        if np.isnan(values).all():
            raise ProbeError("The analysis gave no predictions: every row's is missing.")
        return values

    def _change(self, pair: Pair, predicted: list[Floats]) -> Change:
        assert self._y is not None
        (a, b), ranks = pair, self.nudger.ranks
        return Change(ranks[a] - ranks[b], self._y[a] - self._y[b], predicted[0] - predicted[1])

    def echoes(self, direction: int, level: float) -> list[tuple[Measured, float]]:
        """Each echo that could be measured, and its p-value. Together they err at `level`."""
        measured: list[tuple[Question, Floats]] = [
            (q, direction * pairs) for q in self._questions if (pairs := q.by_pair()) is not None
        ]
        # The row's own response is the question that every user asks, so it has half the level.
        others = sum(question.kind != "own" for question, _ in measured)
        owns = len(measured) - others
        found: dict[tuple[str, str | None], tuple[Measured, float]] = {}
        for question, pairs in measured:
            p = p_value(pairs)
            share = 1 / (1 + bool(others)) / owns if question.kind == "own" else 0.5 / others
            if question.kind == "copies" and (own := found.get(("own", None))) and own[0].leaks:
                # The other leak acts through each copy too, so only the excess counts.
                copies = self.subject.sizes[self.subject.is_copied].mean()
                p = max(p, p_value(pairs - copies * measured[0][1]))
            key = question.kind, question.column
            echo = Measured(*key, *interval(pairs), leaks=p < share * level)
            # Of two ways to ask one question, the second is reported only if it alone shows a leak.
            first, least = found.get(key, (echo, p))
            found[key] = echo if echo.leaks and not first.leaks else first, min(p, least)
        return list(found.values())
