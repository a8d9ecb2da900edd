"""The verbs as commands, with options made from their declarations."""

from typing import Any

import click

from carryover.arguments.base import from_json
from carryover.arguments.schema import schema_of
from carryover.arguments.verbs import VERBS
from carryover.cli.rendering import show
from carryover.cli.replies import say_reply
from carryover.cli.stdin import standard_input
from carryover.cli.terminal import can_ask, say
from carryover.memory import Memory

# A list's option is repeated, so it reads better in the singular. Both names work.
_SINGULAR = {
    "entries": "entry",
    "entities": "entity",
    "memories": "memory",
    "queries": "query",
    "scenes": "scene",
    "sources": "source",
    "tags": "tag",
    "topics": "topic",
    "verdicts": "verdict",
}
# What a verb's further words are, as its usage line shows them.
_FURTHER = {
    "recall": "",
    "revise": "[ID]...",
    "forget": "[ID]...",
    "inspect": "[ID]...",
    "link": "[SOURCE TARGET]",
}
_LONG_TEXTS = ("content", "query", "summary", "persona", "doctrine", "memories", "scenes")


def verb_command(verb: str) -> click.Command | None:
    if verb not in VERBS:
        return None
    positional = VERBS[verb].arguments.positional
    fields = schema_of(VERBS[verb].arguments, with_rare=True)["properties"]

    def run(as_json: bool, further: tuple[str, ...] = (), **options: Any) -> None:
        arguments = {name: _value(name, options[name], fields[name]) for name in fields}
        if "guard" in fields:
            arguments["guard"] = _guard(options)
        if positional and arguments[positional] is None:
            arguments[positional] = _piped(positional)
        if further:
            arguments |= _further(verb, further, arguments)
        with Memory() as memory:
            reply = memory.call(verb, arguments)
        if as_json or isinstance(reply, str):
            show(reply, as_json)
        else:
            say_reply(verb, reply)
            if options.get("no_guard") and reply.get("changed"):
                say("The guard is removed.")

    parameters: list[click.Parameter] = [
        _argument(name, fields[name]) if name == positional else _option(name, fields)
        for name in fields
    ]
    if "guard" in fields:
        parameters += _guard_options(verb)
    if verb in _FURTHER:
        parameters.append(click.Argument(["further"], nargs=-1, metavar=_FURTHER[verb]))
    as_json = click.Option(["--json", "as_json"], is_flag=True, help="Print the tool's reply.")
    summary = VERBS[verb].summary
    if "enum" in fields.get(positional or "", {}):
        summary += f"\n\n{positional}: {', '.join(fields[positional]['enum'])}.".capitalize()
    return click.Command(verb, params=[*parameters, as_json], callback=run, help=summary)


def _argument(name: str, field: dict[str, Any]) -> click.Argument:
    return click.Argument(
        [name], required="enum" in field, metavar=name.upper(), shell_complete=_completer(field)
    )


def _option(name: str, fields: dict[str, Any]) -> click.Option:
    field, flag = fields[name], name.replace("_", "-")
    help_text = field.get("description", "")
    if field["type"] == "boolean":
        return click.Option([f"--{flag}/--no-{flag}", name], default=None, help=help_text)
    flags = [f"--{flag}"]
    if name in _SINGULAR and _SINGULAR[name] not in fields.keys() - {"query"}:
        flags.insert(0, f"--{_SINGULAR[name]}")
    item = field.get("items", field)
    if "enum" in item:
        help_text = f"{help_text} One of: {', '.join(item['enum'])}.".strip()
    return click.Option(
        [*flags, name],
        multiple="items" in field,
        metavar={"string": "TEXT", "object": "JSON"}.get(item["type"], item["type"].upper()),
        help=help_text,
        shell_complete=_completer(item),
    )


def _guard_options(verb: str) -> list[click.Parameter]:
    """So that nobody has to write JSON."""
    lists = [
        click.Option([flag], multiple=True, metavar=name, help=f"{what} that the rule forbids.")
        for flag, name, what in (
            ("--guard-command", "PATTERN", "A command"),
            ("--guard-path", "GLOB", "Edits of the files"),
        )
    ]
    none = click.Option(["--no-guard"], is_flag=True, help="For edit: remove the guard.")
    return [*lists, none] if verb == "revise" else [*lists]


def _guard(options: dict[str, Any]) -> Any:
    lists = {"commands": list(options["guard_command"]), "paths": list(options["guard_path"])}
    ways = (options["guard"] is not None, any(lists.values()), bool(options.get("no_guard")))
    if sum(ways) > 1:
        raise click.UsageError("Give only one of --guard, --no-guard and the --guard-… options.")
    return lists if any(ways[1:]) else options["guard"]


def _completer(field: dict[str, Any]) -> Any:
    """Choices are checked with the other arguments, leniently, and not by click."""
    return lambda _context, _parameter, start: [
        choice for choice in field.get("enum", []) if choice.startswith(start)
    ]


def _value(name: str, given: Any, field: dict[str, Any]) -> Any:
    """One use of a list's option may hold the whole list, as it may for the tool."""
    if "items" in field and len(given) != 1:
        return list(given) or None
    value = given[0] if "items" in field else given
    if value == "-" and name in _LONG_TEXTS:
        value = standard_input()
    return from_json(value) if "items" in field else value


def _piped(name: str) -> str:
    text = "" if can_ask() else standard_input()
    if not text:
        raise click.UsageError(f"Missing argument '{name.upper()}'. Give it, or pipe it in.")
    return text


def _further(verb: str, words: tuple[str, ...], arguments: dict[str, Any]) -> dict[str, Any]:
    if verb == "recall":
        return {"query": " ".join([arguments["query"], *words])}
    if verb == "link":
        if len(words) != 2 or arguments["source"] or arguments["target"]:
            raise click.UsageError("Give SOURCE and TARGET, or else --source and --target.")
        return {"source": words[0], "target": words[1]}
    if arguments["entries"]:
        raise click.UsageError("Give the ids as words or with --entry, not both ways.")
    return {"entries": list(words)}
