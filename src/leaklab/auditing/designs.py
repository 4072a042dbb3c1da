"""Choose spatial folds by the design: a survey, or records with background points."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats, Mask
from ..splitters.coordinates import Sites
from ..splitters.presences import are_bunched, presence_label, two_classes, which_is_present
from .blocks import block_scheme
from .matching import MAP, matched_scheme
from .options import Options
from .schemes import Scheme
from .study import Study

ASK_FOR_SEARCH = (
    "Say how the records were searched for with --search even or --search uneven, or with "
    "--search target-group if the background is records of similar species."
)
_QUOTE = f"For {MAP}, quote the space score."
_EVEN = (
    "After an even search, records cluster only because the species does, and that is no leak. "
    "So the space folds are random ones, unless the map reaches beyond the background points."
)
_BIAS = {
    "uneven": (
        "If the search favoured some habitats, such as low ground or roadsides, no folds can give "
        "the true AUC: held-out records share that bias, and random background does not. The "
        "table cannot show whether it did. If so, take the background from a target group, and "
        "give --search target-group."
    ),
    "target-group": (
        "The AUC compares your records with the target group's, so it describes the kinds of "
        "place that people visited. If those differ in habitat from the rest of the map, no folds "
        "can give the AUC of the whole map."
    ),
}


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
            return [self._if_uneven(classes[label], f"{MAP}, if the search was uneven")]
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
        repair = (
            f'Use distance-matched folds (leaklab.DistanceMatchedFolds with search="{search}").'
        )
        scheme = _advised(replace(scheme, repair=repair))
        if search == "even":
            return replace(scheme, notes=[*scheme.notes, _EVEN])
        return replace(scheme, doubts=[*scheme.doubts, _BIAS[search]])

    def _if_uneven(self, present: Mask, question: str) -> Scheme:
        scheme = self._records("uneven", present)
        # What limits these folds matters only once they are known to be the right ones.
        notes = [
            f"If the search was uneven: {doubt[0].lower()}{doubt[1:]}" for doubt in scheme.doubts
        ]
        notes.append(_BIAS["uneven"])
        return replace(scheme, question=question, notes=notes, doubts=[], awaits_search=True)

    def _undeclared(self, classes: dict[Any, Mask], label: Any) -> list[Scheme]:
        survey, points = self._survey(), self.sites.points()
        suspects = list(classes) if label is None else [label]
        if not any(are_bunched(points, classes[suspect]) for suspect in suspects):
            note = (
                "The rows were taken as a survey of presence and absence. If they are records and "
                "background points, give --search."
            )
            return [_advised(replace(survey, notes=[*survey.notes, note]))]
        if label is None:
            question = f"{survey.question}, if both classes were surveyed"
            notes = [f"With background points: {which_is_present(classes)}"]
            return [replace(survey, question=question, notes=notes, awaits_search=True)]
        [absent] = [repr(other) for other in classes if other != label]
        question = f"{survey.question}, if the rows of {absent} were surveyed"
        survey = replace(survey, question=question, notes=[], doubts=[], awaits_search=True)
        question = f"{MAP}, if the rows of {absent} are background points and the search was uneven"
        return [survey, replace(self._if_uneven(classes[label], question), suffix="_background")]


def _advised(scheme: Scheme) -> Scheme:
    """Say to quote a score of the map, unless its folds fall short of the map."""
    if scheme.question != MAP or scheme.doubts:
        return scheme
    return replace(scheme, notes=[_QUOTE, *scheme.notes])
