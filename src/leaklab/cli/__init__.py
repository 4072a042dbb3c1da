"""The `leaklab` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import Any

from . import audit, probe


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("leaklab", description="Measure data leakage.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    audit.add_parser(commands)
    probe.add_parser(commands)
    ours, script = list(sys.argv[1:] if arguments is None else arguments), {}
    if ours[:1] == ["probe"]:
        # What follows -- belongs to the user's script, options and all.
        end = ours.index("--") if "--" in ours else len(ours)
        if "{predictions}" in ours[:end]:
            parser.error("put -- before your script's command")
        ours, script = ours[:end], {"script": ours[end + 1 :]}
    options: dict[str, Any] = vars(parser.parse_args(ours)) | script
    run, command = options.pop("run"), options.pop("parser")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return int(run(options, command))
    except (ValueError, OSError) as error:
        print(f"leaklab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
