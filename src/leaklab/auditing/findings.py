"""Turn gaps and oddities into findings in plain words, worst first."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..splitters.fold_numbers import fold_numbers
from ..wording import listed, number
from .designs import ASK_FOR_SEARCH
from .gaps import SOME_SKILL, Gap, errors_cluster
from .hidden_groups import Candidate, likely_groups
from .options import Options
from .proxies import giveaways
from .reach import LARGE_SHARE
from .readers_model import picks_its_columns
from .results import Finding
from .schemes import Scheme
from .time_schemes import placebo
from .trial import Trial

_GAPS = {
    "group": (
        "Rows that share a {0!r} give each other away.",
        "If you will predict for {question}, hold out whole groups (GroupKFold) and report from "
        "those folds. For new rows in known groups, random folds are right.",
        "groups",
    ),
    "space": (
        "Your sites are closer to each other than to the places that you will predict.",
        "Use distance-matched folds (leaklab.DistanceMatchedFolds) and quote the space score.",
        "space",
    ),
    "time": (
        "Shuffled folds let the model use rows from the same or a later {0!r}.",
        "If you will forecast, use forward folds (leaklab.ForwardFolds) and quote the time score. "
        "To fill gaps, hold out runs of dates as long as the real gaps: random folds test only "
        "lone missing rows.",
        "time",
    ),
    "group_time": (
        "Holding out {0!r} or {1!r} alone still leaves the model help from the other.",
        "If you will predict for {question}, hold out both (leaklab.ForwardFolds with group=) and "
        "quote the group_time score.",
        "time",
    ),
}
# These come first, since they distort every score.
_PROXY, _COPIES = 300, 200


def examine(trial: Trial) -> tuple[list[Finding], list[str]]:
    """The findings, worst first, and the doubts."""
    examiner = _Examiner(trial, trial.options)
    examiner.copies()
    examiner.declared_gaps()
    examiner.extrapolation()
    examiner.proxies(examiner.hidden_groups())
    examiner.doubts += trial.study.doubts
    return sorted(examiner.findings, key=lambda finding: -finding.severity), examiner.doubts


@dataclass
class _Examiner:
    """Once copies are found, `trial` is the table without them, so that they are blamed once."""

    trial: Trial
    asked: Options
    findings: list[Finding] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def copies(self) -> None:
        trial, copies = self.trial, self.trial.copies
        if not (extra := int(copies.extra.sum())) or self.asked.drop_copies:
            return
        apart = f" in all but {listed(map(repr, copies.differing))}" * bool(copies.differing)
        problem = f"{extra:,} of the rows repeat another{apart}, too closely for chance."
        repair = (
            "Delete accidental copies. Keep real ones in one fold, and resample only inside the "
            "folds."
        )
        finding = Finding("duplicates", [], problem, repair, "copies", _COPIES)
        single = trial.rerun(replace(trial.options, drop_copies=True))
        try:
            if extra < 0.02 * len(copies.sets):
                self.doubts.append(f"{problem} To leave them out, give --drop-copies.")
                return
            gap = self._gap(trial.random, single, single.random)
            single.declared  # noqa: B018  (it raises if too little is left to split)
        except ValueError:
            problem += " Without them, too little would be left to score."
            self.findings.append(replace(finding, problem=problem))
            return
        scores = gap.in_words("in random folds", "with each row kept once")
        if not gap.is_large:
            scores = f"With each row kept once, {gap.metric} is {number(gap.strict, 2)}."
        if gap.is_large or extra >= 0.1 * len(copies.sets):
            self._add(replace(finding, problem=f"{problem} {scores}"), single, gap.strict)
            self.trial = single
        else:
            self.doubts.append(f"{problem} {scores} To leave them out, give --drop-copies.")

    def declared_gaps(self) -> None:
        trial = self.trial
        if undecided := [scheme for scheme in trial.declared if scheme.awaits_search]:
            self._ask_for_search(undecided)
        for scheme in trial.declared:
            if scheme.kind == "group_time":
                self._both(scheme)
            elif scheme.bunches is not None and not scheme.awaits_search:
                self._one(scheme)
            elif scheme.awaits_map and not scheme.awaits_search:
                self._ask_for_map(scheme)
            self.doubts += scheme.doubts
        score = trial.outcome(trial.random).score
        if score < SOME_SKILL[trial.study.metric_name]:
            self.doubts.append(
                self._said(
                    f"The model shows little or no skill even in random folds "
                    f"({trial.study.metric_name} {number(score, 2)}), so a leak cannot show in "
                    "its scores. Another model of the same table might still leak."
                )
            )

    def _one(self, scheme: Scheme) -> None:
        trial = self.trial
        gap, easy = self._gap(trial.random, trial, scheme), "in random folds"
        shown = gap.in_words(easy, f"for {scheme.question}")
        is_shown, clusters = gap.flatters, errors_cluster(trial, scheme)
        if scheme.kind == "time" and clusters:
            # Forward folds also train on less, and test other rows. Neither is a leak.
            fair = placebo(scheme, trial.study, trial.options.seed)
            matched = self._gap(fair, trial, scheme)
            if not (is_shown and matched.is_large):
                gap, easy = matched, "when random folds of the same sizes test the same rows"
        if gap.flatters and clusters:
            self._add_gap(scheme, gap, easy)
        elif scheme.awaits_map:
            self._ask_for_map(scheme)
        elif is_shown:
            why = (
                "Random folds of the same sizes score about as low on those later rows"
                if clusters
                else "Such rows do not clearly err alike, so the drop may be chance"
            )
            self._doubt(scheme, shown, why)

    def _ask_for_map(self, scheme: Scheme) -> None:
        if (gap := self._gap(self.trial.random, self.trial, scheme)).flatters:
            scores = self._said(gap.in_words("in random folds", f"for {scheme.question}"))
            self.doubts.insert(0, f"{scores} {scheme.repair}")

    def _doubt(self, scheme: Scheme, scores: str, why: str) -> None:
        self.doubts.append(
            f"{self._said(scores)} {why}. If you will predict for {scheme.question}, quote the "
            "lower score all the same."
        )

    def _both(self, scheme: Scheme) -> None:
        trial = self.trial
        parts = [s for s in trial.declared if s.kind in ("group", "time")]
        parts = [part for part in parts if part.columns[0] in scheme.columns]
        lower = min(parts, key=lambda part: trial.outcome(part).score)
        further = self._gap(lower, trial, scheme)
        overall = self._gap(trial.random, trial, scheme)
        if not (further.is_large and overall.flatters):
            return
        if all(errors_cluster(trial, part) for part in parts):
            self._add_gap(scheme, further, f"for {lower.question}")
        else:
            scores = further.in_words(f"for {lower.question}", f"for {scheme.question}")
            self._doubt(scheme, scores, "These folds are small, so the drop may be chance")

    def _add_gap(self, scheme: Scheme, gap: Gap, easy: str) -> None:
        cause, repair, lesson = _GAPS[scheme.kind]
        if scheme.awaits_map:
            cause = "Your sites come in clusters, and neighbours give each other away."
        scores = self._said(gap.in_words(easy, f"for {scheme.question}"))
        finding = Finding(
            "time" if scheme.kind == "group_time" else scheme.kind,
            scheme.columns,
            f"{cause.format(*scheme.columns)} {scores}",
            scheme.repair or repair.format(question=scheme.question),
            "species" if scheme.kind == "space" and self.asked.search else lesson,
            gap.drop,
        )
        self._add(finding, self.trial, gap.strict)

    def _ask_for_search(self, schemes: list[Scheme]) -> None:
        """Records cluster where people looked or where the species lives, so neither is a leak."""
        trial = self.trial
        even = number(trial.outcome(trial.random).score, 2)
        scores = [
            f"AUC is {even} in random folds, which are right if the area was searched evenly."
        ]
        scores += [f"It is {number(trial.outcome(s).score, 2)} for {s.question}." for s in schemes]
        why, ask = (
            "The score to quote depends on how the records were searched for.",
            ASK_FOR_SEARCH,
        )
        if not self.asked.background:
            why = "One class is much more clustered than the other, and the table cannot say why."
            ask = (
                "For a survey of presence and absence, give --no-background. Or are the rows "
                f"records and background points? {ask}"
            )
        self.doubts.insert(0, f"{why} {self._said(' '.join(scores))} {ask}")

    def extrapolation(self) -> None:
        if (reach := self.trial.reach) and reach.is_far:
            repair = (
                "No score here describes such places. Check that both tables use the same units. "
                "Then grey those places out on your map (leaklab.applicability), or sample there."
            )
            columns = [name for name, share in reach.beyond.items() if share >= LARGE_SHARE]
            self.findings.append(
                Finding(
                    "extrapolation",
                    columns,
                    reach.sentence,
                    repair,
                    "transfer",
                    reach.share_outside,
                )
            )

    def hidden_groups(self) -> tuple[Trial, Scheme]:
        """Returns the folds that keep the main grouping whole, whether declared or found."""
        trial = self.trial
        base = trial.groups[0] if trial.groups else trial.random
        candidates, factors = likely_groups(trial.study, trial.reader)
        found: dict[Scheme, Trial] = {}
        blamed: set[str] = set()
        for candidate in candidates[: 3 if len(trial.study.y) <= 20_000 else 2]:
            if found and not candidate.is_named_as_unit:
                break
            if blamed.isdisjoint(candidate.grouping.columns) and (
                grouped := self._hidden(candidate, base)
            ):
                found[grouped.groups[-1]] = grouped
                blamed.update(candidate.grouping.columns)
        if factors:
            self.doubts.append(
                f"The response differs between the levels of {listed(map(repr, factors))}. The "
                "scores are for levels that the model has met. If it will meet new ones, declare "
                "the column with --group."
            )
        scheme = next(iter(found)) if found and base is trial.random else base
        return found.get(scheme, trial), scheme

    def _hidden(self, candidate: Candidate, base: Scheme) -> Trial | None:
        trial, grouping = self.trial, candidate.grouping
        # Declaring a column takes it out of the predictors, which suits only a label.
        stays = candidate.is_measurement or picks_its_columns(trial.options.model)
        predictors = [name for name in grouping.columns if name in trial.study.X]
        stays = stays or len(predictors) == trial.study.X.shape[1]
        include = predictors if stays and trial.options.predictors is None else []
        grouped = trial.rerun(trial.options.adding(group=[grouping.name], include=include))
        try:
            scheme = grouped.groups[-1]
        except ValueError:
            return None  # Without the rows that lack it, too few are left.
        gap = self._gap(base, grouped, scheme)
        if not (gap.flatters and errors_cluster(grouped, scheme)):
            return None
        what = repr(grouping.name)
        if grouping.part == "prefix":
            what = f"Without its last part, {grouping.columns[0]!r}"
        elif grouping.part:
            what = f"The {grouping.part} of {grouping.columns[0]!r}"
        also = f" Nearly the same groups come from {listed(map(repr, candidate.twins))}." * bool(
            candidate.twins
        )
        easy = "in random folds" if base is trial.random else f"for {base.question}"
        finding = Finding(
            "hidden_group",
            [grouping.name, *candidate.twins],
            f"{what} sorts the rows into {candidate.group.max() + 1:,} groups, which you did not "
            f"declare.{also} {self._said(gap.in_words(easy, 'when they are held out whole'))}",
            "If these are sites, animals or years, and you will predict for new ones, declare "
            "them as a group. If every one will be known in use, there is no leak.",
            "groups",
            gap.drop,
        )
        self._add(finding, grouped, gap.strict)
        return grouped

    def proxies(self, under: tuple[Trial, Scheme]) -> None:
        """Judged with groups kept whole, so that a column that merely names one is not blamed."""
        trial, (grouped, scheme) = self.trial, under
        study = grouped.study
        units = len(study.y)
        if scheme.bunches is not None:
            units = len(np.unique(np.c_[scheme.bunches, study.y], axis=0))
            units = units if units == scheme.bunches.max() + 1 else len(study.y)
        suspects = giveaways(study, fold_numbers(scheme.splits(0), len(study.y)), units)
        if not suspects:
            return
        first, names = suspects[0], [suspect.name for suspect in suspects]
        problem = (
            f"{first.name!r} by itself nearly gives {study.response!r} away ({first.evidence})."
        )
        if names[1:]:
            problem += f" The same goes for {listed(map(repr, names[1:]))}."
        repair = (
            "Ask whether it is recorded after the response, or made from it. If you will not have "
            "it when you predict, drop it: no folds can mend that. If you will, it is just a good "
            "predictor."
        )
        finding = Finding("proxy", names, problem, repair, "proxies", _PROXY)
        if len(names) == trial.study.X.shape[1] or picks_its_columns(trial.options.model):
            self.findings.append(finding)
            return
        without = trial.rerun(trial.options.adding(exclude=names))
        gap = self._gap(trial.random, without, without.random)
        them = "them" if names[1:] else "it"
        scores = (
            f"In random folds, {gap.metric} is {number(gap.easy, 2)} with {them} and "
            f"{number(gap.strict, 2)} without."
        )
        self._add(replace(finding, problem=f"{problem} {self._said(scores)}"), without, gap.strict)

    def _gap(self, easy: Scheme, other: Trial, strict: Scheme) -> Gap:
        scores = self.trial.outcome(easy).score, other.outcome(strict).score
        return Gap(self.trial.study.metric_name, *scores)

    def _said(self, sentence: str) -> str:
        """Say so where a score is not among those in the report's table."""
        if self.trial.options is self.asked:
            return sentence
        start = sentence[0] if sentence[:2] in ("R²", "AU") else sentence[0].lower()
        return f"Once the copies are gone, {start}{sentence[1:]}"

    def _add(self, finding: Finding, advised: Trial, score: float) -> None:
        """With the command that gives `score`, unless the report's table has it already."""
        if changes := advised.options.changes_from(self.asked):
            call = ", ".join(f"{name}={value!r}" for name, value in changes.items())
            command = (
                advised.options.command() if self.asked.fits_a_command else f"audit(..., {call})"
            )
            finding = replace(finding, options=changes, command=command)
        self.findings.append(replace(finding, score=score))
