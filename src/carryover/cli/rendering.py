"""Replies for people. Stored text passes through `printable`, so it can't control the terminal."""

import json
from collections.abc import Iterator
from typing import Any

import click

from carryover.domain.quoting import printable
from carryover.operations.replies import Reply

json_option = click.option("--json", "as_json", is_flag=True, help="Print the reply as JSON.")


def show(reply: Reply | str, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"briefing": reply} if isinstance(reply, str) else reply, indent=2))
    else:
        click.echo(printable(reply if isinstance(reply, str) else "\n".join(_outline(reply, ""))))


def _outline(value: Any, indent: str) -> Iterator[str]:
    for name, item in value.items():
        if isinstance(item, dict):
            yield f"{indent}{name}:"
            yield from _outline(item, f"{indent}  ")
        elif isinstance(item, list) and item and isinstance(item[0], dict):
            yield f"{indent}{name}:"
            for row in item:
                yield from _outline(row, f"{indent}  ")
                yield ""
        else:
            yield f"{indent}{name}: {', '.join(map(str, item)) if isinstance(item, list) else item}"
