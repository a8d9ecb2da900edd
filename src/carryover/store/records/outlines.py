"""What ranking needs to know of a text, at a fraction of the cost of its entry."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from carryover.model.filters import EntryFilter
from carryover.store.records.access import Access
from carryover.store.records.columns import batches, from_micros, marks
from carryover.store.records.entries import Selection, select

_OPENING_CHARS = 400
_REACH = 2


class Outline(NamedTuple):
    at: datetime | None
    by: str | None
    session: str | None
    is_turn: bool
    length: int
    opening: str
    topic_name: str | None
    # The texts of the turns around a turn in its session, the nearest first.
    before: tuple[int, ...]
    after: tuple[int, ...]


def outlines_of(access: Access, texts: Sequence[int], where: EntryFilter) -> dict[int, Outline]:
    """For the texts that pass the filter, with the turns around each that pass too."""
    chosen = select(access, where)
    steps = range(_REACH if where.kinds is None or "turn" in where.kinds else 0)
    turns = [_turn(chosen, side, step) for side in "<>" for step in steps]
    outlines = {}
    for batch in batches(texts):
        for text, at, by, session, kind, length, opening, topic, *around in access.connection.rows(
            "SELECT o.text, o.at, t.author, o.session, o.kind, LENGTH(t.content),"
            f" SUBSTR(t.content, 1, {_OPENING_CHARS}), topics.name{''.join(turns)}"
            f" FROM (SELECT e.workspace, e.key, e.at, e.session, e.kind, {chosen.text} AS text,"
            f" {chosen.topic} AS topic FROM {chosen.tables}"
            f" WHERE {chosen.condition} AND {chosen.text} IN ({marks(batch)})) o"
            " JOIN texts t ON t.key = o.text"
            " LEFT JOIN topics ON topics.workspace = o.workspace AND topics.id = o.topic",
            [*chosen.parameters * (len(turns) + 1), *batch],
        ):
            outlines[text] = Outline(
                None if at is None else from_micros(at),
                by,
                session,
                kind == "turn",
                length,
                opening,
                topic,
                tuple(filter(None, around[:_REACH])),
                tuple(filter(None, around[_REACH:])),
            )
    return outlines


def _turn(chosen: Selection, side: str, step: int) -> str:
    """A further column: the text of a turn on one side of the turn `o`, past `step` others."""
    return (
        f", CASE WHEN o.kind = 'turn' THEN (SELECT {chosen.text} FROM {chosen.tables}"
        f" WHERE {chosen.condition} AND e.session = o.session AND e.kind = 'turn'"
        f" AND e.key {side} o.key ORDER BY e.key {'DESC' if side == '<' else 'ASC'}"
        f" LIMIT 1 OFFSET {step}) END"
    )
