"""What the checks share: the validation under scrutiny, and what they have found."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...notes import Note
from ...scoring.comparisons import Comparison, err_alike
from ..options import Options
from ..schemes.scheme import Scheme
from ..validation import Validation


@dataclass(frozen=True)
class Leak:
    """`score` is what the `advised` options give, if the repair can be tried."""

    kind: str
    columns: list[str]
    problem: Note
    repair: Note
    lesson: str
    severity: float
    advised: Options | None = None
    score: float | None = None


@dataclass
class Inquiry:
    """`validation` starts as the user's. `after` says what has since been taken out of it."""

    asked: Options
    validation: Validation
    after: Note | None = None
    leaks: list[Leak] = field(default_factory=list)
    doubts: list[Note] = field(default_factory=list)

    def go_on_with(self, validation: Validation, proxies: list[str]) -> None:
        copies = validation.options.drop_copies and not self.asked.drop_copies
        self.validation = validation
        self.after = Note("without", copies=copies, proxies=proxies, both=copies and proxies)

    def compare(self, easy: Scheme, strict: Scheme, other: Validation | None = None) -> Comparison:
        """Both scores on the rows that both test. `strict` may belong to an `other` validation."""
        pairs = (self.validation, easy), (other or self.validation, strict)
        tested = [validation.tested(scheme) for validation, scheme in pairs]
        shared = np.logical_and(*tested)
        scores = (v.outcome(scheme).score_on(shared[v.study.rows]) for v, scheme in pairs)
        rows = None if (tested[0] == tested[1]).all() else int(shared.sum())
        metric, reported = self.validation.study.metric_name, self.validation.outcome(easy).score
        return Comparison(metric, next(scores), next(scores), rows, reported)

    def in_words(self, scores: Comparison, easy: Note, strict: Note) -> Note:
        return Note("compared", after=self.after, scores=scores, easy=easy, strict=strict)

    def add(self, leak: Leak, advised: Validation, scheme: Scheme) -> None:
        score = advised.outcome(scheme).score
        self.leaks.append(replace(leak, advised=advised.options, score=score))


def under(scheme: Scheme) -> Note:
    """As in "for a new site"."""
    is_random = scheme.kind == "random"
    return Note("in_random_folds") if is_random else Note("for", question=scheme.question)


def errors_cluster(validation: Validation, scheme: Scheme) -> bool:
    """Whether neighbours err alike under `scheme`. Only then can they give each other away.

    A drop in the score cannot show that by itself when a few rare presences or huge counts decide
    the score.
    """
    if (neighbours := scheme.neighbours) is None:
        return False
    targets, outcome = validation.study.targets, validation.outcome(scheme)
    tested = outcome.tested
    if tested.any() and err_alike(targets[tested], outcome.predicted[tested], neighbours[tested]):
        return True
    if tested.all():
        return False
    # Forward folds leave rows untested. The random folds' predictions for those add evidence,
    # unless the leak is so strong that they have already used up the likeness.
    random = validation.outcome(validation.random).predicted
    return err_alike(targets, np.where(tested[:, None], outcome.predicted, random), neighbours)
