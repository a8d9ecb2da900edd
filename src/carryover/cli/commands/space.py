"""`carryover space`."""

from collections.abc import Callable
from typing import Any, BinaryIO

import click

from carryover.cli import spaces
from carryover.cli.rendering import json_option, records, show
from carryover.cli.terminal import can_ask, say
from carryover.memory import Memory
from carryover.model.replies import Reply
from carryover.text.decoding import as_text

_KEY_FILE_BYTES = 64 * 1024

_topic_option = click.option("--topic", required=True, help="A topic's name or id.")
_project_option = click.option("--project", help="The topic's project. Default: this folder's.")


@click.group("space")
def command() -> None:
    """Share memory with a team, or between your machines, through a git remote."""


def _membership_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option("--branch", help="Default: the remote's own default."),
        click.option("--author", help="The name that teammates see. Default: git's user.name."),
        click.option("--personal", is_flag=True, help="All your memory, for your own machines."),
        click.argument("remote"),
        click.argument("name"),
    ):
        function = option(function)
    return function


@command.command()
@_membership_options
@click.option(
    "--encrypt/--no-encrypt",
    default=None,
    help="Keep the host from reading it. A terminal asks, for a personal space.",
)
def create(encrypt: bool | None, as_json: bool, **given: Any) -> None:
    """Start a space. NAME is what you call it; REMOTE is an empty repository's URL or path."""
    if encrypt is None and given["personal"] and can_ask():
        encrypt = click.confirm("Encrypt it, so that the host can't read it?", True, err=True)
    with Memory() as memory:
        reply = memory.spaces.create(encrypt=bool(encrypt), **given)
    key = None if as_json else reply.pop("key", None)
    _tell(reply, as_json, spaces.say_entered)
    if key:
        say("\nThis is the key, which is not shown again. Keep it in your password manager.")
        say("Joining needs it, in a file given with --key-file, and no backup holds it.")
        say(key, "strong")


@command.command()
@_membership_options
@click.option(
    "--key-file", type=click.File("rb"), help="Holds an encrypted space's key. - is standard input."
)
def join(key_file: BinaryIO | None, as_json: bool, **given: Any) -> None:
    """Join a space, and take in what it holds. NAME is what you call it; REMOTE is where it is."""
    key = (as_text(key_file.read(_KEY_FILE_BYTES)) or "") if key_file else None
    with Memory() as memory:
        _tell(memory.spaces.join(key=key, **given), as_json, spaces.say_entered)


@command.command()
@click.argument("name")
@_topic_option
@_project_option
@click.option("--yes", is_flag=True, help="Share without asking.")
@json_option
def share(name: str, topic: str, project: str | None, yes: bool, as_json: bool) -> None:
    """Show what a topic would send to a team, and then send it."""
    with Memory(project=project) as memory:
        plan = memory.spaces.preview(name, topic)
        # With no token, sharing says what stands in the way.
        token = plan.pop("confirm", "")
        if token and not yes:
            _tell(plan, as_json, spaces.say_plan)
            if as_json or not can_ask():
                click.echo("Nothing was shared. Add --yes to share this.", err=True)
                return
            click.confirm("Share this?", abort=True)
        _tell(memory.spaces.share(name, topic, token), as_json, spaces.say_shared)


@command.command()
@click.argument("name")
@_topic_option
@_project_option
@click.option("--yes", is_flag=True, help="Changes nothing: unsharing never asks.")
@json_option
def unshare(name: str, topic: str, project: str | None, yes: bool, as_json: bool) -> None:
    """Stop syncing a topic. What was sent stays with the team."""
    with Memory(project=project) as memory:
        _tell(memory.spaces.unshare(name, topic), as_json, spaces.say_unshared)


@command.command()
@click.argument("name", required=False)
@click.option("--seconds", type=click.IntRange(min=1), help="Stop after this long.")
@json_option
def sync(name: str | None, seconds: int | None, as_json: bool) -> None:
    """Send and receive changes now, for one space or all. Being offline is no failure."""
    with Memory() as memory:
        outcomes = memory.spaces.sync(name, seconds or float("inf"))
        memory.admin.embed_waiting()
    if as_json or not outcomes:
        _show_spaces(outcomes, as_json)
    else:
        for outcome in outcomes:
            spaces.say_synced(outcome)
    if any(outcome["state"] not in ("ok", "offline", "busy") for outcome in outcomes):
        raise click.exceptions.Exit(1)


@command.command()
@click.argument("name")
@json_option
def leave(name: str, as_json: bool) -> None:
    """Stop syncing a space, and delete its local clone. Your entries stay."""
    with Memory() as memory:
        _tell(memory.spaces.leave(name), as_json, spaces.say_left)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List your spaces, their topics, and how each last synced."""
    with Memory() as memory:
        _show_spaces(memory.spaces.all(), as_json)


def _tell(reply: Reply, as_json: bool, in_words: Callable[[Reply], None]) -> None:
    if as_json:
        show(reply, as_json)
    else:
        in_words(reply)


def _show_spaces(rows: list[Reply], as_json: bool) -> None:
    if as_json:
        show({"spaces": rows}, as_json)
    elif rows:
        records(rows)
    else:
        say("No spaces yet. Start one with `carryover space create NAME REMOTE`.")
