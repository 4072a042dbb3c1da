"""The runs so far, and what they show."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.stats import rankdata

from ..arrays import Floats
from . import controls
from .echoes import Change, Question, honest_models, interval, p_value, questions_for
from .nudges import Nudger, Pair
from .orders import better_order, shows_row_by_row
from .predictions import Coder, Output
from .scales import on_scale_of
from .subject import Subject
from .verdict import Echo, ProbeError

DOES_NOT_REACT = (
    "so the script was not tested. It may read its old file and not the one that it is given, "
    "reuse saved results, or model another column than {response!r}."
)
OUT_OF_LINE = (
    "Number the rows as soon as you have read them, before any is dropped or sorted, and give "
    "each prediction with that number."
)
RENUMBER = (
    "{library} counts only the rows that it was given. After reading the table, add "
    "d$row <- seq_len(nrow(d)), and keep that column out of the model. Before saving the "
    "predictions `p`, write {line}."
)
RENUMBERING = {
    "tidymodels": "p$.row <- res$splits[[1]]$data$row[p$.row], where `res` is the result of "
    "fit_resamples() or last_fit()",
    "caret": "p$rowIndex <- used$row[p$rowIndex], where `used` is the table given to train()",
    "mlr3": "p$row_ids <- used$row[p$row_ids], where `used` is the table given to the task",
}
ADD_OBSERVED = (
    "If that is already so, add a column `observed`, with each row's response as the script saw "
    "it, which settles the matter."
)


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
        self._coder = Coder(self.subject)
        self._questions = questions_for(self.subject)
        self._honest = honest_models(self.subject)
        self._y: Floats | None = None
        self._total, self._count = np.zeros((2, len(self.subject.y)))
        self._tested = np.zeros(len(self.subject.y), dtype=bool)

    @property
    def mean_prediction(self) -> Floats:
        return self._total / np.where(self._count, self._count, np.nan)

    @property
    def rows(self) -> int:
        return int(self.subject.sizes[self._tested].sum())

    @property
    def added(self) -> Echo | None:
        """The share of the scored rows that are not in the table, over the runs; None if none."""
        shares = [added / (known + added) for known, added in self.scored]
        if not any(shares):
            return None
        return Echo("added", None, float(np.mean(shares)), min(shares), max(shares), leaks=True)

    def add_nudged(self, pair: Pair, outputs: list[Output]) -> None:
        predicted = [self._predicted(output) for output in outputs]
        for values in predicted:
            self._total += np.nan_to_num(values)
            self._count += ~np.isnan(values)
        self.scored += [(len(output.predicted_rows), output.added) for output in outputs]
        if self._y is None:
            self.library = outputs[0].library
            self._named = np.unique(outputs[0].predicted_rows)
            self._y, self.scale = self._scaled(pair, predicted)
        change = self._change(pair, predicted)
        self._check_observed(change, outputs)
        self._tested |= ~np.isnan(change.predicted)
        self.nudged.append(change)
        honest = self._honest(change.response)
        for question in self._questions:
            question.add(change, honest)

    def check_numbering(self) -> None:
        """Rows numbered after some were dropped run from 1 without a gap, and stop short."""
        last = self._named.max()
        # The oldest rows of a forecast are never tested, and may well come last.
        if (time := self.subject.time) and time[1][self._tested].min() > 0:
            return
        is_gapless = len(self._named) == last + 1
        if (
            is_gapless
            and not self.observed_direction
            and (self.subject.first_row[~self._tested] > last).any()
        ):
            raise ProbeError(
                f"The rows do not line up, it seems: the predictions are for the first "
                f"{last + 1:,} of {len(self.subject.record):,} rows, as if some were dropped and "
                f"the rest numbered again. {OUT_OF_LINE} {ADD_OBSERVED}"
            )

    def proven_direction(self) -> int:
        """1 or -1 if a planted signal has shown in exactly the right rows, or else 0."""
        planted, nudged = self.planted, self.nudged
        if planted and controls.is_flat(self.mean_prediction, planted, nudged):
            return 1
        direction = controls.direction(planted, nudged, self.repeated)
        if not (direction and shows_row_by_row(self.subject, planted, direction)):
            return 0
        if not self.observed_direction:
            self._check_order()
        return direction

    def direction_on_trust(self) -> int:
        """When no signal showed row by row, the script's observed values or its dates may do."""
        direction = controls.direction(self.planted, self.nudged, self.repeated)
        if self.observed_direction and (direction or self.library):
            return direction or self.observed_direction
        if direction:
            self._check_order()
        if direction and self.subject.time:
            return direction
        if direction:
            raise ProbeError(
                "The predictions show a signal that was planted in the response, but only roughly, "
                f"so it may be that the rows do not line up. {OUT_OF_LINE} {ADD_OBSERVED}"
            )
        classes = " Code the classes in the sorted order of their labels, and model them all."
        raise ProbeError(
            "The predictions changed from run to run, but did not show a signal that was planted "
            "in the response, so the script was not tested. Perhaps the rows do not line up, or "
            f"it does not read the table it is given. {OUT_OF_LINE} If that is already so, set a "
            "seed, predict every row, and give probabilities, not labels."
            + classes
            * bool(self.subject.labels)
        )

    def _check_order(self) -> None:
        if fault := better_order(self.subject, self.mean_prediction, self.planted):
            raise ProbeError(
                f"It seems that the rows do not line up, and that the script has {fault}. "
                f"{OUT_OF_LINE} {ADD_OBSERVED}"
            )

    def add_planted(self, along: Floats, pair: Pair, outputs: list[Output]) -> None:
        change = self._change(pair, [self._predicted(output) for output in outputs])
        self.planted.append(replace(change, along=rankdata(along)))

    def add_repeated(self, pair: Pair, outputs: list[Output]) -> None:
        self.repeated = self._change(pair, [self._predicted(output) for output in outputs])

    def _scaled(self, pair: Pair, predicted: list[Floats]) -> tuple[Floats, str]:
        # Nudged responses have another mean than the table's, so compare like with like.
        y = self.subject.y
        everything = np.concatenate([y, *(y[donors] for donors in pair)])
        values, name = on_scale_of(np.concatenate([np.nan * y, *predicted]), everything)
        return values[: len(y)], name

    def _predicted(self, output: Output) -> Floats:
        values = self._coder.predicted(output)
        if np.isnan(values).all():
            raise ProbeError("The analysis gave no predictions: every row's is missing.")
        return values

    def _change(self, pair: Pair, predicted: list[Floats]) -> Change:
        assert self._y is not None
        (a, b), ranks = pair, self.nudger.ranks
        return Change(ranks[a] - ranks[b], self._y[a] - self._y[b], predicted[0] - predicted[1])

    def _check_observed(self, change: Change, outputs: list[Output]) -> None:
        first, second = map(self._coder.observed, outputs)
        if first is None or second is None:
            return
        known = ~np.isnan(first - second)
        seen, ours = np.sign(first - second)[known], np.sign(change.rank)[known]
        if np.count_nonzero(ours) >= 10 and not seen.any():
            stale = DOES_NOT_REACT.format(response=self.subject.response)
            raise ProbeError(f"The observed values that were saved did not change, {stale}")
        if np.count_nonzero(seen) < 5:
            return
        # Centring or ranking the response moves rows that we left alone, but then it moves all.
        counted = (seen != 0) & ((ours != 0) | (np.count_nonzero(seen) < 0.9 * len(seen)))
        agreement = (seen * ours)[counted].mean() if counted.any() else 0
        if abs(agreement) >= 0.8:
            self.observed_direction = int(np.sign(agreement))
        elif not self.observed_direction:
            line = RENUMBERING.get(self.library)
            raise ProbeError(
                "The rows do not line up: the observed values that were saved are not those of "
                "the rows that they are numbered with. "
                + (RENUMBER.format(library=self.library, line=line) if line else OUT_OF_LINE)
            )

    def echoes(self, direction: int, level: float) -> list[tuple[Echo, float]]:
        """Each echo that could be measured, and its p-value. Together they err at `level`."""
        measured: list[tuple[Question, Floats]] = [
            (q, direction * pairs) for q in self._questions if (pairs := q.by_pair()) is not None
        ]
        # The row's own response is the question that every user asks, so it has half the level.
        others = sum(question.kind != "own" for question, _ in measured)
        owns = len(measured) - others
        found: dict[tuple[str, str | None], tuple[Echo, float]] = {}
        for question, pairs in measured:
            p = p_value(pairs)
            share = 1 / (1 + bool(others)) / owns if question.kind == "own" else 0.5 / others
            if question.kind == "copies" and (own := found.get(("own", None))) and own[0].leaks:
                # The other leak acts through each copy too, so only the excess counts.
                copies = self.subject.sizes[self.subject.is_copied].mean()
                p = max(p, p_value(pairs - copies * measured[0][1]))
            key = question.kind, question.column
            echo = Echo(*key, *interval(pairs), leaks=p < share * level)
            # Of two ways to ask one question, the second is reported only if it alone shows a leak.
            first, least = found.get(key, (echo, p))
            found[key] = echo if echo.leaks and not first.leaks else first, min(p, least)
        return list(found.values())
