"""The bullets and paragraphs of a scene or a persona, from its Markdown."""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent
from typing import Literal

from carryover.text.markdown import LISTS, Block, Markdown, end_of, level_of, start_of

_Form = Literal["bullet", "paragraph"]

_CITED_ID = r"[0-9a-f]{12}(?:[0-9a-f]{20})?"


def parts_of(text: str) -> Iterator[tuple[str, _Form, tuple[str, ...], int, tuple[str, ...]]]:
    """The fields of each `outlines.Part`."""
    markdown, above = Markdown(dedent(text)), dict[int, str]()
    blocks = list(_opening_a_part(markdown, markdown.blocks))
    ends = [*map(start_of, blocks[1:]), len(markdown.lines)]
    for block, end in zip(blocks, ends, strict=False):
        first, *rest = markdown.lines[start_of(block) : end]
        if _is_heading(block):
            above = {level: line for level, line in above.items() if level < level_of(block)}
            above[level_of(block)] = first.strip()
        elif block.type != "hr":
            form: _Form = "bullet" if block.type == "list_item" else "paragraph"
            opening = markdown.source(block, start_of(block) + 1)
            if block.type == "heading":
                # A rule that is typed right under a paragraph makes a heading of it, by accident.
                rest = markdown.lines[start_of(block) + 1 : end_of(block) - 1]
            words, cites = _without_citation("\n".join([opening, *map(str.rstrip, rest)]))
            indent = len(first) - len(first.lstrip()) if form == "bullet" else 0
            if words:
                yield words, form, tuple(above.values()), indent, cites


def _is_heading(block: Block) -> bool:
    return block.type == "heading" and block.markup not in ("-", "=")


def _opening_a_part(markdown: Markdown, blocks: Iterable[Block]) -> Iterator[Block]:
    """A nested bullet is a part of its own. Code stays with the text that it follows directly."""
    for block in blocks:
        before = block.previous_sibling
        if block.type in LISTS:
            for item in block.children:
                yield item
                later = (child for child in item.children if start_of(child) > start_of(item))
                yield from _opening_a_part(markdown, later)
        elif (
            block.type in ("heading", "hr")
            or (before.type in ("heading", "hr") if before else block.level == 0)
            or not markdown.lines[start_of(block) - 1].strip()
        ):
            yield block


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
