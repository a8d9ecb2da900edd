"""`make docs`: writes the reference pages from the declarations of the tools and commands."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from carryover.arguments.schema import description_of, schema_of
from carryover.cli.main import group
from carryover.tools import NATIVE

DOCS = Path(__file__).parent.parent / "docs"

_GENERATED = "<!-- Written by `make docs`. Change the declarations, not this page. -->"
_TOOLS = """\
`carryover serve` offers these MCP tools, and [the library](library.md) and the
[commands](commands.md) take the same arguments. For the tool sets of other systems, see
[migrating](migrating.md).

Arguments are read leniently: `"7"` is a number, `"a, b"` and a JSON array in a string are
lists, and `null` is the default. An unknown one is an error that suggests the nearest name. A
reply leaves out empty fields. \\* marks a required argument, and † one that is accepted but
left out of the schema, to keep the tool list short."""
_COMMANDS = """\
Output is for people, and `--json` prints the [tool's](tools.md) reply. In a pipe there are no
colours or hints, and a table's cells are separated by tabs. `-` in place of a text reads
standard input.

The exit code is 0 on success, 1 on failure and 2 on a usage error. `hook` always exits with 0."""


def pages() -> dict[Path, str]:
    tools = (part for tool in NATIVE.tools for part in _tool(tool.name, tool.arguments))
    root = click.Context(group, info_name="carryover", terminal_width=96, **group.context_settings)
    commands = _commands(group, root)
    return {
        DOCS / "tools.md": "\n\n".join(["# Tools", _GENERATED, _TOOLS, *tools]) + "\n",
        DOCS / "commands.md": "\n\n".join(["# Commands", _GENERATED, _COMMANDS, *commands]) + "\n",
    }


def _tool(name: str, declaration: Any) -> Iterator[str]:
    rows = _rows(schema_of(declaration, with_rare=True), schema_of(declaration))
    yield f"## {name}"
    yield description_of(declaration)
    yield "\n".join(["| Argument | Type | Meaning |", "|---|---|---|", *rows])


def _rows(schema: dict[str, Any], advertised: dict[str, Any], within: str = "") -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        shown = advertised.get("properties", {}).get(name)
        mark = "\\*" if name in schema.get("required", ()) else "" if shown else "†"
        yield f"| `{within}{name}`{mark} | {_type(field)} | {field.get('description', '')} |"
        if shown and "items" in field:
            yield from _rows(field["items"], shown["items"], f"{within}{name}[].")


def _type(field: dict[str, Any]) -> str:
    if "items" in field:
        return f"list of {_type(field['items'])}"
    if "enum" in field:
        return ", ".join(f"`{choice}`" for choice in field["enum"])
    if "minimum" in field and "maximum" in field:
        return f"{field['type']}, {field['minimum']:,} to {field['maximum']:,}"
    return str(field["type"])


def _commands(parent: click.Group, outer: click.Context, level: str = "##") -> Iterator[str]:
    for name in parent.list_commands(outer):
        command = parent.get_command(outer, name)
        if command and not command.hidden:
            context = click.Context(command, outer, name)
            yield f"{level} {context.command_path}"
            yield f"```text\n{command.get_help(context)}\n```"
            if isinstance(command, click.Group):
                yield from _commands(command, context, "###")


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
