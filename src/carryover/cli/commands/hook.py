"""`carryover hook`, for the help alone: `__main__` runs it without importing click."""

import click

from carryover.clients.catalog import DEFAULT, NAMES


@click.command("hook")
@click.option("--client", type=click.Choice(NAMES), help="Whose event it is. Default: claude.")
@click.option("--home", metavar="FOLDER", help="The store's folder. Default: CARRYOVER_HOME.")
def command(client: str | None, home: str | None) -> None:
    """Handle one event of a client, given as JSON on standard input.

    Clients run this themselves once `carryover setup` has connected them. It exits 0 even if it
    fails. `carryover doctor` shows its failures, and `carryover why` what it injected.
    """
    from carryover.hooks.screen import run_hook

    run_hook(["--client", client or DEFAULT, *(["--home", home] if home else [])])
