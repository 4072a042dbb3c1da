"""A counter could be a gradient in even steps. If it matters, give the score either way."""

import numpy as np

from ...notes import Note
from ...study.units import share_between
from ..user_estimator import picks_its_columns
from .inquiry import Inquiry

# Parts of the counter's range that are compared, so that a humped response shows too.
_PARTS = 5
_MOST_TESTED = 2


def check_counters(inquiry: Inquiry) -> None:
    validation, study = inquiry.validation, inquiry.validation.study
    left_out = (note.facts["columns"] for note in study.left_out if note.kind == "counters")
    shares = {}
    for name in next(left_out, []):
        part = np.ceil(_PARTS * study.columns[name].rank(pct=True, na_option="top")).to_numpy(int)
        shares[name] = share_between(study.targets, part).max()
    followed = sorted((name for name in shares if shares[name]), key=lambda name: -shares[name])
    for name in [] if picks_its_columns(inquiry.asked.model) else followed[:_MOST_TESTED]:
        kept = validation.rerun(validation.options.adding(include=[name]))
        scores = inquiry.compare(validation.random, kept.random, kept)
        inquiry.doubts.append(
            Note("telling_counter", column=name, after=inquiry.after, scores=scores)
        )
