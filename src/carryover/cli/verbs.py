"""The verbs as commands, with options made from their declarations."""

from typing import Any

import click

from carryover.arguments.base import from_json
from carryover.arguments.schema import schema_of
from carryover.cli.piping import standard_input
from carryover.cli.rendering import show
from carryover.memory import Memory
from carryover.operations.verbs import VERBS

# A list's option is repeated, so it reads better in the singular. Both names work.
_SINGULAR = {
    "entries": "entry",
    "entities": "entity",
    "memories": "memory",
    "queries": "query",
    "sources": "source",
    "tags": "tag",
    "topics": "topic",
}


def verb_command(verb: str) -> click.Command | None:
    if verb not in VERBS:
        return None
    declaration = VERBS[verb].arguments
    fields = schema_of(declaration, with_rare=True)["properties"]

    def run(as_json: bool, **options: Any) -> None:
        arguments = {name: _value(value, fields[name]) for name, value in options.items()}
        if declaration.positional and arguments[declaration.positional] == "-":
            arguments[declaration.positional] = standard_input()
        with Memory() as memory:
            show(memory.call(verb, arguments), as_json)

    parameters: list[click.Parameter] = [
        click.Argument([name]) if name == declaration.positional else _option(name, fields)
        for name in fields
    ]
    as_json = click.Option(["--json", "as_json"], is_flag=True, help="Print the tool's reply.")
    summary = (getattr(Memory, verb).__doc__ or "").strip()
    return click.Command(verb, params=[*parameters, as_json], callback=run, help=summary)


def _option(name: str, fields: dict[str, Any]) -> click.Option:
    field, flag = fields[name], name.replace("_", "-")
    help_text = field.get("description")
    if field["type"] == "boolean":
        return click.Option([f"--{flag}/--no-{flag}", name], default=None, help=help_text)
    flags = [f"--{flag}"]
    if name in _SINGULAR and _SINGULAR[name] not in fields.keys() - {"query"}:
        flags.insert(0, f"--{_SINGULAR[name]}")
    item = field.get("items", field)
    metavar = "|".join(item["enum"]) if "enum" in item else item["type"].upper()
    return click.Option([*flags, name], multiple="items" in field, metavar=metavar, help=help_text)


def _value(given: Any, field: dict[str, Any]) -> Any:
    """One use of a list's option may hold the whole list, as it may for the tool."""
    if "items" not in field:
        return given
    return from_json(given[0]) if len(given) == 1 else list(given) or None
