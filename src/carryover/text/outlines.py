"""Markdown as a list of parts, and back.

A scene or a persona is never stored whole. Each bullet and paragraph is an entry of its own, so one
can be withheld or erased with its source while the rest stand.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from carryover.model.records import Entry, Metadata

Form = Literal["bullet", "paragraph", "summary"]


class Part(NamedTuple):
    text: str
    form: Form = "bullet"
    # The heading lines above it, the outermost first.
    headings: tuple[str, ...] = ()
    indent: int = 0
    # The ids in brackets at its end, by which its author names its sources.
    cites: tuple[str, ...] = ()

    @property
    def titles(self) -> list[str]:
        return [" ".join(line.strip("#*_: \t").casefold().split()) for line in self.headings]


def parse(markdown: str) -> list[Part]:
    """Not for hooks: it imports the Markdown parser."""
    from carryover.text.outline_parts import parts_of

    return [Part(*fields) for fields in parts_of(markdown.removeprefix("\ufeff"))]


def render(parts: Iterable[Part]) -> str:
    sections: dict[tuple[str, ...], list[Part]] = {}
    for part in parts:
        sections.setdefault(part.headings, []).append(part)
    blocks: list[str] = []
    above: tuple[str, ...] = ()
    # What has no heading must come first, or it would read as part of another section.
    for headings in sorted(sections, key=bool):
        opened = [h for depth, h in enumerate(headings, 1) if headings[:depth] != above[:depth]]
        title = "\n\n".join(opened or headings[-1:])
        blocks.append(f"{title}\n{_section(sections[headings])}".lstrip("\n"))
        above = headings
    return "\n\n".join(blocks)


def layout_of(part: Part, position: int) -> Metadata:
    """What an entry keeps, beside its text, to be put back in its place."""
    place = {"position": position, "headings": list(part.headings), "indent": part.indent}
    return {"outline": {"form": part.form, **place}}


def part_of(entry: Entry) -> Part:
    layout = _layout(entry)
    headings = tuple(layout.get("headings", ()))
    return Part(entry.content, layout.get("form", "bullet"), headings, layout.get("indent", 0))


def is_summary(entry: Entry) -> bool:
    return entry.role == "scene" and part_of(entry).form == "summary"


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=position_of)


def position_of(entry: Entry) -> int:
    return int(_layout(entry).get("position", 0))


def _layout(entry: Entry) -> Metadata:
    layout: Metadata = entry.metadata.get("outline", {})
    return layout


def _section(parts: list[Part]) -> str:
    lines = []
    for before, part in zip([None, *parts], parts, strict=False):
        if before and not before.form == part.form == "bullet":
            lines.append("")
        lines.append(f"{' ' * part.indent}- {part.text}" if part.form == "bullet" else part.text)
    return "\n".join(lines)
