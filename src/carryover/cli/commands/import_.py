"""`carryover import`."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any

import click

from carryover.cli.rendering import json_option, show
from carryover.cli.terminal import progress_bar
from carryover.memory import Memory
from carryover.model.formats import IMPORT_FORMATS

_COUNTS = {
    "created": "new",
    "updated": "updated",
    "duplicates": "already here",
    "skipped": "skipped",
}


@click.command("import")
@click.argument("path", required=False, type=click.Path(allow_dash=True))
@click.option(
    "--format",
    "format_name",
    metavar="NAME",
    help=f"{', '.join(IMPORT_FORMATS)}. Default: detected.",
)
@click.option("--project", help="The project for memories that name none. Default: this one.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="How to read 03/04/2026, where the file doesn't show it.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")
@click.option("--undo", metavar="RUN", help="Take back the import with this id.")
@json_option
def command(
    path: str | None,
    format_name: str | None,
    project: str | None,
    date_order: str | None,
    dry_run: bool,
    undo: str | None,
    as_json: bool,
) -> None:
    """Bring in memories from a file or folder, or with - from standard input.

    The source is never changed, and importing it again adds nothing.
    """
    if undo and not (path or format_name or project or dry_run):
        with Memory() as memory:
            undone = memory.undo_import(undo)
        counts = "{removed:,} removed, {restored:,} restored, {kept:,} kept as edited or pinned"
        show(undone if as_json else f"Import undone: {counts.format_map(undone)}.", as_json)
        return
    if undo or not path:
        raise click.UsageError("Give either a PATH to import, or --undo RUN alone.")
    with Memory() as memory, _source(path) as source, progress_bar() as progress:
        reply = memory.import_file(
            source,
            format_name,
            dry_run=dry_run,
            project=project,
            date_order=date_order,
            progress=progress,
        )
    show(reply if as_json else "\n".join(_summary(reply)), as_json)


def _summary(reply: Mapping[str, Any]) -> Iterator[str]:
    counts = ", ".join(f"{reply[name]:,} {label}" for name, label in _COUNTS.items())
    others = "".join(f"; {name}: {reply[name]:,}" for name in ("topics", "links") if name in reply)
    opening = "Dry run of" if reply.get("dry_run") else "Imported"
    yield f"{opening} {reply['format']}: {counts}{others}."
    for label, listed, counted in (
        ("Skipped", "skips", "skipped"),
        ("Check", "warnings", "warned"),
    ):
        rows = reply.get(listed, [])
        yield from (f"  {label} {row['where']}: {row['reason']}" for row in rows)
        if reply.get(counted, 0) > len(rows):
            yield f"  And {reply[counted] - len(rows):,} more."
    if "retired" in reply:
        ids = ", ".join(reply["retired_entries"][:10]) + (", …" if reply["retired"] > 10 else "")
        yield f"Retired {reply['retired']:,} that the source no longer has: {ids}"
    if "redacted" in reply:
        yield f"Credentials taken out: {', '.join(reply['redacted'])}."
    if "keyword_only" in reply:
        yield "With no model, they are found by keyword only. Run `carryover doctor --fix`."
    if "run" in reply:
        yield f"To take it back: carryover import --undo {reply['run']}"


@contextmanager
def _source(path: str) -> Iterator[Path]:
    if path != "-":
        yield Path(path)
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as file:
            copyfileobj(sys.stdin.buffer, file)
        yield copy
