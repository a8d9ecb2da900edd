"""`carryover backup`."""

import os
from pathlib import Path

import click

from carryover.cli.rendering import json_option, show
from carryover.memory import Memory


@click.command("backup")
@click.argument("path", required=False, type=click.Path())
@click.option("--force", is_flag=True, help="Replace the file at PATH if there is one.")
@click.option("--daily", is_flag=True, help="Only make today's daily backup, if there is none.")
@json_option
def command(path: str | None, force: bool, daily: bool, as_json: bool) -> None:
    """Copy the whole store to a file or folder. Safe while clients are running.

    With no PATH it goes to the backups folder, the only place where `forget` can reach it.
    """
    if daily:
        if path or as_json:
            raise click.UsageError("--daily takes neither a PATH nor --json.")
        with Memory() as memory:
            memory.admin.back_up_daily()
        return
    target = Path(path).expanduser().absolute() if path else None
    is_folder = bool(path and path.endswith(("/", os.sep)))
    with Memory() as memory:
        reply = memory.admin.backup(target, overwrite=force, is_folder=is_folder)
    show(reply if as_json else f"Backed up to {reply['path']}", as_json)
