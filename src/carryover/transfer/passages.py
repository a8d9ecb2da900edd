"""Cutting a document into passages, each with all that gives it its meaning.

That is every heading above it, the status and the opening words of those sections, the paragraph
that leads into it, and its table's header. Where each comes from is told by the document's shape,
so a ban stays a ban in any language.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from carryover.model.records import Status
from carryover.text.markdown import LISTS, Block, end_of, start_of
from carryover.text.quoting import preview
from carryover.transfer.decisions import status_in, status_line
from carryover.transfer.sections import Section, announces, rows_of, sections_of

CHECKBOX = re.compile(r"\[([ xX])\]\s+")

# Past these, the steps of a list and the bullets under a bullet are more use one by one.
_STEPS_CHARS, _BULLET_CHARS = 2_000, 500
_LEAD_CHARS = 300
# "For example:" says too little to lead into a list alone.
_BARE_LEAD_CHARS = 24
_JOINING_CHARS = 32
# What opens a whole document is seldom about each line of it, unless it is this brief.
_OPENING_CHARS, _SECTION_OPENING_CHARS = 80, 200
_STATEMENT_WORDS = 5
_DATE_LINE = re.compile(r"\W*\w+\W*\d{4}-\d\d-\d\d\W*")
# Between paragraphs, nothing but a colon or such a word shows that one leads into the next.
_POINTS_ON = re.compile(
    r"(?i)the following|folgende|suivant|siguiente|seguinte|seguenti|следующ|以下|下記|如下|다음"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])")


class Passage(NamedTuple):
    text: str = ""
    # Counted from 0.
    line: int = 0
    # Those above it, the outermost first, and the same with what their sections say of all in them.
    headings: tuple[str, ...] = ()
    trail: tuple[str, ...] = ()
    lead: str = ""
    status: Status = "active"
    # In a decision record: what was decided, or what was weighed on the way.
    part: Literal["outcome", "deliberation"] | None = None
    # What all the parts of that record have in common.
    record: str = ""
    # A list of boxes of which none is ticked, and the passages that it would be as separate tasks.
    tasks: Sequence["Passage"] = ()


class Passages:
    def __init__(self, text: str, file_name: str = "") -> None:
        self._markdown, root = sections_of(text)
        self._file_name = file_name.casefold()
        only = root.parts[0] if len(root.parts) == 1 and not root.blocks else None
        # An opening heading of the first level, if there is no other of that level.
        self.title = only.title if only and only.level == 1 else None
        sections = list(root.walk())
        self.has_sections = sum(0 < each.level <= 6 for each in sections) > bool(self.title)
        day = re.search(r"\d{4}-\d\d-\d\d", self._text(only.blocks) + only.status) if only else None
        # The date under its title.
        self.day = day[0] if day else None
        found = self._of_section(root, Passage())
        self.all = [passage for passage in found if not _is_only_status(passage)]
        self.is_record = any(each.part or each.status != "active" for each in self.all)

    def _of_section(self, section: Section, above: Passage) -> Iterator[Passage]:
        blocks, said = section.blocks, [section.status]
        outcome = next((part for part in section.parts if part.is_outcome), None)
        if len(blocks) + len(section.parts) > 1 and (banner := self._banner(blocks)):
            blocks, said = blocks[1:], [*said, banner]
        status = status_in(section.status.partition(":")[2])
        above = above._replace(status=above.status if status == "active" else status)
        here = self._within(above, section, said)
        if not (blocks or section.parts) and _is_statement(section.title):
            yield above._replace(text=section.title, line=section.line)
        if outcome:
            above = above._replace(record=" ".join(here.trail) or self._file_name)
            yield from self._of_section(outcome, here._replace(part="outcome", record=above.record))
            said.append(self._gist(outcome))
            here = self._within(above._replace(part="deliberation"), section, said)
        opening = "" if outcome else self._opening(section, blocks)
        is_carried = opening.endswith((":", "：")) and opening == self._text(blocks[-1:])
        yield from self._of_blocks(blocks[:-1] if is_carried else blocks, here)
        inner = self._within(above._replace(part=here.part), section, [*said, opening])
        for part in section.parts:
            if part is not outcome:
                is_detail = inner.part == "outcome" and section.blocks and section.is_outcome
                yield from self._of_section(part, inner._replace(part=None) if is_detail else inner)

    def _within(self, above: Passage, section: Section, said: list[str]) -> Passage:
        names = (self._file_name, self._file_name.partition(".")[0])
        is_file_name = (
            section.level == 1 and section.title.casefold() in names and "." in section.title
        )
        notes = "; ".join(" ".join(each.split()).rstrip(".:") for each in said if each)
        crumb = (
            f"{'' if is_file_name else _shortened(section.title)} {notes and f'({notes})'}".strip()
        )
        is_heading = section.title and not (section.level == 1 and section.title == self.title)
        return above._replace(
            headings=(*above.headings, section.title) if is_heading else above.headings,
            trail=(*above.trail, crumb) if crumb else above.trail,
        )

    def _text(self, blocks: Sequence[Block]) -> str:
        return "\n".join(map(self._markdown.source, blocks))

    def _banner(self, blocks: list[Block]) -> str:
        """A short quotation that opens a section, as in "> Deprecated: don't follow this"."""
        text = self._text(blocks[:1]) if blocks and blocks[0].type == "blockquote" else ""
        return re.sub(r"(?m)^> ?", "", text) if len(text) <= _SECTION_OPENING_CHARS else ""

    def _opening(self, section: Section, blocks: list[Block]) -> str:
        """What a section says before its subsections, if that leads into them."""
        if not (blocks and section.parts):
            return ""
        last, whole = self._text(blocks[-1:]), self._text(blocks)
        if blocks[-1].type == "paragraph" and announces(last):
            return _shortened(last)
        if section.level <= 1:
            is_brief = len(whole.encode()) <= _OPENING_CHARS and not whole.startswith(
                ("@", "[", "!")
            )
            return whole if is_brief and not section.status else ""
        is_prose = all(block.type == "paragraph" for block in blocks)
        return _shortened(whole, _SECTION_OPENING_CHARS) if is_prose else ""

    def _gist(self, outcome: Section) -> str:
        blocks = outcome.text_blocks()
        text = self._text(blocks[: 2 if announces(self._text(blocks[:1])) else 1])
        gist = preview(_SENTENCE_END.split(text)[0], _SECTION_OPENING_CHARS)
        return f"{outcome.title}: {gist}" if outcome.title else gist

    def _of_blocks(self, blocks: Sequence[Block], here: Passage) -> Iterator[Passage]:
        """Paragraphs lead into the lists, tables, code and quotations that follow them."""
        runs = [list(run) for _, run in groupby(blocks, self._may_lead)]
        lead = ""
        for place, run in enumerate(runs):
            if not self._may_lead(run[0]):
                for block in run:
                    is_aside = block.type == "blockquote" and block is not run[0]
                    yield from self._of_block(block, here if is_aside else _led(here, lead))
                continue
            paragraphs = self._joined(run)
            if lead and _joins_lists(runs, place, paragraphs):
                # Its shape can't tell "And also:" from "Instead:", so the items get both leads,
                # in the document's order, and read as they do there.
                lead = _shortened(f"{lead} … {paragraphs[0].text}")
                continue
            leading = _leading([each.text for each in paragraphs]) if run is not runs[-1] else 0
            lead = "\n".join(each.text for each in paragraphs[len(paragraphs) - leading :])
            # A lead that its items carry whole needs no passage of its own.
            alone = len(paragraphs) - (leading if len(lead) <= _LEAD_CHARS else 0)
            yield from (here._replace(text=p.text, line=p.line) for p in paragraphs[:alone])
            lead = _shortened(lead)

    def _may_lead(self, block: Block) -> bool:
        is_quoted_lead = block.type == "blockquote" and announces(self._markdown.source(block))
        return block.type == "paragraph" or is_quoted_lead

    def _joined(self, paragraphs: list[Block]) -> list[Passage]:
        """One that ends in a colon stays with those that it announces."""
        joined: list[Passage] = []
        is_open = False
        for block in paragraphs:
            text = self._markdown.source(block)
            if is_open and (not announces(text) or announces(joined[-1].text)):
                joined[-1] = joined[-1]._replace(text=f"{joined[-1].text}\n{text}")
            else:
                joined.append(Passage(text, start_of(block)))
                is_open = announces(text) or bool(_POINTS_ON.search(text[-_OPENING_CHARS:]))
        return joined

    def _of_block(self, block: Block, here: Passage) -> Iterator[Passage]:
        whole = here._replace(text=self._markdown.source(block), line=start_of(block))
        if block.type == "table":
            (_, header), *rows = rows_of(block)
            for row, cells in rows:
                named = (f"{h}: {c}" if h else c for h, c in zip(header, cells, strict=False) if c)
                yield here._replace(text="; ".join(named), line=start_of(row))
            yield from () if rows else [whole]
        elif block.type not in LISTS:
            yield whole
        elif len(whole.text) > _STEPS_CHARS:
            yield from self._of_items(block, here)
        else:
            items = list(self._of_items(block, here))
            boxes = {box[1] if (box := CHECKBOX.match(item.text)) else None for item in items}
            if boxes == {" "}:
                yield whole._replace(tasks=items)
            elif boxes == {None} and (block.type == "ordered_list" or here.part):
                yield whole
            else:
                yield from items

    def _of_items(self, listed: Block, here: Passage) -> Iterator[Passage]:
        led = here
        for item in listed.children:
            text = self._markdown.source(item)
            number = f"{item.info}. " if item.info and not CHECKBOX.match(text) else ""
            own, *nested = item.children or [item]
            if len(nested) and len(text) > _BULLET_CHARS and own.type == "paragraph":
                first = number + self._markdown.source(item, end_of(own))
                if len(first) > _LEAD_CHARS:
                    yield led._replace(text=first, line=start_of(item))
                yield from self._of_blocks(nested, _led(led, _shortened(first)))
            elif not nested and announces(text) and item.next_sibling and not number:
                # Its bullets were meant to be under it.
                led = _led(here, text)
                if announces(self._markdown.source(item.next_sibling)):
                    yield here._replace(text=text, line=start_of(item))
            elif text:
                yield led._replace(text=number + text, line=start_of(item))


def _joins_lists(runs: list[list[Block]], place: int, paragraphs: list[Passage]) -> bool:
    """Whether a run is one line between two lists, and too short to lead into the second alone."""
    is_between = 0 < place < len(runs) - 1 and all(
        block.type in LISTS for block in (runs[place - 1][-1], runs[place + 1][0])
    )
    return is_between and len(paragraphs) == 1 and len(paragraphs[0].text) <= _JOINING_CHARS


def _leading(paragraphs: list[str]) -> int:
    """How many of them lead into a list. It may be the first of a few that says "never"."""
    last = paragraphs[-1]
    is_enough = announces(last) and len(last) > _BARE_LEAD_CHARS
    room = _OPENING_CHARS if is_enough else _LEAD_CHARS
    sizes = accumulate(map(len, reversed(paragraphs)))
    return max(sum(size <= room for size in sizes), 1)


def _led(passage: Passage, lead: str) -> Passage:
    return passage._replace(lead=f"{passage.lead} {lead}".strip())


def _is_only_status(passage: Passage) -> bool:
    """Such lines are already part of every other passage."""
    lines, trail = passage.text.split("\n"), " ".join(passage.trail)
    dates = [line for line in lines if passage.part and _DATE_LINE.fullmatch(line)]
    return all((status_line(line) or "\0") in trail for line in lines if line not in dates)


def _is_statement(heading: str) -> bool:
    """Some files give each rule as a heading, or as a comment that reads as one."""
    return heading.endswith((".", "!", "。")) or len(heading.split()) >= _STATEMENT_WORDS


def _shortened(text: str, most: int = _LEAD_CHARS) -> str:
    """The first sentence and the last. Of one that goes on and on, its two ends."""
    first, *rest = filter(None, _SENTENCE_END.split(text)) if len(text) > most else [text]
    ends = f"{first}{' … ' if rest[1:] else ' '}{''.join(rest[-1:])}".strip()
    return ends if len(ends) <= 2 * most else f"{ends[:most]} … {ends[-most:]}"
