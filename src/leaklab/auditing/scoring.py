"""Score the model under a scheme, and judge whether two schemes really differ."""

import sys
import time
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Integers
from ..metrics import auc, r2
from .models import Model
from .schemes import Scheme, Splits, placebo
from .study import Study

# A gap is reported when it hides this share of the error, and is this many standard errors wide.
SMALLEST_OPTIMISM = 0.05
STANDARD_ERRORS = 2.0
_QUIET_SECONDS = 4


@dataclass(frozen=True)
class Outcome:
    """A score and a baseline for each repeat, and each row's mean squared error (NaN: untested)."""

    scores: Floats
    baselines: Floats
    losses: Floats
    folds: int
    one_class_folds: int

    @property
    def score(self) -> float:
        return _mean(self.scores)


@dataclass(frozen=True)
class Gap:
    """How much of the `strict` error the `easy` folds hide, and how surely."""

    easy: Outcome
    strict: Outcome
    optimism: float
    standard_errors: float

    @property
    def is_real(self) -> bool:
        return self.optimism >= SMALLEST_OPTIMISM and self.standard_errors >= STANDARD_ERRORS


@dataclass
class Scorer:
    study: Study
    model: Model
    seed: int
    progress: bool
    _done: dict[Scheme, Outcome] = field(default_factory=dict)
    _started: float = field(default_factory=time.monotonic)

    @property
    def repeats(self) -> int:
        """Large tables need fewer, since their scores vary less."""
        rows = len(self.study.y)
        return 5 if rows <= 600 else 3 if rows <= 5000 else 2

    def outcome(self, scheme: Scheme, repeats: int | None = None) -> Outcome:
        if scheme not in self._done:
            self._done[scheme] = self._score(scheme, repeats or self.repeats)
        return self._done[scheme]

    def side_check(self, scheme: Scheme) -> Outcome:
        """The outcome of a scheme that gets no row in the report, from fewer repeats."""
        return self.outcome(scheme, (self.repeats + 1) // 2 if self.repeats > 3 else 1)

    def gap(self, strict: Scheme, easy: Scheme) -> Gap:
        """Compare squared errors row by row, allowing for the easy scheme's own grouping."""
        worse, better = self.side_check(strict), self.side_check(easy)
        both = ~np.isnan(worse.losses + better.losses)
        if both.sum() < 2 or worse.losses[both].mean() < 1e-12 * self.study.targets.var():
            return Gap(better, worse, 0, 0)
        excess = (worse.losses - better.losses)[both]
        units = np.arange(len(excess)) if easy.units is None else easy.units[both]
        totals = np.bincount(units, excess - excess.mean())
        error = np.sqrt((totals**2).sum() * len(totals) / max(1, len(totals) - 1)) / len(excess)
        optimism = 1 - np.sqrt(better.losses[both].mean() / worse.losses[both].mean())
        return Gap(better, worse, float(optimism), float(excess.mean() / (error or np.inf)))

    def fair_match(self, scheme: Scheme, random: Scheme) -> Scheme:
        """Random folds that differ from `scheme` in structure alone, not in how much they train."""
        rows, splits = len(self.study.y), scheme.splits(0)
        trained = sum(len(train) * len(test) for train, test in splits) / rows**2
        if trained > 0.76 and sum(len(test) for _, test in splits) == rows:
            return random
        return placebo(scheme, rows, self.seed)

    def _score(self, scheme: Scheme, repeats: int) -> Outcome:
        targets = self.study.targets
        total, tested = np.zeros((2, len(targets)))
        scores, baselines, folds, one_class = [], [], 0, 0
        for repeat in range(repeats):
            if self.progress and time.monotonic() - self._started > _QUIET_SECONDS:
                step = f"{scheme.question} (split {repeat + 1} of {repeats})"
                print(f"leaklab: testing {step}", file=sys.stderr, flush=True)
            splits = scheme.splits(repeat)
            predictions = self._predict(splits, repeat)
            for (_, test), predicted in zip(splits, predictions, strict=True):
                total[test] += ((targets[test] - predicted) ** 2).sum(axis=1)
                tested[test] += 1
                one_class += bool(self.study.classes and np.ptp(self.study.y[test]) == 0)
            means = [np.tile(targets[train].mean(axis=0), (len(test), 1)) for train, test in splits]
            tests = [test for _, test in splits]
            scores.append(self._metric(tests, predictions))
            baselines.append(self._metric(tests, means))
            folds += len(splits)
        losses = total / np.where(tested > 0, tested, np.nan)
        return Outcome(np.array(scores), np.array(baselines), losses, folds, one_class)

    def _predict(self, splits: Splits, repeat: int) -> list[Floats]:
        seed = (self.seed + repeat) % 2**32
        try:
            predictions = [self.model.predict(self.study, *split, seed) for split in splits]
        except (ValueError, TypeError) as error:
            raise ValueError(f"Fitting {self.model.name} failed: {error}") from error
        if not all(np.isfinite(predicted).all() for predicted in predictions):
            raise ValueError(f"Some predictions of {self.model.name} are not numbers.")
        return predictions

    def _metric(self, tests: list[Integers], predictions: list[Floats]) -> float:
        """Pooled R², or AUC averaged over classes and folds; NaN where it is undefined."""
        targets = self.study.targets
        if self.study.classes:
            return _mean(
                [
                    _mean([auc(*pair) for pair in zip(targets[test].T, chances.T, strict=True)])
                    for test, chances in zip(tests, predictions, strict=True)
                ]
            )
        if not tests or np.ptp(y := self.study.y[np.concatenate(tests)]) == 0:
            return np.nan
        return float(r2(y, np.concatenate(predictions)[:, 0]))


def _mean(values: Floats | list[float]) -> float:
    defined = [value for value in values if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan
