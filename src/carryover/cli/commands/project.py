"""`carryover project`."""

import click

from carryover.cli.rendering import json_option, show
from carryover.memory import Memory
from carryover.model.records import ProjectMode

_MODES: dict[ProjectMode, str] = {
    "on": "Remember a project, or every project below a folder.",
    "isolated": "Remember a project, and show nothing of it from any other.",
    "off": "Store nothing more for a project. What it holds stays until you forget it.",
}


@click.group("project")
def command() -> None:
    """Choose which projects are remembered."""


def _mode_command(mode: ProjectMode) -> click.Command:
    @click.command(mode, help=f"{_MODES[mode]} PATH may also be a project's name or id.")
    @click.argument("path", required=False)
    @json_option
    def switch(path: str | None, as_json: bool) -> None:
        with Memory() as memory:
            show(memory.projects.set_mode(mode, path), as_json)

    return switch


for _mode in _MODES:
    command.add_command(_mode_command(_mode))


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the projects, and the folders that have a setting."""
    with Memory() as memory:
        show(memory.projects.all(), as_json)


@command.command("merge")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="INTO")
@json_option
def merge(source: str, target: str, as_json: bool) -> None:
    """Move all of one project into another, as after renaming its folder."""
    with Memory() as memory:
        show(memory.projects.merge(source, target), as_json)
