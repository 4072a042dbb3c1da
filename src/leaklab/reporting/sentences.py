"""Turn a note into words, with the templates in sentences.toml."""

import string
import tomllib
from importlib.resources import files
from typing import Any

from ..notes import Note
from ..wording import listed, number, roughly

LESSONS = {
    "groups": "Repeated visits",
    "space": "Space",
    "species": "Species distributions",
    "time": "Time",
    "transfer": "What a clean score cannot tell you",
    "copies": "Duplicates and oversampling",
    "proxies": "Predictors you will not have",
    "your-script": "Probe your own script",
}
TEMPLATES: dict[str, str] = {
    kind: " ".join(text.split())
    for kind, text in tomllib.loads(
        (files(__package__) / "sentences.toml").read_text("utf-8")
    ).items()
}


class _Formatter(string.Formatter):
    """The top of sentences.toml explains the forms that this adds."""

    def vformat(self, template: str, args: Any, facts: Any) -> str:
        parts = []
        for text, field, form, conversion in self.parse(template):
            parts.append(text)
            if field is not None:
                value = self.convert_field(self.get_field(field, args, facts)[0], conversion)
                if form and form[0] == "?":
                    parts.append(self.vformat(form[1:], args, facts) if value else "")
                else:
                    parts.append(self.format_field(value, form or ""))
        return "".join(parts)

    def format_field(self, value: Any, form: str) -> str:
        match form.split():
            case ["list", *most]:
                return listed((self.format_field(item, "") for item in value), *map(int, most))
            case ["names", *most]:
                return listed(map(repr, value), *map(int, most))
            case ["join", *word]:
                return " ".join(["", *word, ""]).join(self.format_field(item, "") for item in value)
            case ["score"]:
                return number(value, 2)
            case ["roughly"]:
                return roughly(value)
        return (
            say(value) if isinstance(value, Note) else "" if value is None else format(value, form)
        )


def say(note: Note) -> str:
    return _Formatter().vformat(TEMPLATES[note.kind], (), note.facts).strip()
