"""`carryover maintain`."""

import click

from carryover.cli.rendering import json_option, show
from carryover.memory import Memory


@click.command("maintain")
@click.option("--dry-run", is_flag=True, help="Report, and change nothing.")
@click.option("--limit", type=click.IntRange(0), default=50, help="Rows in each list. Default 50.")
@json_option
def command(dry_run: bool, limit: int, as_json: bool) -> None:
    """List stale and conflicting entries and stored credentials, and prune dead links."""
    with Memory() as memory:
        show(memory.admin.maintain(dry_run=dry_run, limit=limit), as_json)
