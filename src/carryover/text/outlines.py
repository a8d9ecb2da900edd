"""Markdown as a list of parts, and back.

A scene or a persona is never stored whole. Each bullet and paragraph is an entry of its own, so one
can be withheld or erased with its source while the rest stand.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from carryover.model.records import Entry, Metadata

Form = Literal["bullet", "paragraph", "summary"]

_HEADING = r"(#{1,6})[ \t]+\S"
_BOLD_HEADING = r"\*\*[^*]{1,80}\*\*:?"
_BULLET = r"(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)"
_CITED_ID = r"[0-9a-f]{12}(?:[0-9a-f]{20})?"
_FENCES = ("```", "~~~")
_DEEPEST = 7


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
    parts = []
    headings: tuple[str, ...] = ()
    for first, *rest in _blocks(markdown.removeprefix("\ufeff").splitlines()):
        opening = first.strip()
        if level := _level(opening):
            headings = (*(above for above in headings if _level(above) < level), opening)
            continue
        marker = re.match(_BULLET, opening)
        text, cites = _without_citation(
            "\n".join([opening[marker.end() if marker else 0 :], *rest])
        )
        indent = len(first) - len(first.lstrip()) if marker else 0
        if text:
            parts.append(Part(text, "bullet" if marker else "paragraph", headings, indent, cites))
    return parts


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


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=position_of)


def position_of(entry: Entry) -> int:
    return int(_layout(entry).get("position", 0))


def _layout(entry: Entry) -> Metadata:
    layout: Metadata = entry.metadata.get("outline", {})
    return layout


def _blocks(lines: list[str]) -> Iterator[list[str]]:
    """The lines of each heading, bullet and paragraph. Fenced code stays in one piece."""
    block: list[str] = []
    fenced = False
    for line in lines:
        text = line.strip()
        is_gap = not text.strip("-=_* ")
        if not fenced and (is_gap or _level(text) or re.match(_BULLET, text)):
            if block:
                yield block
            block = []
        if not fenced and _level(text):
            yield [line]
        elif fenced or not is_gap:
            block.append(line.rstrip())
        if text.startswith(_FENCES) and text.count(text[:3]) == 1:
            fenced = not fenced
    if block:
        yield block


def _level(line: str) -> int:
    """The depth of a heading, or 0 for any other line."""
    if heading := re.match(_HEADING, line):
        return len(heading[1])
    return _DEEPEST if re.fullmatch(_BOLD_HEADING, line) else 0


def _without_citation(text: str) -> tuple[str, tuple[str, ...]]:
    cites: list[str] = []
    end = len(text.rstrip())
    while (start := text.rfind("[", 0, end)) >= 0:
        inside = text[start + 1 : end].rstrip(". ")
        ids = inside[:-1].replace(",", " ").split()
        if not (inside.endswith("]") and ids and all(re.fullmatch(_CITED_ID, i) for i in ids)):
            break
        cites += reversed(ids)
        end = start
    return text[:end].strip(), tuple(reversed(cites))


def _section(parts: list[Part]) -> str:
    lines = []
    for before, part in zip([None, *parts], parts, strict=False):
        if before and not before.form == part.form == "bullet":
            lines.append("")
        lines.append(f"{' ' * part.indent}- {part.text}" if part.form == "bullet" else part.text)
    return "\n".join(lines)
