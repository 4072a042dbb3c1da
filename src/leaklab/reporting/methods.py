"""A paragraph for a paper, which states what an audit ran and nothing else."""

import math
from importlib.metadata import version

from .. import __version__
from ..auditing.extrapolation import Extrapolation
from ..auditing.run import Audit, Scored, one_class_folds, predictors_with_gaps
from ..auditing.schemes.scheme import FOLDS
from ..auditing.validation import Validation
from ..wording import listed, number
from .sentences import say

_FLAGS = {
    "duplicates": "duplicated rows",
    "proxy": "predictors that nearly give the response away ({})",
    "hidden_group": "an undeclared grouping of the rows ({})",
}
_WHY = {"no_value": "no value for {column}", "total": "a total", "a_copy": "copies of other rows"}


def methods_paragraph(audit: Audit) -> str:
    validation = audit.validation
    sentences = [*_data(validation), _metric(validation)]
    sentences += [_result(scored, validation.study.metric_name) for scored in audit.scored]
    if any(scored.interval.ends for scored in audit.scored):
        scale = "logit(AUC)" if validation.study.classes else "log(1 − R²)"
        sentences.append(
            f"Intervals are nominal 95% t intervals for {scale}, from a jackknife of the held-out "
            "predictions over the units named, with its variance doubled to allow for the folds' "
            "shared training rows."
        )
    if (outside := validation.extrapolation) and outside.predictors:
        sentences.append(_extrapolation(validation, outside))
    if flags := [_FLAGS[f.kind].format(listed(f.columns)) for f in audit.leaks if f.kind in _FLAGS]:
        sentences.append(
            f"The audit flagged {' and '.join(flags)}; these scores do not allow for that."
        )
    sentences.append(
        f"We used leaklab {__version__} and scikit-learn {version('scikit-learn')}, with "
        f"seed {validation.options.seed}."
    )
    return " ".join(sentences)


def _extrapolation(validation: Validation, outside: Extrapolation) -> str:
    is_all = len(outside.predictors) == validation.study.X.shape[1]
    weighted = "all predictors" if is_all else _counted(outside.predictors)
    name, share = (outside.summary.facts[key] for key in ("column", "beyond"))
    return (
        f"Of {len(outside.inside):,} mapped places examined, {outside.share_outside:.0%} lay "
        "outside the area of applicability (Meyer and Pebesma 2021), computed from the spatial "
        f"folds with equal weights for {weighted}"
        + ", and with the background points among the training rows"
        * validation.options.has_background
        + f"; at {share:.0%}, {name} was beyond the sampled values" * bool(share)
        + "."
    )


def _counted(predictors: list[str]) -> str:
    return f"{len(predictors):,} predictor{'s' * (len(predictors) > 1)} ({listed(predictors, 15)})"


def _data(validation: Validation) -> list[str]:
    study, model, total = validation.study, validation.model, len(validation.table.frame)
    used = "all" if len(study.y) == total else f"{len(study.y):,} of"
    sentences = [
        f"We predicted {study.response} from {_counted(list(study.X.columns))}, using {used} "
        f"{total:,} rows."
    ]
    lost = [note.facts for note in study.left_out if note.kind == "rows_left_out"]
    if reasons := [
        f"{n['count']:,} ({_WHY[n['why'].kind].format(**n['why'].facts)})" for n in lost
    ]:
        sentences.append(f"We left out {' and '.join(reasons)}.")
    sentences += [say(note) for note in study.left_out if note.kind == "pooled_classes"]
    is_ours = validation.options.model is None
    if gaps := list(map(say, predictors_with_gaps(study))):
        how = "; the model took a gap as a value of its own" * is_ours
        sentences.append(f"Of the rows used, {listed(gaps)}{how}.")
    described = f"{model.name} ({model.settings})" if is_ours else model.settings
    return [*sentences, f"The model was {described}, fitted afresh in each fold."]


def _metric(validation: Validation) -> str:
    if not (classes := validation.study.classes):
        how = "R² (1 − SSE/SST) from the pooled held-out predictions"
    else:
        each = ", for each class against the rest," * (len(classes) > 2)
        how = f"the AUC{each} within each fold that held more than one class, and averaged it"
        if any(scheme.pools for scheme in validation.declared):
            how += (
                f" (forward folds were joined into {FOLDS} runs of neighbouring periods, and each "
                "pair of rows in a run was ranked by the model fitted for the earlier row)"
            )
    return f"We computed {how}. The baseline always predicted the training rows' mean."


def _result(scored: Scored, metric: str) -> str:
    scheme, outcome, rounds = scored.scheme, scored.outcome, len(scored.outcome.scores)
    assert scheme.method
    # The report talks to its reader, and a paper of its authors.
    question = (
        say(scheme.question).replace("you will", "we will").replace("your sites", "our sites")
    )
    used = f"For {question}, we used {say(scheme.method)}" + f", in {rounds} rounds" * (rounds > 1)
    if math.isnan(outcome.score):
        return f"{used}, which gave no {metric}."
    details = [f"baseline {number(outcome.baseline, 2)}"]
    if scored.interval.ends:
        low, high = (number(end, 2) for end in scored.interval.ends)
        units = " by ".join(map(say, scored.interval.units))
        details.insert(0, f"interval {low} to {high}, from {units}")
    if lacking := one_class_folds(scored):
        details.append(f"{say(lacking)} held one class")
    mean = "the mean " * (rounds > 1)
    return f"{used}: {mean}{metric} was {number(outcome.score, 2)} ({'; '.join(details)})."
