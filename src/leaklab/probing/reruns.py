"""Run pairs of nudged tables until there is a verdict."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from tqdm import tqdm

from ..arrays import Floats, Integers
from ..notes import Note
from . import alignment, controls
from .evidence import Evidence
from .nudges import Nudger, Pair
from .predictions import Predictions
from .subject import Subject
from .verdict import Measured, ProbeError, Verdict

# The chance of any false alarm, over all the questions and all the looks at the evidence.
LEVEL = 0.015
FEWEST_RUNS, USUAL_RUNS, MOST_RUNS = 20, 40, 160
_LOOKS = [5, 10, 20, 30, 40, 60, 80, 120, 200]
# An echo with a p-value below this is worth more runs.
_PROMISING = 0.2
# An analysis is not cleared while its own echo could be as large as this.
_TOO_VAGUE = 0.25

ONLY_NUDGED = (
    "It runs on the real table, and fails only on one with nudged responses. A nudge changes a "
    "stratified split, so a row with a gap or a rare level may have come into the test set, or a "
    "class may have too few rows. Make the script cope with that, as by dropping rows with gaps "
    "before the split."
)
_ADDED_ROWS = (
    "Some predictions are also for rows that are not in the table. If the script added those "
    "before the split, as oversampling does, that is itself a leak."
)

# Runs the analysis once for each set of donor rows, and gives the outputs in the same order.
RunAll = Callable[[list[Integers]], Iterable[Predictions]]


def check_runs(runs: object) -> None:
    if runs is not None and not (isinstance(runs, int | np.integer) and FEWEST_RUNS <= runs <= 1e4):
        raise ValueError(f"runs must be a whole number from {FEWEST_RUNS} to 10,000, not {runs!r}.")


class Reruns:
    def __init__(
        self, subject: Subject, run_all: RunAll, runs: int | None, seed: int, progress: bool
    ) -> None:
        self.subject, self.run_all, self.runs = subject, run_all, runs
        self.rng, self.planting = np.random.default_rng(seed).spawn(2)
        self.evidence = Evidence(subject, Nudger.of(subject.y))
        self.direction = 0
        self.places: Iterator[Floats] | None = None
        self.bar = tqdm(
            total=(runs or USUAL_RUNS) + 2,
            disable=not progress,
            delay=1,
            leave=False,
            # A log needs far fewer lines than a terminal.
            mininterval=0.2 if sys.stderr.isatty() else 5,
            smoothing=0,
            bar_format="leaklab: run {n} of {total}, about {remaining} left",
        )

    def verdict(self) -> Verdict:
        try:
            return self._verdict()
        except ProbeError as error:
            if not (added := self.evidence.added) or type(error) is not ProbeError:
                raise
            # A library numbers the rows that it was given, so it was given more than the table has.
            if self.evidence.library:
                scored = self.evidence.scored
                return Verdict([added], [], len(scored), scored[0][0], self.subject.notes)
            # Until the other rows are known to line up, these may only be numbered wrongly.
            raise ProbeError(f"{error} {_ADDED_ROWS}") from None

    def _verdict(self) -> Verdict:
        last = (self.runs or MOST_RUNS) // 2
        looks = [look for look in _LOOKS if look < last] + [last]
        with self.bar:
            for look in looks:
                self._nudge_until(look)
                # The level is shared out in advance, so stopping early adds no false alarms.
                level = LEVEL * (0.5 if look == last else 0.5 / (len(looks) - 1))
                echoes = self.evidence.echoes(self.direction or 1, level)
                if look >= 10 and not any(echo.leaks for echo, _ in echoes):
                    self._prove_tested(final=look >= min(last, USUAL_RUNS // 2))
                    echoes = self.evidence.echoes(self.direction or 1, level)
                if look == last or self._is_settled(echoes, look):
                    break
        return self._result([echo for echo, _ in echoes])

    def _run(self, pairs: list[Pair], add: Callable[[Pair, list[Predictions]], None]) -> None:
        self.bar.total = max(self.bar.total or 0, self.bar.n + 2 * len(pairs))
        outputs = []
        for output in self.run_all([self.subject.rows_from(run) for p in pairs for run in p]):
            outputs.append(output)
            self.bar.update()
            if len(outputs) == 2:
                add(pairs.pop(0), outputs)
                outputs = []

    def _nudge_until(self, look: int) -> None:
        evidence = self.evidence
        while count := min(20, look - len(evidence.nudged)):
            self._run([evidence.nudger.random(self.rng) for _ in range(count)], self._add_nudged)
        # Labels may well sit out a nudge, but not a planted signal too.
        while not controls.reacts(evidence.nudged + evidence.planted):
            if not evidence.rows:
                raise ProbeError(
                    "No row was predicted in both runs of a pair. Predict every row by "
                    "cross-validation, or set a seed for the split."
                )
            if not self._plant():
                stale = alignment.DOES_NOT_REACT.format(response=self.subject.response)
                raise ProbeError(f"The predictions did not react to the response at all, {stale}")

    def _add_nudged(self, pair: Pair, outputs: list[Predictions]) -> None:
        self.evidence.add_nudged(pair, outputs)
        alignment.check_observed(self.evidence, outputs)

    def _plant(self) -> bool:
        evidence = self.evidence
        self.places = self.places or controls.places_to_plant(
            self.subject, evidence.mean_prediction
        )
        if (along := next(self.places, None)) is None:
            return False
        pair = evidence.nudger.planted(along, self.planting, bold=bool(evidence.planted))
        self._run([pair], partial(evidence.add_planted, along))
        return True

    def _prove_tested(self, final: bool) -> None:
        evidence = self.evidence
        if self.direction:
            return
        alignment.check_numbering(evidence)
        # More signals are planted only once there are enough nudges to judge them against.
        while not (direction := alignment.proven_direction(evidence)):
            if evidence.planted and not final:
                return
            if evidence.planted and evidence.repeated is None:
                unchanged = np.arange(len(self.subject.y))
                self._run([(unchanged, unchanged)], evidence.add_repeated)
            elif not self._plant():
                direction = alignment.direction_on_trust(evidence)
                break
        self.direction = direction

    def _is_settled(self, echoes: list[tuple[Measured, float]], look: int) -> bool:
        if self.direction and self.evidence.added:
            return True
        undecided = [p for echo, p in echoes if not echo.leaks]
        if len(undecided) < len(echoes):
            # One leak is certain. A second gets a little longer to show.
            return not undecided or look >= 40 or (look >= 10 and min(undecided) > _PROMISING)
        is_enough = self.runs is None and look >= USUAL_RUNS // 2
        return (
            is_enough
            and min(undecided, default=1) > _PROMISING
            and not _is_vague([echo for echo, _ in echoes])
        )

    def _result(self, echoes: list[Measured]) -> Verdict:
        evidence, notes = self.evidence, list(self.subject.notes)
        findings = [echo for echo in [evidence.added, *echoes] if echo and echo.leaks]
        is_unchecked = not (self.direction or evidence.observed_direction)
        if is_unchecked and [found.kind for found in findings] == ["own"]:
            # Rows out of line can echo by accident. Other leaks follow other rows by their nature.
            alignment.check_order(evidence)
        if not findings and _is_vague(echoes):
            raise ProbeError(
                "The predictions are too few or too noisy to tell. Set a seed in the script, "
                "predict every row, or ask for more runs."
            )
        asked = {echo.column for echo in echoes}
        for name in [*self.subject.groups, *(self.subject.time or ())[:1]]:
            if name not in asked:
                raise ProbeError(
                    f"Nothing could be asked about {name!r}: no tested row shares a group with "
                    "another, or has a later date. Name another column, or leave it out."
                )
        notes[:0] = [Note("pass_added_rows")] * bool(self.subject.labels and not findings)
        notes += [Note("assumed_scale", scale=evidence.scale)] * bool(evidence.scale)
        notes += [Note("turned_over")] * (self.direction < 0)
        notes += [Note("repair_the_first")] * (len(findings) > 1)
        runs = 2 * (len(evidence.nudged + evidence.planted) + (evidence.repeated is not None))
        return Verdict(findings, echoes, runs, evidence.rows, notes)


def _is_vague(echoes: list[Measured]) -> bool:
    own = [echo for echo in echoes if echo.kind in ("own", "copies")]
    return min((echo.high - echo.echo for echo in own), default=1) > _TOO_VAGUE
