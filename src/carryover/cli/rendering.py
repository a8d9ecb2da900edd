"""Any reply, as JSON or as labelled fields and tables."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import click

from carryover.cli.terminal import advise, say, table
from carryover.model.replies import Reply

json_option = click.option("--json", "as_json", is_flag=True, help="Print the reply as JSON.")

_MOST_COLUMNS = 7


def show(reply: Mapping[str, Any] | str, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"briefing": reply} if isinstance(reply, str) else reply, indent=2))
    elif isinstance(reply, str):
        say(reply)
    else:
        fields(reply)


def fields(reply: Mapping[str, Any], indent: int = 0) -> None:
    """The single values first, and then each group and list under its name."""
    nested = {name: value for name, value in reply.items() if _is_nested(value)}
    single = {name: value for name, value in reply.items() if name not in (*nested, "hint")}
    width = max(map(len, single), default=0) + 2
    for name, value in single.items():
        say(_text(value), indent=indent + width, label=f"{' ' * indent}{_label(name)}:")
    for number, (name, value) in enumerate(nested.items()):
        if not indent and (single or number):
            say()
        say(f"{_label(name)}:", "strong", indent)
        if isinstance(value, dict):
            fields(value, indent + 2)
        else:
            rows(value, indent=indent)
    if hint := reply.get("hint"):
        advise(hint)


def rows(listed: Sequence[Reply], columns: Sequence[str] = (), indent: int = 0) -> None:
    """A table of those columns that any row has, or of all of them if there is room."""
    present = list(dict.fromkeys(name for row in listed for name in row))
    names = [name for name in columns if name in present] or present
    is_flat = not any(_is_nested(row.get(name)) for row in listed for name in names)
    if is_flat and not indent and (columns or len(names) <= _MOST_COLUMNS):
        cells = [[_cell(row.get(name, "")) for name in names] for row in listed]
        table(["id" if name == "entry_id" else name.replace("_", " ") for name in names], cells)
    else:
        records(listed, indent + 2)


def records(listed: Sequence[Reply], indent: int = 0) -> None:
    for number, row in enumerate(listed):
        if number:
            say()
        fields(row, indent)


def _is_nested(value: Any) -> bool:
    is_rows = isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    return bool(is_rows or (isinstance(value, dict) and value))


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _cell(value: Any) -> object:
    return value if type(value) in (int, float) else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | dict):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)
