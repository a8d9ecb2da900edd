"""The source of `carryover/signatures.py`: each verb's declaration, written out as a method.

Editors and type checkers read source, and can't see a signature that is built when a program runs.
"""

import subprocess
import sys
import textwrap
from collections.abc import Iterator
from typing import Any, get_args, get_type_hints

from carryover.arguments.schema import schema_of
from carryover.arguments.types import When
from carryover.arguments.verbs import VERBS, Verb
from carryover.model import records

_NAMED = {get_args(getattr(records, n)): n for n in ("Kind", "Scope", "ShelfLife", "Temporal")}
_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "object": "Mapping[str, Any]",
}
_HEAD = '''\
"""The verbs as typed methods. Written by `make docs`: change `arguments/`, not this file."""

# mypy: disable-error-code="empty-body"

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, overload

from carryover.arguments.methods import OneOrMany, StrPath, verb
from carryover.model.records import {named}
{replies}


class Verbs:
    """Each method gives its arguments to `Memory.call`."""
'''


def source() -> str:
    replies = {r for verb in VERBS.values() for r in (verb.reply, *verb.other_replies.values())}
    imports = "\n".join(f"from {r.__module__} import {r.__name__}" for r in replies - {str})
    text = _HEAD.format(named=", ".join(_NAMED.values()), replies=imports)
    text += "".join(f"\n{line}" for name, verb in VERBS.items() for line in _method(name, verb))
    return _ruff("format", text=_ruff("check", "--select=I", "--fix", text=text))


def _method(name: str, verb: Verb) -> Iterator[str]:
    fields = schema_of(verb.arguments, with_rare=True)["properties"]
    first = verb.arguments.positional

    def head(reply: str, **changed: Any) -> str:
        return f"    def {name}({_parameters(verb, fields | changed)}) -> {reply}:"

    reply = verb.reply.__name__
    if first and verb.other_replies:
        usual = [value for value in fields[first]["enum"] if value not in verb.other_replies]
        cases = [([value], other.__name__) for value, other in verb.other_replies.items()]
        cases.append((usual, reply))
        for values, given in cases:
            yield "    @overload"
            yield head(given, **{first: {"enum": values}}) + " ..."
        reply = " | ".join(given for _, given in cases)
    yield "    @verb"
    yield head(reply)
    yield f'        """{verb.summary}\n\n        Args:'
    for argument, field in fields.items():
        if meaning := field.get("description"):
            yield textwrap.fill(
                f"{argument}: {meaning}", 100, initial_indent=" " * 12, subsequent_indent=" " * 16
            )
    yield '        """'


def _parameters(verb: Verb, fields: dict[str, Any]) -> str:
    hints = get_type_hints(verb.arguments, include_extras=True)

    def parameter(name: str) -> str:
        declared, hint = verb.arguments.model_fields[name], _type(fields[name])
        if name == "project":
            hint = "StrPath"
        elif When in get_args(hints[name]):
            hint = "str | date"
        if declared.is_required():
            return f"{name}: {hint}"
        default = () if declared.default == [] else declared.default
        return f"{name}: {hint}{' | None' if default is None else ''} = {default!r}"

    unnamed = [name for name in (verb.arguments.positional, *verb.further) if name]
    named = (name for name in fields if name not in unnamed)
    return ", ".join(["self", *map(parameter, unnamed), "*", *map(parameter, named)])


def _type(field: dict[str, Any]) -> str:
    if "enum" in field:
        return _NAMED.get(tuple(field["enum"])) or f"Literal{field['enum']}"
    if "items" in field:
        item = _type(field["items"])
        return f"OneOrMany[{'str | ' if field['items']['type'] == 'object' else ''}{item}]"
    return _TYPES[field["type"]]


def _ruff(*arguments: str, text: str) -> str:
    command = [sys.executable, "-m", "ruff", *arguments, "--quiet", "--stdin-filename", __file__]
    return subprocess.check_output(command, input=text, encoding="utf-8")
