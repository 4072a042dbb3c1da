"""Something to tell the user, as data. Only `reporting` turns it into a sentence."""

from typing import Any


class Note:
    """`kind` names a sentence in `reporting/sentences.toml`, and `facts` fill it in.

    A fact may itself be a note. Notes of one kind with the same facts are equal.
    """

    def __init__(self, kind: str, /, **facts: Any) -> None:
        self.kind, self.facts = kind, facts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Note) and (self.kind, self.facts) == (other.kind, other.facts)

    def __hash__(self) -> int:
        return hash(self.kind)

    def __repr__(self) -> str:
        return f"Note({self.kind!r}, **{self.facts!r})"
