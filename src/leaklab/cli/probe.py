"""`leaklab probe`."""

import argparse
import json
import os
import signal
import traceback
from typing import Any

from .arguments import OPTIONS, add_options
from .printing import show

_SHARED = [
    "--response",
    "--group",
    "--time",
    "--missing",
    "--header",
    "--separator",
    "--encoding",
    "--decimal",
    "--day-first",
    "--month-first",
]
# Each run may need much memory, and may use several cores by itself.
_MOST_JOBS_BY_DEFAULT = 4


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "probe",
        prog="leaklab probe",
        usage="%(prog)s FILE --response COL [options]\n"
        "         -- COMMAND ... {table} {predictions}",
        help="check whether your script's held-out predictions saw their own responses",
        description="Run your script on copies of FILE with the responses nudged, and see whether "
        "its held-out predictions follow. The script reads the path given as {table}, and saves a "
        "CSV at {predictions}: either `row` (from 1) and `predicted`, or tidymodels' "
        "collect_predictions(), caret's $pred or mlr3's $prediction() as they are. Each run is in "
        "a scratch copy of the current folder. Exits with 0 if nothing showed, 1 for a leak, and 2 "
        "if it could not tell or could not run.",
        epilog="Example: leaklab probe chicks.csv --response ticks --group brood -- Rscript "
        "analysis.R {table} {predictions}",
    )
    own: dict[str, dict[str, object]] = {
        "--runs": {
            "type": int,
            "metavar": "N",
            "help": "unless a leak is certain sooner (default 40; up to 160 if one is likely)",
        },
        "--jobs": {
            "type": int,
            "metavar": "N",
            "default": min(os.cpu_count() or 1, _MOST_JOBS_BY_DEFAULT),
            "help": "runs at once (default: the cores, up to 4)",
        },
        "--writable": {
            "action": "append",
            "default": [],
            "metavar": "PATH",
            "help": "a place outside the scratch copy that the script may write to, such as a "
            "cache. It will hold results from false responses",
        },
        "--json": {"action": "store_true", "help": "print the verdict as JSON"},
        "--seed": {"type": int, "default": 0, "help": "for the nudges (default 0)"},
    }
    table: dict[str, dict[str, object]] = {
        "table": {"metavar": "FILE", "help": "a CSV or TSV file"}
    }
    shared = {name: OPTIONS[name] for name in _SHARED}
    add_options(parser, table | dict(list(shared.items())[:3]) | own | shared)
    parser.set_defaults(run=run, parser=parser)


def run(options: dict[str, Any], parser: argparse.ArgumentParser) -> int:
    own = ["script", "runs", "jobs", "writable", "json"]
    command, runs, jobs, writable, as_json = map(options.pop, own)
    if not command:
        parser.error("give your script's command after --")
    if jobs < 1:
        parser.error("--jobs must be 1 or more")
    # A closed terminal or a cancelled CI job must clear up as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    from ..probing.command import probe_command
    from ..reporting.probes import probe_of
    from ..study.roles import Roles

    try:
        result = probe_of(probe_command(command, Roles(**options), runs, jobs, writable))
    except Exception as error:
        if as_json:
            show(json.dumps({"leaks": None, "findings": [], "error": str(error)}, indent=2))
        if isinstance(error, ValueError | OSError):
            raise
        # Python's own exit code for a crash is 1, which here would mean a leak.
        traceback.print_exc()
        return 2
    show(json.dumps(result.to_dict(), indent=2) if as_json else result)
    return int(result.leaks)
