"""Markdown as a tree of blocks, each with the lines that it was written on.

The parser is slow to import, so nothing that a hook loads may import this module.
"""

import re
from collections.abc import Iterator
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode

Block = SyntaxTreeNode

LISTS = ("bullet_list", "ordered_list")
CODE = ("fence", "code_block")
# The level of a heading that is only a line in bold.
BOLD = 7

_BOLD_LINE = re.compile(r"\*\*([^*]{0,80}[^*.!。])\*\*[:：]?\s*")
_TYPED_BULLET = re.compile(r"^([ \t]*)•(?=\s)", re.MULTILINE)


def _bold_heading(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """People head a list with a line in bold. It ranks below every real heading."""
    start = state.src.rfind("\n", 0, state.bMarks[line]) + 1
    bold = _BOLD_LINE.fullmatch(state.src, start, state.eMarks[line])
    if bold and not silent:
        state.line = line + 1
        state.push("heading_open", f"h{BOLD}", 1).map = [line, line + 1]
        state.push("inline", "", 0).content = bold[1]
        state.push("heading_close", f"h{BOLD}", -1)
    return bool(bold)


# HTML blocks would swallow the lists inside them, and link definitions would leave no block.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
_PARSER.enable("table").disable(["inline", "reference"])
_PARSER.block.ruler.after("heading", "bold", _bold_heading, {"alt": ["paragraph", "blockquote"]})


class Markdown:
    def __init__(self, text: str) -> None:
        self.lines = re.split(r"\r\n?|\n", text)
        as_parsed = _TYPED_BULLET.sub(r"\1-", "\n".join(self.lines))
        self.blocks = SyntaxTreeNode(_PARSER.parse(as_parsed)).children

    def source(self, block: Block, end: int | None = None) -> str:
        """As it was written, up to the line `end`, less its indent and a list item's marker."""
        lines = self.lines[start_of(block) : end_of(block) if end is None else end]
        if lines and block.type == "list_item":
            first = lines[0].lstrip()[len(block.info + block.markup) :]
            return f"{first.strip()}\n{_dedented(lines[1:])}".strip()
        return _dedented(lines).strip()

    def walk(self) -> Iterator[Block]:
        return (each for block in self.blocks for each in block.walk())


def start_of(block: Block) -> int:
    """Lines are counted from 0."""
    return block.map[0] if block.map else 0


def end_of(block: Block) -> int:
    return block.map[1] if block.map else 0


def words_of(block: Block) -> str:
    """The text of a heading, a paragraph or a table's cell."""
    return block.children[0].content


def level_of(heading: Block) -> int:
    return int(heading.tag[1])


def _dedented(lines: list[str]) -> str:
    return dedent("\n".join(line.rstrip() for line in lines))
