"""`carryover review`."""

import sys

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import can_ask, say
from carryover.memory import Memory
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, day
from carryover.text.quoting import counted

_KEYS = "k keep, e edit, r retract, s skip, a keep all, q quit"
_SPEAKERS = {"user": "You said", "assistant": "The agent said"}


@click.command("review")
@click.option("--project", help="Id, name or path. Default: this one.")
@json_option
def command(project: str | None, as_json: bool) -> None:
    """Go through what was saved without your asking, and keep, edit or retract it.

    Outside a terminal it only lists the entries. `revise` acts on them.
    """
    with Memory(project=project) as memory:
        entries = memory.consolidation.unseen()
        if as_json:
            show({"entries": [_row(entry) for entry in entries]}, as_json)
        elif not entries:
            say("Nothing to review.")
        elif can_ask() and sys.stdout.isatty():
            _go_through(memory, entries)
        else:
            for entry in entries:
                _show(entry)


def _go_through(memory: Memory, entries: list[Entry]) -> None:
    say(f"{counted(len(entries), 'entry', 'entries')} to review. Keys: {_KEYS}.\n")
    for place, entry in enumerate(entries):
        _show(entry)
        while (key := click.getchar().lower()) not in "kersaq":
            say(f"Keys: {_KEYS}.", "faint")
        if key == "q":
            break
        if key == "a":
            for each in entries[place:]:
                memory.revise("verify", entries=[each.id])
            say(f"Kept {len(entries) - place:,}.", "good")
            break
        say(f"{_act(memory, entry, key)}\n", "good", indent=2)


def _act(memory: Memory, entry: Entry, key: str) -> str:
    if key == "s":
        return "Left for next time."
    if key == "r":
        memory.revise("retract", entries=[entry.id])
        return "Retracted."
    content = click.prompt("  New text", entry.content, show_default=False) if key == "e" else None
    if content in (None, entry.content):
        memory.revise("verify", entries=[entry.id])
        return "Kept."
    memory.revise("edit", entries=[entry.id], content=content)
    return "Changed."


def _show(entry: Entry) -> None:
    scope = "for all projects" if entry.scope == "global" else None
    details = ", ".join(filter(None, (entry.kind, day(entry.at), scope)))
    say(f"[{short_id(entry.id)}] {details}", "faint")
    say(entry.content, "strong", indent=2)
    if entry.quote:
        say(f'{_SPEAKERS.get(entry.by or "", "From")}: "{entry.quote}"', indent=2)


def _row(entry: Entry) -> Reply:
    return compact(
        entry_id=short_id(entry.id),
        kind=entry.kind,
        scope=entry.scope,
        content=entry.content,
        quote=entry.quote,
        by=entry.by,
        added=day(entry.at),
    )
