"""`carryover export`."""

import sys

import click

from carryover.cli.rendering import json_option, show
from carryover.memory import Memory
from carryover.model.formats import EXPORT_FORMATS


@click.command("export")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(EXPORT_FORMATS, case_sensitive=False),
    default="jsonl",
    help="jsonl, the default, loses nothing and can be imported. markdown is for reading.",
)
@click.option(
    "--output",
    "-o",
    metavar="PATH",
    help="A file, or a folder for Markdown notes. Default: standard output.",
)
@click.option("--project", help="Only this project. Default: the whole store.")
@json_option
def command(format_name: str, output: str | None, project: str | None, as_json: bool) -> None:
    """Write out everything that is remembered, isolated projects included."""
    with Memory() as memory:
        if not output or output == "-":
            memory.export(sys.stdout, format_name, project)
            return
        reply = memory.export(output, format_name, project)
    lines = [f"Exported to {output}. Entries: {reply['entries']:,}."]
    if edited := reply.get("edited"):
        lines += ["You have edited these, so they were left as they are:", *edited]
        lines += ["Delete one to have it written afresh. Until then it keeps what you forget."]
    show(reply if as_json else "\n".join(lines), as_json)
