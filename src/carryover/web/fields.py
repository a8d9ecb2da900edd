"""An entry as the fields of a form, and who has changed which of them since it was shown."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, Protocol

from carryover.model.records import Entry, Guard, Topic
from carryover.model.replies import day

Fields = dict[str, str]

BLANK: Fields = {
    "content": "", "kind": "fact", "title": "", "rationale": "", "topic": "", "due": "",
    "sources": "", "paths": "", "guard_commands": "", "guard_paths": "",
}  # fmt: skip
GUARD = ("guard_commands", "guard_paths")
_LISTS = ("sources", "paths", *GUARD)


class Filed(Protocol):
    @property
    def entry(self) -> Entry: ...

    @property
    def topic(self) -> Topic | None: ...


def fields_of(card: Filed) -> Fields:
    entry, guard = card.entry, card.entry.guard or Guard()
    return {
        "content": entry.content,
        "kind": entry.kind,
        "title": entry.title or "",
        "rationale": entry.rationale or "",
        "topic": card.topic.name if card.topic else "",
        "due": day(entry.due) or "",
        "sources": "\n".join(source.reference for source in entry.sources),
        "paths": "\n".join(entry.paths),
        "guard_commands": "\n".join(guard.commands),
        "guard_paths": "\n".join(guard.paths),
    }


def marks_of(fields: Fields) -> str:
    """What a form carries to tell how each field stood when it was shown."""
    return ".".join(_mark(fields[name]) for name in BLANK)


def differing(fields: Mapping[str, str], marks: str) -> Fields:
    """The fields that are not as they were shown. With no marks that is all of them."""
    shown = dict(zip(BLANK, marks.split("."), strict=False))
    return {n: fields[n] for n in BLANK if n in fields and _mark(fields[n]) != shown.get(n)}


def arguments_of(fields: Fields) -> dict[str, Any]:
    """For `learn` and `revise`."""
    given: dict[str, Any] = {
        name: [*filter(None, map(str.strip, value.splitlines()))] if name in _LISTS else value
        for name, value in fields.items()
    }
    if guard := {name.removeprefix("guard_"): given.pop(name) for name in GUARD if name in given}:
        given["guard"] = guard
    return given


def _mark(value: str) -> str:
    """A browser changes the line breaks, and a stray space at either end is no edit."""
    return sha256("\n".join(value.strip().splitlines()).encode(errors="replace")).hexdigest()[:8]
