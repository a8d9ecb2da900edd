"""`carryover restore`."""

from pathlib import Path

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import can_ask
from carryover.memory import Memory
from carryover.model.errors import InvalidInput
from carryover.text.quoting import counted


@click.command("restore")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@json_option
def command(path: Path, yes: bool, as_json: bool) -> None:
    """Replace the whole store with a backup. Safe while clients are running.

    The store as it is now is kept. If it can be read, what has since been forgotten, revoked,
    turned off or unshared stays so.
    """
    path = path.expanduser().absolute()
    if not yes and path.is_file():
        if not can_ask():
            raise InvalidInput("Not restored, as there is no terminal to ask in. Add --yes.")
        click.confirm(f"Replace every memory with those in {path}?", abort=True, err=True)
    with Memory() as memory:
        reply = memory.admin.restore(path)
    entries = counted(reply["entries"], "active entry", "active entries")
    lines = [f"Restored {entries} from {reply['restored']}"]
    if "previous" in reply:
        lines.append(f"The store as it was is kept at {reply['previous']}")
    if "warning" in reply:
        lines.append(reply["warning"])
    show(reply if as_json else "\n".join(lines), as_json)
