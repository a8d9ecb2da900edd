"""`carryover ui`."""

import sys
import threading
import webbrowser

import click

from carryover.memory import Memory


@click.command("ui")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(port: int, no_browser: bool) -> None:
    """Browse, search and correct the memory in a web page."""
    from carryover.web.run import serve_page

    def announce(url: str, single_use_url: str) -> None:
        click.echo(url)
        if sys.stderr.isatty():
            click.echo("Press Ctrl+C to stop.", err=True)
        if not no_browser:
            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=(single_use_url,), daemon=True).start()

    with Memory() as memory:
        serve_page(memory, port, announce)
