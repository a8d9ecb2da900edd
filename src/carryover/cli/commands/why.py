"""`carryover why`."""

from collections.abc import Iterator
from datetime import datetime

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import say
from carryover.memory import Memory
from carryover.model.replies import Reply

_WHEN = {
    "start": "at the start of a session",
    "subagent": "for a subagent",
    "prompt": "with a prompt",
    "failure": "after a failed command",
    "guard": "when a guard fired",
    "note": "with a tool call",
}
_DETAILS = {"Now": "content_now", "Why": "why", "From": "source", "Retract": "retract"}


@click.command("why")
@click.argument("entry", metavar="[ID]", required=False)
@click.option("--limit", type=click.IntRange(1), default=5, help="How many injections. Default: 5.")
@json_option
def command(entry: str | None, limit: int, as_json: bool) -> None:
    """Show what hooks lately gave your agents here, and why.

    With an entry's ID, show when that entry was injected, in any project.
    """
    with Memory() as memory:
        reply = memory.browse.why(entry, limit)
    if as_json:
        show(reply, as_json)
    elif reply["injections"]:
        show("\n\n".join("\n".join(_lines(each)) for each in reply["injections"]), as_json)
    elif entry:
        say("No hook has injected this entry lately.")
    else:
        say("No hook has injected anything here lately. `carryover doctor` checks them.")


def _lines(injection: Reply) -> Iterator[str]:
    at = datetime.fromisoformat(injection["at"]).astimezone()
    yield f"{at:%Y-%m-%d %H:%M}  {injection['client']}, {_WHEN[injection['occasion']]}"
    for row in injection["entries"]:
        status = f"({row['status']})" if "status" in row else ""
        yield f"  [{row['entry_id']}] {' '.join(filter(None, [status, row.get('content')]))}"
        for label, field in _DETAILS.items():
            if field in row:
                yield f"      {label + ':':<9}{row[field]}"
