"""Keep the user's files as they are, while an analysis runs on false responses."""

import contextlib
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..notes import Note
from ..wording import listed
from .folder_copy import MOST_BYTES, Listing
from .named_paths import as_paths, quotations_and_words
from .verdict import ProbeError, Verdict
from .watching import changed, snapshot

USE_RELATIVE_PATHS = (
    "Save by a relative path, without setwd() or chdir(), or leave that line out while you probe. "
    "If the place is only a cache or a log, allow it with --writable (writable= in Python)."
)
_ONE_LAST_RUN = "leaklab: please wait for one last run, on the real table ..."
_UNFINISHED = (
    "leaklab: the last run on the real table did not finish. Run your analysis again before you "
    "use anything that it keeps in memory, or saves by an absolute path."
)
_SAVED_RESULTS = {".rds", ".rdata", ".rda", ".qs", ".pkl", ".pickle", ".joblib"}


class Scratch:
    """Copies of the working folder, each at `base/JOB/copy`.

    `confined` runs cannot write outside their job's folder. `mentioned` is any text of the
    analysis that might be a path.
    """

    def __init__(
        self, base: Path, confined: bool, mentioned: Collection[str], writable: Iterable[str | Path]
    ) -> None:
        self.base, self.confined, self.working = base.resolve(), confined, Path.cwd()
        self.writable = [Path(path).expanduser().resolve() for path in writable]
        if missing := [path for path in self.writable if not path.exists()]:
            raise ValueError(f"{missing[0]} is to be writable, but does not exist.")
        paths = set(as_paths(mentioned))
        self._watched = [self.working, *filter(Path.is_absolute, paths)]
        saved = (path for path in paths if path.suffix.lower() in _SAVED_RESULTS)
        self._saved = sorted(str(path) for path in saved if os.path.isfile(path))  # noqa: PTH113
        self._needed = {self.working, *self.working.parents}
        # With links, anything can be read, so no large file needs copying until a run says so.
        relative = (path for path in paths if not path.is_absolute())
        self.listing = self._with(filter(os.path.isdir, relative) if confined else relative)
        self.real_runs = 0

    def fresh_copy(self, job: Path) -> Path:
        """The working folder in the job's copy, with nothing left of an earlier run."""
        self.listing.restore(job / "copy")
        return self.listing.place(self.working, job / "copy")

    @contextlib.contextmanager
    def between_real_runs(self, run_real: Callable[[], object]) -> Iterator[None]:
        """False responses may be used only inside this block."""
        self._first_run(run_real)
        try:
            yield
        except KeyboardInterrupt:
            if not self.confined:
                print(_ONE_LAST_RUN, file=sys.stderr, flush=True)
            raise
        finally:
            # Whatever escaped our notice, a file or an object in memory, is written over again.
            if not self.confined:
                self.real_runs += 1
                try:
                    run_real()
                except BaseException as error:
                    print(_UNFINISHED, file=sys.stderr, flush=True)
                    if not isinstance(error, Exception):
                        raise

    def added_to(self, verdict: Verdict) -> Verdict:
        """With the runs on the real table, and any saved results that may hide a step."""
        saved = [Note("saved_results", files=self._saved)] * bool(self._saved)
        return replace(verdict, runs=verdict.runs + self.real_runs, notes=saved + verdict.notes)

    def lacks(self, said: str) -> str:
        """What a failed run may have been missing, as a sentence."""
        uncopied = self.listing.uncopied(self.working)
        if not (uncopied := [path for path in uncopied if path.name in said or not self.confined]):
            return ""
        what = "are read-only there" if self.confined else "are not in the copy"
        return (
            f" These are too large to copy, and {what}: {listed(uncopied)}. A file that an error "
            f"names is copied, up to {MOST_BYTES / 1e9:g} GB in all; read others by absolute paths."
        )

    def _first_run(self, run_real: Callable[[], object]) -> None:
        if self.confined:
            self._until_it_has_its_files(run_real)
            return
        if not (first := self._changed_by(lambda: self._until_it_has_its_files(run_real))):
            return
        # An editor may have saved a file meanwhile, but will hardly do so twice.
        self.real_runs += 1
        folders = {path.parent for path in first}
        if written := sorted(path for path in self._changed_by(run_real) if path.parent in folders):
            raise ProbeError(
                f"The analysis writes outside its scratch folder, to {listed(written)}. It has "
                "run only on the real table, and the probe stopped before any false response was "
                f"used. {USE_RELATIVE_PATHS}"
            )

    def _until_it_has_its_files(self, run_real: Callable[[], object]) -> None:
        while True:
            self.real_runs += 1
            try:
                run_real()
            except Exception as error:
                before = self.listing
                self.listing = self._with(self._named_in(error))
                if not any(self.listing.holds(p) and not before.holds(p) for p in self._needed):
                    raise
            else:
                return

    def _named_in(self, error: Exception) -> Iterator[Path]:
        """The originals of the places in a copy that the error mentions."""
        for path in as_paths(quotations_and_words(str(error))):
            if path.is_relative_to(self.base):
                yield self.listing.top.joinpath(*path.relative_to(self.base).parts[2:])
            elif not path.is_absolute():
                yield path

    def _with(self, paths: Iterable[Path]) -> Listing:
        for path in (Path(os.path.normpath(self.working / path)) for path in paths):
            self._needed.update([path, *path.parents])
            if not (self.confined or self.working.is_relative_to(path)):
                # Without links, a folder must hold its files before it can be listed.
                with contextlib.suppress(OSError):
                    self._needed.update(path.iterdir())
        return Listing.of(self.working, self._needed, self.confined, self.base)

    def _changed_by(self, run: Callable[[], object]) -> set[Path]:
        before = snapshot(self._watched, self.base)
        run()
        paths = {path.resolve() for path in changed(before, snapshot(self._watched, self.base))}
        return {path for path in paths if not any(map(path.is_relative_to, self.writable))}
