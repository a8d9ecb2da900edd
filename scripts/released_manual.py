"""Records the examples and names of today's manual, which later versions must keep working."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

import carryover
from carryover import Memory, __version__
from carryover.arguments.schema import schema_of
from carryover.arguments.verbs import VERBS
from carryover.server.tool_sets import SETS, load_tool_sets
from carryover.system.settings import SECTIONS
from carryover.tools import NATIVE
from scripts.reference import DOCS, ROOT
from tests.support.examples import EXAMPLE, options_in
from tests.support.replies import fields_in

_METHODS = (*VERBS, "import_file", "undo_import", "export", "call", "close")


def record_manual(folder: Path) -> None:
    examples = "\n\n".join(_examples())
    (folder / f"{__version__}.md").write_text(f"{examples}\n", "utf-8")
    heading = f"# The names that the manual of {__version__} gives.\n\n"
    (folder / f"{__version__}.toml").write_text(heading + tomlkit.dumps(_names()), "utf-8")


def _examples() -> Iterator[str]:
    yield f"# The examples of the manual of {__version__}"
    yield "The blocks of a page run in order, in one scratch home. Never edit them."
    for page in (ROOT / "README.md", *sorted(DOCS.glob("*.md"))):
        if blocks := [found[0] for found in EXAMPLE.finditer(page.read_text("utf-8"))]:
            yield from (f"## {page.name}", *blocks)


def _names() -> dict[str, Any]:
    return {
        "settings": [key for section in SECTIONS.values() for key in section],
        "errors": [name for name in carryover.__all__ if name != "Memory"],
        "tool_sets": {name: [t.name for t in load_tool_sets(name)[0].tools] for name in SETS},
        "arguments": {
            name: list(inspect.signature(getattr(Memory, name)).parameters)[1:] for name in _METHODS
        },
        "choices": {name: _choices(verb.arguments) for name, verb in VERBS.items()},
        "reply_fields": {
            tool.name: sorted(set(fields_in(tool.output_schema)))
            for tool in NATIVE.tools
            if tool.output_schema
        },
        "options": _options(),
    }


def _choices(arguments: Any) -> dict[str, list[str]]:
    fields = schema_of(arguments, with_rare=True)["properties"]
    items = {name: field.get("items", field) for name, field in fields.items()}
    return {name: item["enum"] for name, item in items.items() if "enum" in item}


def _options() -> dict[str, list[str]]:
    page = (DOCS / "commands.md").read_text("utf-8")
    helps = re.findall(r"^#+ carryover (.+?)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    return {command: options_in(text) for command, text in helps}
