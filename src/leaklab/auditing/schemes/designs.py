"""Choose spatial folds by the design: a survey, or records with background points."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Mask
from ...notes import Note
from ...splitters.coordinates import Sites
from ...splitters.presences import are_clustered, presence_label, two_classes, which_is_present
from ...study.study import Study
from ..options import Options
from .blocks import block_scheme
from .matching import MAP, matched_scheme
from .scheme import Scheme

_BIAS = {"uneven": Note("uneven_bias"), "target-group": Note("target_group_bias")}


@dataclass(frozen=True)
class Design:
    """`places` are the points to predict, if they are known."""

    study: Study
    options: Options
    sites: Sites
    places: Floats | None

    def schemes(self) -> list[Scheme]:
        study, options, classes = self.study, self.options, {}
        if study.classes:
            labels = np.array(study.classes, dtype=object)[study.y.astype(int)]
            classes = two_classes(labels, len(labels))
        if not classes and (options.has_background or options.presence is not None):
            raise ValueError("With background points, the response must have two classes.")
        label = presence_label(classes, options.presence) if classes else None
        if options.has_background:
            if label is None:
                raise ValueError(which_is_present(classes))
            if options.search:
                return [self._searched(options.search, classes[label])]
            return [self._if_uneven(classes[label], Note("if_uneven", question=MAP))]
        if classes and options.background is None:
            return self._undeclared(classes, label)
        return [_advised(self._survey())]

    def _survey(self) -> Scheme:
        if self.places is None:
            return block_scheme(self.study, self.sites, self.options.seed)
        return matched_scheme(self.study, self.sites.points(), self.places, self.options.seed)

    def _records(self, search: str, present: Mask) -> Scheme:
        points = self.sites.points()
        # Random background points are themselves a sample of the map.
        places = points[~present] if self.places is None else self.places
        return matched_scheme(self.study, points, places, self.options.seed, search, present)

    def _searched(self, search: str, present: Mask) -> Scheme:
        if search == "target-group" and self.places is None:
            return replace(self._survey(), doubts=[_BIAS[search]])
        scheme = self._records(search, present)
        scheme = _advised(replace(scheme, repair=Note("search_repair", search=search)))
        if search == "even":
            return replace(scheme, notes=[*scheme.notes, Note("even_is_no_leak")])
        return replace(scheme, doubts=[*scheme.doubts, _BIAS[search]])

    def _if_uneven(self, present: Mask, question: Note) -> Scheme:
        scheme = self._records("uneven", present)
        # What limits these folds matters only once they are known to be the right ones.
        notes = [*(Note("were_it_uneven", doubt=d) for d in scheme.doubts), _BIAS["uneven"]]
        return replace(scheme, question=question, notes=notes, doubts=[], awaits_search=True)

    def _undeclared(self, classes: dict[Any, Mask], label: Any) -> list[Scheme]:
        survey, points = self._survey(), self.sites.points()
        suspects = list(classes) if label is None else [label]
        if not any(are_clustered(points, classes[suspect]) for suspect in suspects):
            return [_advised(replace(survey, notes=[*survey.notes, Note("taken_as_survey")]))]
        if label is None:
            question = Note("if_both_surveyed", question=survey.question)
            notes = [Note("name_the_presences", labels=sorted(map(repr, classes)))]
            return [replace(survey, question=question, notes=notes, awaits_search=True)]
        [absent] = [other for other in classes if other != label]
        question = Note("if_surveyed", question=survey.question, absent=absent)
        survey = replace(survey, question=question, notes=[], doubts=[], awaits_search=True)
        question = Note("if_background", question=MAP, absent=absent)
        return [survey, replace(self._if_uneven(classes[label], question), suffix="_background")]


def _advised(scheme: Scheme) -> Scheme:
    """Say to quote a score of the map, unless its folds fall short of the map."""
    if scheme.question != MAP or scheme.doubts:
        return scheme
    return replace(scheme, notes=[Note("quote_space", question=MAP), *scheme.notes])
