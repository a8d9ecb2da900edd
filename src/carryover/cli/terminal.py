"""Writing for a person at a terminal, or plainly for a pipe. No text can control the terminal."""

import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import click

from carryover.text.quoting import printable

Tone = Literal["plain", "strong", "faint", "good", "warning", "bad"]

_STYLES: dict[Tone, dict[str, Any]] = {
    "strong": {"bold": True},
    "faint": {"dim": True},
    "good": {"fg": "green"},
    "warning": {"fg": "yellow"},
    "bad": {"fg": "red"},
}
_WIDEST = 110


def say(text: str = "", tone: Tone = "plain", indent: int = 0, label: str = "") -> None:
    """`label` stands in the indent of the first line. Only a terminal's lines are wrapped."""
    lines = printable(text).split("\n")
    if indent and sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, _WIDEST) - indent, 20)
        lines = [part for line in lines for part in _wrapped(line, width)]
    for number, line in enumerate(lines):
        line = (printable(label) if number == 0 else "").ljust(indent) + line
        click.echo(toned(line, tone))


def toned(text: str, tone: Tone) -> str:
    return click.style(text, **_STYLES[tone]) if tone != "plain" and _colours() else text


def complain(message: str) -> None:
    click.echo(f"Error: {printable(message)}", err=True)


def can_ask() -> bool:
    """Whether a person is at standard input, which may even be closed."""
    return sys.stdin is not None and sys.stdin.isatty()


def advise(text: str) -> None:
    """A hint for a person, which a pipe doesn't get."""
    if sys.stdout.isatty():
        say(text, "faint")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In a pipe, a line for each row with tabs between its cells."""
    cells = [[" ".join(printable(str(cell)).split()) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        click.echo("\n".join("\t".join(line) for line in (header, *cells)))
        return

    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="dim")
    for place, name in enumerate(header):
        is_number = all(isinstance(row[place], int | float) for row in rows)
        # An id that is cut or broken in two can't be copied.
        is_short = all(len(line[place]) <= 20 for line in cells)
        justify: Literal["left", "right"] = "right" if is_number else "left"
        grid.add_column(name.upper(), justify=justify, no_wrap=is_short, overflow="fold")
    for line in cells:
        grid.add_row(*map(Text, line))
    Console(color_system="auto" if _colours() else None).print(grid)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )


def _wrapped(line: str, width: int) -> list[str]:
    return textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False) or [""]


def _colours() -> bool:
    is_refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not is_refused
