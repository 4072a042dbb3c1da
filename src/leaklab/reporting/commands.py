"""How to ask for an audit again, with a change."""

import os
import shlex
import subprocess
from dataclasses import fields
from typing import Any

from ..auditing.options import Options

_OFF = {"lonlat": "--no-lonlat", "background": "--no-background", "day_first": "--month-first"}


def changes(asked: Options, advised: Options) -> dict[str, Any]:
    """The arguments of `audit` that turn one into the other."""
    changed = {}
    for name in (field.name for field in fields(asked)):
        old, new = getattr(asked, name), getattr(advised, name)
        if new != old if isinstance(new, tuple) else new is not old:
            changed[name] = list(new) if isinstance(new, tuple) else new
    return changed


def command(asked: Options, advised: Options) -> str:
    """A line for the shell if the audit's inputs are all files, and otherwise one of Python."""
    if asked.model is not None or len(asked.inputs) < 1 + (asked.predict_at is not None):
        given = (f"{name}={value!r}" for name, value in changes(asked, advised).items())
        return f"audit(..., {', '.join(given)})"
    parts = ["leaklab", "audit", str(advised.table)]
    for field in sorted(fields(advised), key=lambda field: bool(field.kw_only)):
        value, flag = getattr(advised, field.name), f"--{field.name.replace('_', '-')}"
        if field.name == "table" or value is None or value == field.default:
            continue
        if field.type in (bool, bool | None):
            parts.append(flag if value else _OFF[field.name])
            continue
        values = list(map(str, value if isinstance(value, tuple) else [value])) or [""]
        # A value that starts with a dash would be taken for an option.
        is_dashed = any(text.startswith("-") for text in values)
        parts += [f"{flag}={text}" for text in values] if is_dashed else [flag, *values]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)
