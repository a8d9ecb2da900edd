"""`make docs`: writes the reference pages and `Memory`'s signatures from the declarations."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, is_typeddict

import click

from carryover.arguments.schema import description_of, schema_of
from carryover.arguments.verbs import VERBS, Verb
from carryover.cli.main import group
from carryover.clients.extras import skill_file
from carryover.clients.launcher import Launcher
from carryover.replies import schema as replies
from carryover.system.settings import SECTIONS
from carryover.text.instructions import SKILL_NAME
from scripts import signatures

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"

_GENERATED = "<!-- Written by `make docs`. Change the declarations, not this page. -->"
_TOOLS = """\
`carryover serve` offers these MCP tools, and [the library](library.md) and the
[commands](commands.md) take the same arguments. For the tool sets of other systems, see
[move from another tool](migrating.md).

Arguments are read leniently: `"7"` is a number, `"a, b"` and a JSON array in a string are
lists, and `null` is the default. An unknown one is an error that suggests the nearest name.
\\* marks a required argument, and † one that is accepted but left out of the schema, to keep the
tool list short.

`wake` replies with text. The other tools reply with structured content, and have an output schema.
A reply leaves out empty fields, so only those marked \\* are always there. Later releases may add
fields. A call that fails is a tool error whose text names the cause, but a call of an unknown tool
is the protocol's error -32602."""
_COMMANDS = """\
Output is for people, and `--json` prints the [tool's](tools.md) reply. In a pipe there are no
colours or hints, and a table's cells are separated by tabs. `-` in place of a text reads
standard input.

The exit code is 0 on success, 1 on failure and 2 on a usage error. `hook` always exits with 0."""
_SETTINGS = """\
Settings are keys of `config.toml` in the home folder, which is `~/.carryover` unless
`CARRYOVER_HOME` names another.

```toml
models = "multilingual"
keep_turns_days = 30
```

The variable `CARRYOVER_<KEY>` overrides a key, as in `CARRYOVER_MODELS=off`. Some clients strip the
environment, so prefer the file: `carryover setup` writes the variables that it was given there.
`CARRYOVER_DEBUG=1` shows the traceback of an unexpected error, and `NO_COLOR` turns off colours.

An unknown key or a wrong value is an error that says what to correct. Hooks capture nothing until
it is mended, since that setting might be the one that was to keep something out."""


def pages() -> dict[Path, str]:
    shown: dict[type, str] = {}
    tools = (part for name, verb in VERBS.items() for part in _tool(name, verb, shown))
    root = click.Context(group, info_name="carryover", terminal_width=96, **group.context_settings)
    commands = _commands(group, root)
    skill = skill_file(ROOT).connected(None, Launcher(("carryover",))) or ""
    return {
        DOCS / "tools.md": "\n\n".join(["# Tools", _GENERATED, _TOOLS, *tools]) + "\n",
        DOCS / "commands.md": "\n\n".join(["# Commands", _GENERATED, _COMMANDS, *commands]) + "\n",
        DOCS / "settings.md": "\n\n".join(["# Settings", _GENERATED, _SETTINGS, *_keys()]) + "\n",
        ROOT / "src/carryover/signatures.py": signatures.source(),
        ROOT / "plugin" / "skills" / SKILL_NAME / "SKILL.md": skill,
    }


def _keys() -> Iterator[str]:
    for heading, keys in SECTIONS.items():
        rows = ["| Key | Default | Meaning |", "|---|---|---|"]
        for key, (default, meaning) in keys.items():
            shown = "" if default == "" else f"`{str(default).lower()}`"
            rows.append(f"| `{key}` | {shown} | {meaning} |")
        yield f"## {heading}"
        yield "\n".join(rows)


def _tool(name: str, verb: Verb, shown: dict[type, str]) -> Iterator[str]:
    rows = _rows(schema_of(verb.arguments, with_rare=True), schema_of(verb.arguments))
    yield f"## {name}"
    yield description_of(verb.arguments)
    yield "\n".join(["| Argument | Type | Meaning |", "|---|---|---|", *rows])
    for reply in filter(is_typeddict, (*verb.other_replies.values(), verb.reply)):
        if reply.__doc__:
            yield reply.__doc__
        shown[reply] = f"the reply of [{name}](#{name})"
        rows = _reply_rows(name, reply, shown)
        yield "\n".join(["| Reply field | Type | Meaning |", "|---|---|---|", *rows])


def _reply_rows(
    tool: str, reply: type, shown: dict[type, str], within: str = "", known: Container[str] = ()
) -> Iterator[str]:
    """A row's fields are spelled out only where they first come up, which `shown` remembers."""
    for name, hint, required, meaning in replies.fields_of(reply):
        if name in known:
            continue
        row = get_args(hint)[0] if get_origin(hint) is list else hint
        shared, likeness = _likeness(row, shown) if is_typeddict(row) else ((), "")
        choices = {"enum": get_args(hint)} if get_origin(hint) is Literal else {}
        mark, kind = "\\*" if required else "", _type(replies.schema_of(hint) | choices)
        yield f"| `{within}{name}`{mark} | {kind} | {f'{meaning} {likeness}'.strip()} |"
        if is_typeddict(row):
            path = f"{within}{name}{'' if row is hint else '[]'}"
            yield from _reply_rows(tool, row, shown, f"{path}.", shared)
            shown.setdefault(row, f"`{path}` of [{tool}](#{tool})")


def _likeness(row: type, shown: dict[type, str]) -> tuple[Container[str], str]:
    """The fields that a row shares with one that was shown, and a sentence that says so."""
    own = row.__annotations__.items()
    for other in [row] if row in shown else reversed(shown):
        lacking = [f"`{name}`" for name, _ in other.__annotations__.items() - own]
        if other is row or (len(other.__annotations__) > 10 and len(lacking) <= 1):
            but = f", but for {lacking[0]}" if lacking else ""
            return dict(own & other.__annotations__.items()), f"Fields as in {shown[other]}{but}."
    return (), ""


def _rows(schema: dict[str, Any], advertised: dict[str, Any], within: str = "") -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        shown = advertised.get("properties", {}).get(name)
        mark = "\\*" if name in schema.get("required", ()) else "" if shown else "†"
        yield f"| `{within}{name}`{mark} | {_type(field)} | {field.get('description', '')} |"
        if shown and "properties" in field:
            yield from _rows(field, shown, f"{within}{name}.")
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
