"""A Markdown document as nested sections, each with the status that the document gives it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from carryover.text.markdown import (
    BOLD,
    CODE,
    LISTS,
    Block,
    Markdown,
    end_of,
    level_of,
    start_of,
    words_of,
)
from carryover.transfer.decisions import (
    is_outcome_label,
    is_status_label,
    status_in_title,
    status_line,
    successor_line,
)

_COMMENT = re.compile(r"(?ms)^[ \t]*<!--(?:(?!<!--).)*?-->|(?<!`)<!--(?:(?!<!--)[^\n])*?-->")
_LONE_TAG = re.compile(r"\s*<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?>\s*(<summary>.*)?")
_SUMMARY = re.compile(r"<summary>(.{0,300}?)</summary>")
# These lay a page out. Any other pair of tags, such as <never>, says what is between them.
_LAYOUT_TAGS = ("details", "div", "p", "center", "section", "picture", "a")
# As a heading's first character, these mark what was a tag.
_OPENS, _CLOSES = "\ue000", "\ue001"
_OPENING_BLOCKS, _DEEPEST_TAGS = 4, 20
_STATUS_CHARS = 160
_BARE_STATUS = re.compile(r"\W*[^\W\d]{1,16}(?: [^\W\d]{1,16})?\W*")
# Several fields on one line: "Date: 2026-05-08 | Status: Rejected".
_NEXT_FIELD = re.compile(r" [|·•] (?=[^|·•:：]{1,30}[:：])")


@dataclass
class Section:
    title: str = ""
    line: int = 0
    # 0 for the whole document, and for a pair of tags, which no heading ends.
    level: int = 0
    blocks: list[Block] = field(default_factory=list)
    parts: list["Section"] = field(default_factory=list)
    # As it is written: "Status: Superseded by 12".
    status: str = ""
    # Whether it says what was decided.
    is_outcome: bool = False

    def text_blocks(self) -> list[Block]:
        """Its own, or else those of its first part that has any."""
        return next((each.blocks for each in self.walk() if each.blocks), [])

    def walk(self) -> Iterator["Section"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def sections_of(text: str) -> tuple[Markdown, Section]:
    markdown = Markdown(_without_html(text))
    root = Section()
    above = [root]
    for block in markdown.blocks:
        if block.type == "heading":
            _enter(above, block)
            continue
        if above[-1].level == BOLD and _ends_bold_section(above[-1], block):
            above[-1] = Section(line=start_of(block), level=BOLD)
            above[-2].parts.append(above[-1])
        if block.type != "hr":
            above[-1].blocks.append(block)
    for section in list(root.walk()):
        section.status = _take_status(markdown, section)[:_STATUS_CHARS]
        _find_outcome(section)
        if any(part.is_outcome for part in section.parts):
            section.status = section.status or status_in_title(section.title)
        section.status = section.status or _likely_status(markdown, section)
    return markdown, root


def rows_of(table: Block) -> list[tuple[Block, list[str]]]:
    """With their cells, the header first."""
    rows = (row for part in table.children for row in part.children)
    return [(row, [words_of(cell) for cell in row.children]) for row in rows]


def plain(heading: str) -> str:
    return " ".join(heading.replace("**", "").split()).strip(":： ")


def _enter(above: list[Section], heading: Block) -> None:
    title, level = plain(words_of(heading)), level_of(heading)
    if title == _CLOSES:
        while len(above) > 1 and above.pop().level:
            pass
        return
    if title.startswith(_OPENS):
        title, level = title[1:], 0
    while level and above[-1].level >= level:
        above.pop()
    above[-1].parts.append(Section(title, start_of(heading), level))
    above.append(above[-1].parts[-1])


def announces(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "："))


def _ends_bold_section(section: Section, block: Block) -> bool:
    """A line in bold heads the list under it, but not the prose that goes on after that."""
    is_prose = block.type == "paragraph" and not announces(words_of(block))
    after_list = bool(section.blocks) and section.blocks[-1].type in LISTS
    return block.type == "hr" or (is_prose and after_list)


def _find_outcome(section: Section) -> None:
    """A part under such a heading, or in a record with none, a paragraph with such a label."""
    parts = [part for part in section.parts if part.text_blocks()]
    found = [part for part in parts if is_outcome_label(part.title)] or [
        part for part in parts if is_outcome_label(part.title, in_a_record=bool(section.status))
    ]
    if len(found) == 1 < len(section.parts) + bool(section.status):
        found[0].is_outcome = True
    elif section.status or section.level == 1:
        for block in (block for block in section.blocks if block.type == "paragraph"):
            label, *said = re.split("[:：]", words_of(block), maxsplit=1)
            if is_outcome_label(label) and "".join(said).strip("*_ "):
                section.blocks.remove(block)
                section.parts.append(Section(blocks=[block], is_outcome=True))
                return


def _without_html(text: str) -> str:
    """Outside code, comments go and pairs of tags become headings. Each line keeps its number."""
    if "<" not in text:
        return text
    blocks = (block for block in Markdown(text).walk() if block.type in CODE)
    code = {number for block in blocks for number in range(start_of(block), end_of(block))}

    kept, start, number = [], 0, 0
    for comment in _COMMENT.finditer(text):
        number += text.count("\n", start, comment.start())
        blank = "\n" * comment[0].count("\n")
        kept += [text[start : comment.start()], comment[0] if number in code else blank]
        start, number = comment.end(), number + len(blank)
    lines = "".join([*kept, text[start:]]).split("\n")
    opened: list[tuple[str, int]] = []
    for number, line in enumerate(lines):
        tag = None if number in code else _LONE_TAG.fullmatch(line)
        if tag and not tag[1]:
            opened = [*opened[-_DEEPEST_TAGS:], (tag[2], number)]
        elif tag and tag[2] in dict(opened):
            while (last := opened.pop())[0] != tag[2]:
                pass
            lines[last[1]] = f"# {_OPENS}{_title_of(lines, last[1], tag[2])}"
            lines[number] = f"# {_CLOSES}"
    return "\n".join(lines)


def _title_of(lines: list[str], start: int, tag: str) -> str:
    for number in (start, start + 1):
        if summary := _SUMMARY.search(lines[number]):
            lines[number] = ""
            return re.sub(r"<[^<>]*>", "", summary[1])
    return "" if tag in _LAYOUT_TAGS else lines[start].strip("<> \t")


def _take_status(markdown: Markdown, section: Section) -> str:
    """From a line near its start, or from a part, which is taken out if it says no more."""
    for place, part in enumerate(section.parts):
        lines = [line for block in part.blocks for line in _lines(markdown, block)]
        said = _said(markdown, part)
        if not said and (status := status_line(part.title)) and not part.parts:
            del section.parts[place]
            return status
        if said and not part.parts and is_status_label(part.title):
            labelled = next(filter(None, map(status_line, lines)), None)
            if len(said) <= _STATUS_CHARS and not labelled:
                return f"{section.parts.pop(place).title}: {said}"
            status = labelled or f"{part.title}: {_unmarked(''.join(lines[:1]))}"
            return _with_successor(status, lines)
    opening = [_lines(markdown, block) for block in section.blocks[:_OPENING_BLOCKS]]
    status = next(filter(None, map(status_line, chain(*opening))), "")
    # Further down, "Superseded by" may be about one paragraph.
    return _with_successor(status, chain(*opening[: 2 if status or section.level == 1 else 1]))


def _with_successor(status: str, lines: Iterable[str]) -> str:
    successor = _unmarked(next(filter(None, map(successor_line, lines)), ""))
    if successor in status:
        return status
    return f"{status[: _STATUS_CHARS // 2]}. {successor}" if status else f"Status: {successor}"


def _likely_status(markdown: Markdown, section: Section) -> str:
    """A first section of a word or two may be the status, in any language."""
    if section.level != 1 or len(section.parts) < 2:
        return ""
    first = section.parts[0]
    is_prose = all(block.type == "paragraph" for block in first.blocks)
    said = _said(markdown, first) if is_prose and not (first.parts or first.is_outcome) else ""
    return f"{first.title}: {said}" if _BARE_STATUS.fullmatch(said) else ""


def _said(markdown: Markdown, section: Section) -> str:
    return " ".join(_unmarked(". ".join(map(markdown.source, section.blocks))).split())


def _unmarked(text: str) -> str:
    return re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", text.replace("**", ""))


def _lines(markdown: Markdown, block: Block) -> list[str]:
    """Those that could give a status. One that is nested is about its item alone."""
    if block.type == "table":
        header, *rows = [cells for _, cells in rows_of(block)]
        pairs = zip(header, rows[0], strict=False) if len(rows) == 1 else rows
        return [": ".join(pair) for pair in pairs]
    text = "" if block.type in CODE else markdown.source(block).replace("\n: ", ": ")
    text = text if block.type in LISTS else _NEXT_FIELD.sub("\n", text)
    return [line for line in text.split("\n") if line and not line.startswith(" ")]
