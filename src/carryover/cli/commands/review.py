"""`carryover review`."""

import sys

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import advise, can_ask, say
from carryover.memory import Memory
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, day

_ON_ENTRIES = {"k": "keep", "e": "edit", "r": "retract", "s": "skip", "a": "keep all", "q": "quit"}
_ON_PAIRS = {"n": "only the newer holds", "b": "both hold", "s": "skip", "q": "quit"}
_SPEAKERS = {"user": "You said", "assistant": "The agent said"}


@click.command("review")
@click.option("--project", help="Id, name or path. Default: this one.")
@json_option
def command(project: str | None, as_json: bool) -> None:
    """Go through what was saved without your asking, and keep, edit or retract it.

    Then rule on the pairs of which the newer may have replaced the older. Outside a terminal it
    only lists both, and `revise` acts on them.
    """
    with Memory(project=project) as memory:
        entries, pairs = memory.consolidation.unseen(), memory.consolidation.open_pairs()
        if as_json:
            rows = [{"newer": _row(newer), "older": _row(older)} for newer, older in pairs]
            show({"entries": [_row(entry) for entry in entries]} | compact(pairs=rows), as_json)
        elif not (entries or pairs):
            say("Nothing to review.")
        elif not (can_ask() and sys.stdout.isatty()):
            for entry in entries:
                _show(entry)
            for pair in pairs:
                _show_pair(pair)
                newer, older = (short_id(entry.id) for entry in pair)
                advise(f"If it has: carryover revise supersede {older} --to {newer}")
                advise(f"If both hold: carryover revise verify {newer} {older}")
        elif _go_through(memory, entries):
            _rule_on_pairs(memory)


def _go_through(memory: Memory, entries: list[Entry]) -> bool:
    """False if the user quit."""
    for place, entry in enumerate(entries):
        _show(entry)
        key = _ask(f"{place + 1} of {len(entries)}", _ON_ENTRIES)
        if key == "q":
            return False
        if key == "a":
            for each in entries[place:]:
                memory.revise("verify", entries=[each.id])
            say(f"Kept {len(entries) - place:,}.\n", "good", indent=2)
            break
        say(f"{_act(memory, entry, key)}\n", "good", indent=2)
    return True


def _rule_on_pairs(memory: Memory) -> None:
    """The list is read again each time, as one ruling may settle several pairs."""
    asked: list[list[Entry]] = []
    while pair := next((p for p in memory.consolidation.open_pairs() if p not in asked), None):
        asked.append(pair)
        _show_pair(pair)
        newer, older = (entry.id for entry in pair)
        match _ask("Keys", _ON_PAIRS):
            case "n":
                memory.revise("supersede", entries=[older], to=newer)
            case "b":
                memory.revise("verify", entries=[newer, older])
            case "q":
                return
        say()


def _ask(label: str, keys: dict[str, str]) -> str:
    say(f"{label}: {', '.join(f'{key} {action}' for key, action in keys.items())}", "faint", 2)
    while (key := click.getchar().lower()) not in keys:
        pass
    return key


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


def _show_pair(pair: list[Entry]) -> None:
    say("The first of these may have replaced the second:", "warning")
    for entry in pair:
        _show(entry)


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
