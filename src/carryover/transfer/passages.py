"""Cutting Markdown into passages that each make sense alone.

A bullet keeps what is nested under it, a numbered list stays whole, code stays with the sentence
before it, and a line that ends in a colon goes in front of each bullet that it leads into.
"""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Literal, NamedTuple

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_BOLD_HEADING = re.compile(r"\*\*([^*]{1,80}[^*.!])\*\*:?")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_BULLET = re.compile(r"[-*+•](?:\s+|$)")
_STEP = re.compile(r"\d{1,3}[.)]\s")
_FENCE = re.compile(r"(`{3,}+)[^`]*$|(~{3,})")
_BELOW_HEADINGS = 7
# Past this, the steps of a list are more use one by one.
_STEPS_CHARS = 2_000
_LEAD_CHARS = 300

_Form = Literal["heading", "bullet", "step", "code", "text"]


class Passage(NamedTuple):
    text: str
    line: int
    # Those above it, the outermost first.
    headings: tuple[str, ...]
    # What goes in front of it.
    lead: str = ""


class _Block(NamedTuple):
    form: _Form
    line: int
    lines: list[str]
    level: int = 0


def title_and_passages(lines: list[str], first_line: int = 1) -> tuple[str | None, list[Passage]]:
    """The title is an opening heading of the first level, if there is no other of that level."""
    blocks = list(_joined(_Cutter().blocks(lines, first_line)))
    if blocks and blocks[0].level == 1 and sum(block.level == 1 for block in blocks) == 1:
        return blocks[0].lines[0], list(_passages(blocks[1:]))
    return None, list(_passages(blocks))


class _Cutter:
    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._fence = ""
        self._in_comment = False
        self._after_gap = True
        # How far the open list item's own marker is indented.
        self._indent = 0

    def blocks(self, lines: list[str], first_line: int) -> list[_Block]:
        for number, line in enumerate(lines, first_line):
            text = line.strip()
            if self._fence:
                self._blocks[-1].lines.append(line.rstrip())
                if text.startswith(self._fence) and not text.strip(self._fence[0]):
                    self._fence = ""
            elif self._in_comment or text.startswith("<!--"):
                _, closed, rest = text.partition("-->")
                self._in_comment = not closed
                self._take(rest.strip(), number)
            else:
                self._take(line.expandtabs(4).rstrip(), number)
        return self._blocks

    def _take(self, line: str, number: int) -> None:
        text = line.lstrip()
        last = self._blocks[-1] if self._blocks else None
        runs_on = last is not None and not self._after_gap
        indent = len(line) - len(text)
        if last and runs_on and _is_underlined(last, text):
            self._blocks[-1] = last._replace(form="heading", level=1 if text[0] == "=" else 2)
        elif not text.strip("-*_= "):
            self._after_gap = True
            return
        elif last and last.form in ("bullet", "step") and indent >= self._indent + 2:
            last.lines.extend([""] * self._after_gap + [line[self._indent :]])
        elif block := _opened_by(line, number):
            self._blocks.append(block)
            self._indent = indent
        elif last and runs_on and last.form not in ("heading", "code"):
            last.lines.append(line)
        else:
            self._blocks.append(_Block("code" if indent >= 4 else "text", number, [line]))
        if fence := _FENCE.match(text):
            self._fence = fence[1] or fence[2]
        self._after_gap = False


def _is_underlined(block: _Block, by: str) -> bool:
    is_short = len(block.lines) == 1 and not block.lines[0].endswith((".", "!"))
    return block.form == "text" and is_short and bool(_UNDERLINE.fullmatch(by))


def _opened_by(line: str, number: int) -> _Block | None:
    text = line.lstrip()
    if heading := _HEADING.match(line):
        title = heading[2].rstrip("#").rstrip() if heading[2].endswith(" #") else heading[2]
        return _Block("heading", number, [title.removesuffix(" ##")], len(heading[1]))
    if bold := _BOLD_HEADING.fullmatch(text):
        return _Block("heading", number, [bold[1]], _BELOW_HEADINGS)
    if _BULLET.match(text) or _STEP.match(text):
        return _Block("bullet" if _BULLET.match(text) else "step", number, [text])
    return _Block("code", number, [line]) if _FENCE.match(text) else None


def _joined(blocks: list[_Block]) -> Iterator[_Block]:
    held: _Block | None = None
    size = 0
    for block in blocks:
        if held and _continues(held, block) and size < _STEPS_CHARS:
            held.lines.extend(block.lines)
            held = held._replace(form="step") if block.form == "step" else held
        else:
            if held:
                yield held
            held, size = block, 0
        size += sum(map(len, block.lines))
    if held:
        yield held


def _continues(before: _Block, block: _Block) -> bool:
    if before.form == "heading":
        return False
    announced = before.form == "text" and before.lines[-1].endswith(":")
    if block.form == "step":
        return announced or (before.form == "step" and not block.lines[0].startswith("1. "))
    return block.form == "code" or (announced and block.form == "text")


def _passages(blocks: list[_Block]) -> Iterator[Passage]:
    above: list[_Block] = []
    lead = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        text = dedent("\n".join(block.lines)).strip()
        if block.form == "heading":
            above = [*(each for each in above if each.level < block.level), block]
            lead = ""
            # A line in bold with nothing under it is a statement, not a heading.
            if block.level < _BELOW_HEADINGS or (following and following.form != "heading"):
                continue
            above.pop()
        headings = tuple(each.lines[0].strip("*_: ") for each in above)
        if block.form == "bullet":
            first, *rest = block.lines
            text = "\n".join([_BULLET.sub("", first, 1), dedent("\n".join(rest))]).strip()
            yield Passage(text, block.line, headings, lead)
            continue
        leads = text.rstrip("*").endswith(":") and len(text) <= _LEAD_CHARS
        lead = text if leads and following and following.form == "bullet" else ""
        if not lead:
            yield Passage(text, block.line, headings)
