"""The `leaklab` command."""

import argparse
import io
import json
import sys
from collections.abc import Sequence
from pathlib import Path


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("leaklab", description="Measure data leakage.")
    audit = parser.add_subparsers(dest="command", required=True).add_parser(
        "audit",
        help="check how much random folds flatter a model of your table",
        description="Score a model under random folds and under each structure that you declare, "
        "and look for leaks. Exits with 0 when it ran, whatever it found, and 2 on bad input.",
        epilog="Example: leaklab audit chicks.csv --response ticks --group brood. "
        "The limit is 200,000 rows, 10,000 columns, 12 million cells and 250 MB.",
    )
    many = {"nargs": "+", "action": "extend", "metavar": "COL"}
    options: dict[str, dict[str, object]] = {
        "table": {"metavar": "FILE", "help": "a CSV, TSV or Excel file"},
        "--response": {"required": True, "metavar": "COL", "help": "the column to predict"},
        "--predictors": many | {"help": "by default, every other usable column"},
        "--group": many | {"help": "what rows share: a site, an animal, a brood"},
        "--time": {"metavar": "COL", "help": "dates, or numbers such as years"},
        "--coords": {"nargs": 2, "metavar": ("X", "Y"), "help": "lon and lat mean degrees"},
        "--predict-at": {"metavar": "FILE", "help": "coordinates of the places to predict"},
        "--json": {"action": "store_true", "help": "print the report as JSON"},
        "--folds": {"metavar": "OUT.csv", "type": Path, "help": "write each row's folds"},
        "--seed": {"type": int, "default": 0, "help": "for the folds and the model (default 0)"},
        "--task": {"choices": ["regression", "classification"], "help": "if classes are numbered"},
        "--categorical": many | {"help": "columns of classes that look like numbers"},
        "--sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
        "--decimal": {"choices": ["point", "comma"], "help": "if the file leaves it unclear"},
        "--day-first": {"action": "store_true", "default": None, "help": "03/04 is in April"},
        "--month-first": {
            "action": "store_false",
            "dest": "day_first",
            "default": None,
            "help": "03/04 is in March",
        },
    }
    for name, settings in options.items():
        audit.add_argument(name, **settings)  # type: ignore[arg-type]
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    del options["command"]
    as_json, folds = options.pop("json"), options.pop("folds")
    # Loaded only now, so that --help and usage errors come at once.
    from .auditing.report import check_output
    from .auditing.run import audit

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        if folds:
            inputs = [options["table"], options["predict_at"]]
            check_output(folds, [Path(name).expanduser() for name in inputs if name])
        report = audit(**options)
        if folds:
            report.write_folds(folds)
        print(json.dumps(report.to_dict(), indent=2) if as_json else report)
    except (ValueError, OSError) as error:
        print(f"leaklab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
