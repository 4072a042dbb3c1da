"""`leaklab audit`."""

import argparse
import json
from pathlib import Path
from typing import Any

from .arguments import OPTIONS, add_options
from .printing import show

_LISTS = ["predictors", "exclude", "include", "group", "categorical", "missing", "horizon", "gap"]
_OUTPUTS = ["folds", "predictions", "html"]


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "audit",
        prog="leaklab audit",
        usage="%(prog)s FILE --response COL [options]",
        help="check how much random folds flatter a model of your table",
        description="Score a model under random folds and under each structure that you declare, "
        "and look for leaks. Exits with 0 when it ran, whatever it found, and 2 on bad input.",
        epilog="Example: leaklab audit chicks.csv --response ticks --group brood. "
        "The limit is 200,000 rows, 10,000 columns, 12 million cells and 250 MB.",
    )
    add_options(parser, OPTIONS)
    parser.set_defaults(run=run, parser=parser)


def run(options: dict[str, Any], parser: argparse.ArgumentParser) -> int:
    # An option that takes any number of words also swallows a file that follows it.
    for names in (options[name] or [] for name in _LISTS):
        for name in names[1:]:
            if options["table"] is None and Path(name).expanduser().is_file():
                options["table"] = name
                names.remove(name)
    if options["table"] is None:
        parser.error("give the FILE to audit, as a path that exists")
    options |= {name: " ".join(options[name]) for name in ("horizon", "gap") if options[name]}
    as_json = options.pop("json")
    # Loaded only now, so that --help and usage errors come at once.
    from ..api.audits import audit
    from ..reporting.saving import check_output

    paths = {kind: path.expanduser() for kind in _OUTPUTS if (path := options.pop(kind))}
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise ValueError("Give each of --folds, --predictions and --html a file of its own.")
    inputs = [Path(name).expanduser() for name in (options["table"], options["predict_at"]) if name]
    for kind, path in paths.items():
        check_output(kind, path, inputs)
    report = audit(**options)
    show(json.dumps(report.to_dict(), indent=2) if as_json else report)
    for kind, path in paths.items():
        getattr(report, f"write_{kind}")(path)
    return 0
