"""A paragraph for a paper, which states what an audit ran and nothing else."""

import math
from importlib.metadata import version

from .. import __version__
from ..wording import listed, number
from .reach import NOTABLE_SHARE, Reach
from .results import Finding, Score
from .schemes import FOLDS, Scheme
from .scoring import one_class_folds
from .trial import Trial

_FLAGS = {
    "duplicates": "duplicated rows",
    "proxy": "predictors that nearly give the response away ({})",
    "hidden_group": "an undeclared grouping of the rows ({})",
}


def methods_paragraph(trial: Trial, scores: list[Score], findings: list[Finding]) -> str:
    schemes = [trial.random, *trial.declared]
    sentences = [_data(trial), _metric(trial)]
    sentences += [_result(trial, *each) for each in zip(schemes, scores, strict=True)]
    if any(score.interval for score in scores):
        scale = "logit(AUC)" if trial.study.classes else "log(1 − R²)"
        sentences.append(
            f"Intervals are nominal 95% t intervals for {scale}, from a jackknife of the held-out "
            "predictions over the units named, with its variance doubled to allow for the folds' "
            "shared training rows."
        )
    if (reach := trial.reach) and reach.predictors:
        sentences.append(_reach(trial, reach))
    flags = [_FLAGS[f.kind].format(listed(f.columns)) for f in findings if f.kind in _FLAGS]
    if flags:
        sentences.append(
            f"The audit flagged {' and '.join(flags)}; these scores do not allow for that."
        )
    sentences.append(
        f"We used leaklab {__version__} and scikit-learn {version('scikit-learn')}, with "
        f"seed {trial.options.seed}."
    )
    return " ".join(sentences)


def _reach(trial: Trial, reach: Reach) -> str:
    is_all = len(reach.predictors) == trial.study.X.shape[1]
    name, share = next(iter(reach.beyond.items()))
    return (
        f"Of {len(reach.inside):,} mapped places examined, {reach.share_outside:.0%} lay outside "
        "the area of applicability (Meyer and Pebesma 2021), computed from the spatial folds with "
        f"equal weights for {'all predictors' if is_all else _counted(reach.predictors)}"
        + ", and with the background points among the training rows" * trial.options.has_background
        + f"; at {share:.0%}, {name} was beyond the sampled values" * (share >= NOTABLE_SHARE)
        + "."
    )


def _counted(predictors: list[str]) -> str:
    return f"{len(predictors):,} predictor{'s' * (len(predictors) > 1)} ({listed(predictors, 15)})"


def _data(trial: Trial) -> str:
    study, model = trial.study, trial.model
    used = "all" if len(study.y) == len(study.table) else f"{len(study.y):,} of"
    rows = f"{used} {len(study.table):,}"
    described = (
        f"{model.name} ({model.settings})" if trial.options.model is None else model.settings
    )
    copies = ", keeping one row of each set of copies" * trial.options.drop_copies
    return (
        f"We predicted {study.response} from {_counted(list(study.X.columns))}, using {rows} "
        f"rows{copies}. The model was {described}, fitted afresh in each fold."
    )


def _metric(trial: Trial) -> str:
    if not (classes := trial.study.classes):
        how = "R² (1 − SSE/SST) from the pooled held-out predictions"
    else:
        each = ", for each class against the rest," * (len(classes) > 2)
        how = f"the AUC{each} within each fold that held more than one class, and averaged it"
        if any(scheme.pools for scheme in trial.declared):
            how += (
                f" (forward folds were joined into {FOLDS} runs of neighbouring periods, and each "
                "pair of rows in a run was ranked by the model fitted for the earlier row)"
            )
    return f"We computed {how}. The baseline always predicted the training rows' mean."


def _result(trial: Trial, scheme: Scheme, score: Score) -> str:
    outcome, metric = trial.outcome(scheme), trial.study.metric_name
    rounds = len(outcome.scores)
    # The report talks to its reader, and a paper of its authors.
    question = scheme.question.replace("that you will", "that we will").replace(
        "your sites", "our sites"
    )
    used = f"For {question}, we used {scheme.method}" + f", in {rounds} rounds" * (rounds > 1)
    if math.isnan(score.score):
        return f"{used}, which gave no {metric}."
    details = [f"baseline {number(score.baseline, 2)}"]
    if score.interval:
        low, high = (number(end, 2) for end in score.interval)
        details.insert(0, f"interval {low} to {high}, from {score.units}")
    if lacking := one_class_folds(trial.study, scheme, outcome):
        details.append(f"{lacking} held one class")
    mean = "the mean " * (rounds > 1)
    return f"{used}: {mean}{metric} was {number(score.score, 2)} ({'; '.join(details)})."
