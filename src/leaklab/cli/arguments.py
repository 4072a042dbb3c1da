"""The audit's options, by name. The probe shares some of them."""

import argparse
from pathlib import Path

_SPAN = {"nargs": "+", "metavar": "SPAN"}
_EITHER = {"action": argparse.BooleanOptionalAction}
_MANY = {"nargs": "+", "action": "extend", "metavar": "COL"}
OPTIONS: dict[str, dict[str, object]] = {
    "table": {"metavar": "FILE", "nargs": "?", "help": "a CSV, TSV, Excel or ods file"},
    "--response": {"required": True, "metavar": "COL", "help": "the column to predict"},
    "--predictors": _MANY | {"help": "by default, every other usable column"},
    "--exclude": _MANY | {"help": "columns that are not predictors"},
    "--include": _MANY | {"help": "predictors that would be left out by default"},
    "--group": _MANY
    | {"help": "what rows share; also site+plot, sample:prefix, date:month or date:year"},
    "--time": {"metavar": "COL", "help": "dates, or numbers such as years"},
    "--horizon": _SPAN | {"help": "how far ahead you forecast: 1 year, 3 months, or 1"},
    "--gap": _SPAN | {"help": "how long your data take to arrive"},
    "--coords": {"nargs": 2, "metavar": ("X", "Y"), "help": "the sites' coordinates"},
    "--lonlat": _EITHER | {"help": "whether the coordinates are degrees"},
    "--predict-at": {"metavar": "FILE", "help": "the places to predict, best with predictors"},
    "--background": _EITHER | {"help": "whether the zeros are background points"},
    "--search": {
        "choices": ["even", "uneven", "target-group"],
        "help": "how records with background points were searched for",
    },
    "--presence": {"metavar": "VALUE", "help": "the response of a presence, if not 1 or true"},
    "--drop-copies": {"action": "store_true", "help": "keep one of each set of copied rows"},
    "--json": {"action": "store_true", "help": "print the report as JSON"},
    "--folds": {"metavar": "OUT.csv", "type": Path, "help": "write each row's folds"},
    "--predictions": {"metavar": "OUT.csv", "type": Path, "help": "write held-out predictions"},
    "--html": {"metavar": "OUT.html", "type": Path, "help": "write the report as one page"},
    "--seed": {"type": int, "default": 0, "help": "for the folds and the model (default 0)"},
    "--task": {"choices": ["regression", "classification"], "help": "if classes are numbered"},
    "--categorical": _MANY | {"help": "columns of classes that look like numbers"},
    "--missing": _MANY
    | {"metavar": "MARK", "help": "every mark for a missing value, or '' for none"},
    "--exact-labels": {"action": "store_true", "help": "keep A1 and a1 apart"},
    "--all-rows": {"action": "store_true", "help": "skip no comment or total"},
    "--header": {"type": int, "metavar": "LINE", "help": "the line with the columns' names"},
    "--separator": {"metavar": "MARK", "help": "between cells: a character, or tab"},
    "--sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
    "--encoding": {"metavar": "NAME", "help": "of a text file, such as cp1250"},
    "--decimal": {"choices": ["point", "comma"], "help": "if the file leaves it unclear"},
    "--day-first": {"action": "store_true", "default": None, "help": "03/04 is in April"},
    "--month-first": {
        "action": "store_false",
        "dest": "day_first",
        "default": None,
        "help": "03/04 is in March",
    },
}


def add_options(parser: argparse.ArgumentParser, options: dict[str, dict[str, object]]) -> None:
    for name, settings in options.items():
        parser.add_argument(name, **settings)  # type: ignore[arg-type]
