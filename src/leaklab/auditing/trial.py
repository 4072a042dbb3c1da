"""A table under one set of options: its study, its model, its schemes and their scores."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ..columns import find_column
from ..reading.files import read_source
from ..reading.values import Reader
from . import schemes
from .duplicates import Copies, find_copies
from .models import Model, default_model
from .options import Options
from .places import Places, read_places
from .reach import Reach, map_reach
from .readers_model import ReadersModel, task_of
from .schemes import Scheme
from .scoring import Outcome, Progress, score
from .space_schemes import space_schemes
from .study import Study, prepare
from .time_schemes import time_schemes


@dataclass
class Trial:
    """A finding quotes the score of its advice by running that advice as another trial."""

    options: Options
    reader: Reader
    places: Places | None
    progress: Progress
    _outcomes: dict[Scheme, Outcome] = field(default_factory=dict, init=False)

    @classmethod
    def read(cls, options: Options, progress: bool = False) -> "Trial":
        clock = Progress(progress)
        source = read_source(options.table, str(options.response), options.sheet, options.encoding)
        names = source.table.columns
        categorical = [find_column(name, names) for name in options.categorical]
        places = None
        if options.predict_at is not None and len(options.coords) == 2:
            places = read_places(options, [find_column(name, names) for name in options.coords])
        return cls(
            options, Reader(source, options.decimal, options.day_first, categorical), places, clock
        )

    def rerun(self, options: Options) -> "Trial":
        """With options that read the same files in the same way."""
        return replace(self, options=options)

    @cached_property
    def study(self) -> Study:
        options = replace(self.options, task=self.options.task or task_of(self.options.model))
        study = prepare(self.reader, options)
        if not options.drop_copies:
            return study
        # With few rows left, counts could pass for the codes of classes.
        options = replace(options, task="classification" if study.classes else "regression")
        return prepare(self.reader, options, list(study.rows[find_copies(study).extra]))

    @cached_property
    def copies(self) -> Copies:
        return find_copies(self.study)

    @cached_property
    def model(self) -> Model:
        if self.options.model is None:
            return default_model(self.study)
        return ReadersModel(self.study, self.options.model)

    @cached_property
    def random(self) -> Scheme:
        scheme = schemes.random_scheme(self.study, self.options.seed)
        if self.options.background and not self.options.search and not self.study.groups:
            return replace(scheme, question="the searched area, if it was searched evenly")
        return scheme

    @cached_property
    def groups(self) -> list[Scheme]:
        return [schemes.group_scheme(self.study, g, self.options.seed) for g in self.study.groups]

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
    def reach(self) -> Reach | None:
        """How much of the map resembles the training rows; None without a map."""
        if self.places is None:
            return None
        folds = next(scheme for scheme in self.declared if scheme.kind == "space").splits(0)
        return map_reach(self.study, self.places, folds, self.options)

    def outcome(self, scheme: Scheme) -> Outcome:
        if scheme not in self._outcomes:
            found = score(self.study, self.model, scheme, self.options.seed, self.progress)
            self._outcomes[scheme] = found
        return self._outcomes[scheme]
