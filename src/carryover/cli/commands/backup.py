"""`carryover backup`."""

from pathlib import Path

import click

from carryover.cli.rendering import json_option, show
from carryover.memory import Memory, context_of
from carryover.operations.backups import backup


@click.command("backup")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace the file at PATH if there is one.")
@json_option
def command(path: Path | None, force: bool, as_json: bool) -> None:
    """Copy the whole store to a file or folder. Safe while clients are running.

    With no PATH it goes to the backups folder, the only place where `forget` can reach it.
    """
    with Memory() as memory:
        reply = backup(context_of(memory), path and path.expanduser().absolute(), overwrite=force)
    show(reply if as_json else f"Backed up to {reply['path']}", as_json)
