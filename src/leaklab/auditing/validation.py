"""A table under one set of options: its study, its model, its schemes and their scores."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Mask
from ..notes import Note
from ..reading.table import TypedTable
from ..scoring.outcomes import Outcome
from ..study.copies import Copies, find_copies
from ..study.places import Places
from ..study.roles import found
from ..study.study import Study, prepare
from ..study.synthetic import synthetic_rows
from .extrapolation import Extrapolation, extrapolation
from .fitting import Progress, cross_validate
from .models import Model, default_model
from .options import Options
from .schemes.forward import time_schemes
from .schemes.scheme import Scheme, group_scheme, random_scheme
from .schemes.space import space_schemes
from .user_estimator import UserEstimator, task_of


@dataclass
class Validation:
    """A finding quotes the score of its advice by running that advice as another validation."""

    options: Options
    table: TypedTable
    places: Places | None
    progress: Progress
    # Settled once, since with fewer rows or other predictors counts could pass for class codes.
    task: str | None = None
    _outcomes: dict[Scheme, Outcome] = field(default_factory=dict, init=False)

    @classmethod
    def read(cls, options: Options, progress: Progress = lambda _: None) -> "Validation":
        task, places = options.task or task_of(options.model), None
        table = replace(options, task=task).read()
        if options.predict_at is not None and len(options.coords) == 2:
            places = Places.read(
                options.predict_at, found(options.coords, table.frame.columns), options
            )
        return cls(options, table, places, progress, task)

    def rerun(self, options: Options) -> "Validation":
        """With options that read the same files in the same way."""
        return replace(self, options=options, task=_task(self.study))

    @cached_property
    def study(self) -> Study:
        study = prepare(self.table, replace(self.options, task=self.task))
        if not self.options.drop_copies:
            return study
        surplus = study.rows[find_copies(study).extra | synthetic_rows(study)]
        return prepare(self.table, replace(self.options, task=_task(study)), list(surplus))

    @cached_property
    def copies(self) -> Copies:
        return find_copies(self.study)

    @cached_property
    def model(self) -> Model:
        if self.options.model is None:
            return default_model(self.study)
        return UserEstimator(self.study, self.options.model)

    @cached_property
    def random(self) -> Scheme:
        scheme = random_scheme(self.study, self.options.seed)
        if self.options.background and not self.options.search and not self.study.groups:
            return replace(scheme, question=Note("searched_area"))
        return scheme

    @cached_property
    def groups(self) -> list[Scheme]:
        return [group_scheme(self.study, g, self.options.seed) for g in self.study.groups]

    @cached_property
    def declared(self) -> list[Scheme]:
        """The schemes of the declared structures: groups, space, time, and groups with time."""
        study, declared = self.study, list(self.groups)
        if study.coords is not None:
            mapped = self.places.coords if self.places else None
            declared += space_schemes(study, self.options, mapped)
        if study.times is not None:
            declared += time_schemes(study, self.options, self.groups)
        return declared

    @cached_property
    def extrapolation(self) -> Extrapolation | None:
        """How much of the map is unlike the training rows; None without a map."""
        if self.places is None:
            return None
        folds = next(scheme for scheme in self.declared if scheme.kind == "space").splits(0)
        return extrapolation(self.study, self.places, folds, self.options)

    def outcome(self, scheme: Scheme) -> Outcome:
        if scheme not in self._outcomes:
            found = cross_validate(self.study, self.model, scheme, self.options.seed, self.progress)
            self._outcomes[scheme] = found
        return self._outcomes[scheme]

    def tested(self, scheme: Scheme) -> Mask:
        """Marks the rows of the whole table that `scheme` tests."""
        rows = np.zeros(len(self.table.frame), dtype=bool)
        rows[self.study.rows] = self.outcome(scheme).tested
        return rows


def _task(study: Study) -> str:
    return "classification" if study.classes else "regression"
