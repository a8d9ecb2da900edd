"""`carryover key`."""

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import say
from carryover.memory import Memory
from carryover.model.replies import day


@click.group("key")
def command() -> None:
    """Manage the keys that `serve --http` accepts."""


@command.command()
@click.argument("name")
@click.option("--workspace", help="The one workspace that it opens. Default: default.")
@click.option(
    "--person",
    help="Whose it is. A person's keys share their conversations and preferences. Default: NAME.",
)
@click.option("--read-only", is_flag=True, help="Allow only the tools that change nothing.")
def create(name: str, workspace: str | None, person: str | None, read_only: bool) -> None:
    """Print a new key. It can't be shown again."""
    with Memory() as memory:
        say(memory.keys.create(name, workspace=workspace, read_only=read_only, person=person))


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the keys' names and what they allow."""
    with Memory() as memory:
        keys = memory.keys.all()
    show({"keys": [key._asdict() | {"created": day(key.created)} for key in keys]}, as_json)


@command.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Stop a key from working, on every server."""
    with Memory() as memory:
        memory.keys.revoke(name)
    say(f"Revoked {name}.")
