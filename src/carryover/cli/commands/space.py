"""`carryover space`."""

from collections.abc import Callable

import click

from carryover.cli.rendering import json_option, records, show
from carryover.cli.terminal import can_ask, say
from carryover.entries.context import Context
from carryover.memory import Memory, context_of
from carryover.model.replies import Reply
from carryover.spaces.join import Invitation, create_space, join_space, leave_space, list_spaces
from carryover.spaces.share import preview_share, refusal, share_topic, unshare_topic
from carryover.spaces.sync import sync_spaces

_topic_option = click.option("--topic", required=True, help="A topic's name or id.")
_project_option = click.option("--project", help="The topic's project. Default: this folder's.")


@click.group("space")
def command() -> None:
    """Share memory with a team, or between your machines, through a git remote."""


def _entering(verb: str, enter: Callable[[Context, Invitation], Reply], about: str) -> None:
    @command.command(verb, help=f"{about} NAME is what you call it; REMOTE is a git URL or path.")
    @click.argument("name")
    @click.argument("remote")
    @click.option("--personal", is_flag=True, help="All your memory, for your own machines.")
    @click.option("--author", help="The name that teammates see. Default: git's user.name.")
    @click.option("--branch", help="Default: the remote's own default.")
    @json_option
    def run(
        name: str,
        remote: str,
        personal: bool,
        author: str | None,
        branch: str | None,
        as_json: bool,
    ) -> None:
        with Memory() as memory:
            given = Invitation(name, remote, personal, author, branch)
            show(enter(context_of(memory), given), as_json)


_entering("create", create_space, "Start a space in an empty repository.")
_entering("join", join_space, "Join a space, and take in what it holds.")


@command.command()
@click.argument("name")
@_topic_option
@_project_option
@click.option("--yes", is_flag=True, help="Share without asking.")
@json_option
def share(name: str, topic: str, project: str | None, yes: bool, as_json: bool) -> None:
    """Show what a topic would send to a team, and then send it."""
    with Memory(project=project) as memory:
        context = context_of(memory)
        plan = preview_share(context, name, topic)
        if "blocked" in plan:
            raise refusal(plan["blocked"])
        token = plan.pop("confirm")
        if not yes:
            show(plan, as_json)
            if as_json or not can_ask():
                click.echo("Nothing was shared. Add --yes to share this.", err=True)
                return
            click.confirm("Share this?", abort=True)
        show(share_topic(context, name, topic, token), as_json)


@command.command()
@click.argument("name")
@_topic_option
@_project_option
@click.option("--yes", is_flag=True, help="Changes nothing: unsharing never asks.")
@json_option
def unshare(name: str, topic: str, project: str | None, yes: bool, as_json: bool) -> None:
    """Stop syncing a topic. What was sent stays with the team."""
    with Memory(project=project) as memory:
        show(unshare_topic(context_of(memory), name, topic), as_json)


@command.command()
@click.argument("name", required=False)
@click.option("--seconds", type=click.IntRange(min=1), help="Stop after this long.")
@json_option
def sync(name: str | None, seconds: int | None, as_json: bool) -> None:
    """Send and receive changes now, for one space or all. Being offline is no failure."""
    with Memory() as memory:
        context = context_of(memory)
        outcomes = sync_spaces(context, name, seconds or float("inf"))
        context.catch_up(limit=None)
    _show_spaces(outcomes, as_json)
    if any(outcome["state"] not in ("ok", "offline", "busy") for outcome in outcomes):
        raise click.exceptions.Exit(1)


@command.command()
@click.argument("name")
@json_option
def leave(name: str, as_json: bool) -> None:
    """Stop syncing a space, and delete its local clone. Your entries stay."""
    with Memory() as memory:
        show(leave_space(context_of(memory), name), as_json)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List your spaces, their topics, and how each last synced."""
    with Memory() as memory:
        _show_spaces(list_spaces(context_of(memory)), as_json)


def _show_spaces(rows: list[Reply], as_json: bool) -> None:
    if as_json:
        show({"spaces": rows}, as_json)
    elif rows:
        records(rows)
    else:
        say("No spaces yet. Start one with `carryover space create NAME REMOTE`.")
