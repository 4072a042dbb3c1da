"""How often the probe accuses an honest analysis, and how often it finds a leak."""

import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import sklearn
from joblib import Parallel, delayed

from leaklab import ProbeError, probe

from .analyses import HONEST, LEAKS, Study
from .rates import SERIOUS
from .tables import Rng

# The probe was revised after runs on seeds below this one.
FIRST_SEED = 30_000
TABLES_PER_DESIGN = 30
Family = Callable[[Rng], Study]


def is_serious(study: Study) -> bool:
    """Whether tuning hides `SERIOUS` of the fresh RMSE, on average over new tables of the design.

    The fresh RMSE is that of the folds' own models, so that only the choice explains the gap.
    """
    if study.errors_on_new_table is None:
        return True
    errors = [study.errors_on_new_table() for _ in range(TABLES_PER_DESIGN)]
    reported, fresh = np.mean(errors, axis=0)
    return bool(reported <= (1 - SERIOUS) * fresh)


def one_analysis(name: str, family: Family, kind: str, seed: int) -> dict[str, object]:
    """Probe the family's first serious study. `kind` is the finding due, or empty if honest."""
    started = time.process_time()
    with warnings.catch_warnings(), sklearn.config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore")
        rng = np.random.default_rng([seed, *name.encode()])
        study = family(rng)
        while not is_serious(study):
            study = family(rng)
        row: dict[str, object] = {"family": name, "kind": kind, "seed": seed}
        row |= {"rows": len(study.table), "method": study.method}
        try:
            result = probe(
                study.analysis, study.table, "y", seed=seed, progress=False, **study.declared
            )
        except ProbeError as error:
            row |= {"hit": False, "leaks": False, "runs": np.nan, "stopped": str(error)}
        else:
            found = [finding.kind for finding in result.findings]
            hit = kind in found if kind else result.leaks
            row |= {"hit": hit, "leaks": result.leaks, "runs": result.runs, "stopped": None}
    return row | {"seconds": time.process_time() - started}


def run_analyses(honest: int, leaky: int, first_seed: int, n_jobs: int = -1) -> pd.DataFrame:
    families: list[tuple[str, Family, str]] = [(family.__name__, family, "") for family in HONEST]
    families += [(f"{leak.__name__}, repaired", partial(leak, leaky=False), "") for leak in LEAKS]
    families += [(leak.__name__, partial(leak, leaky=True), kind) for leak, kind in LEAKS.items()]
    jobs = [
        delayed(one_analysis)(name, family, kind, first_seed + seed)
        for name, family, kind in families
        for seed in range(leaky if kind else honest)
    ]
    print(f"Probing {len(jobs):,} analyses ...", flush=True)
    return pd.DataFrame(Parallel(n_jobs)(jobs))


def show(results: pd.DataFrame) -> None:
    """A probe that could not tell counts as neither an alarm nor a find."""

    def line(label: str, some: pd.DataFrame) -> None:
        print(
            f"{label:32}{some['hit'].sum():4} of {len(some):4} {some['hit'].mean():7.1%}"
            f"{some['leaks'].sum():10}{some['stopped'].count():16}{some['runs'].median():13.0f}"
        )

    honest = results["kind"].eq("")
    for title, total, analyses in [
        ("false alarms", "honest", results[honest]),
        ("found, of that kind", "leaky", results[~honest]),
    ]:
        print(f"{'':32}{title:>20}{'any kind':>10}{'could not tell':>16}{'median runs':>13}")
        line(total, analyses)
        for family, some in analyses.groupby("family", sort=False):
            line(f"  {family}", some)


def main() -> None:
    show(run_analyses(22, 30, FIRST_SEED))
