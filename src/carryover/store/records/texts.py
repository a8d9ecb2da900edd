"""The wordings of entries, which are what the search indexes hold."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.store.engine import Analyzer, KeywordIndex
from carryover.store.records.access import Access, Records
from carryover.store.records.columns import batches, from_micros, load, marks
from carryover.store.records.entries import Selection, select

_OPENING_CHARS = 400


class Wording(NamedTuple):
    text: int
    entry: Entry
    topic_name: str | None


class Outline(NamedTuple):
    """What ranking needs to know of a text, at a fraction of the cost of its entry."""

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


def worded_alike(one: Entry, other: Entry) -> bool:
    """Whether search would see two versions of an entry as the same text."""
    searchable = ("content", "title", "rationale", "tags", "entities", "topic", "by")
    return all(getattr(one, name) == getattr(other, name) for name in searchable)


class Texts(Records):
    """Serves the indexes, which span all projects, so the viewer narrows only `outline`."""

    def __init__(self, access: Access, keywords: KeywordIndex, analyze: Analyzer) -> None:
        super().__init__(access)
        self._keywords, self._analyze = keywords, analyze

    def add(self, entry: Entry) -> int:
        [(text,)] = self._insert("texts", "RETURNING key", author=entry.by, content=entry.content)
        names = self._rows(
            "SELECT name FROM topics WHERE workspace = ? AND id = ?", (self._workspace, entry.topic)
        )
        self._keywords.add(text, self._analyze(entry, names[0][0] if names else None))
        return int(text)

    def after(self, text: int, limit: int) -> list[Wording]:
        """The next texts in the order written, each with the first version that had it."""
        return self._select("t.key > ? ORDER BY t.key LIMIT ?", text, limit)

    def count_after(self, text: int) -> int:
        [(count,)] = self._rows(
            "SELECT COUNT(*) FROM texts WHERE workspace = ? AND key > ?", (self._workspace, text)
        )
        return int(count)

    def outline(
        self, texts: Sequence[int], where: EntryFilter, reach: int = 2
    ) -> dict[int, Outline]:
        """For the texts that pass the filter, with up to `reach` turns each way that pass too."""
        chosen = select(self._access, where)
        steps = range(reach if where.kinds is None or "turn" in where.kinds else 0)
        turns = [_turn(chosen, side, step) for side in "<>" for step in steps]
        outlines = {}
        for batch in batches(texts):
            for text, at, by, session, kind, length, opening, topic, *around in self._rows(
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
                    tuple(filter(None, around[:reach])),
                    tuple(filter(None, around[reach:])),
                )
        return outlines

    def reindex(self, topic: str) -> None:
        """Index a topic's texts again, since its name is among their keywords."""
        wordings = self._select("v.topic = ?", topic)
        self._keywords.remove([wording.text for wording in wordings])
        for text, entry, topic_name in wordings:
            self._keywords.add(text, self._analyze(entry, topic_name))

    def reindex_all(self) -> int:
        """Rebuild the keyword index from the texts, and return how many there are."""
        self._keywords.clear()
        last = 0
        while wordings := self.after(last, 500):
            for last, entry, topic_name in wordings:
                self._keywords.add(last, self._analyze(entry, topic_name))
        return self.count_after(0)

    def _select(self, tail: str, *parameters: object) -> list[Wording]:
        rows = self._rows(
            "SELECT t.key, t.content, v.details, topics.name FROM texts t"
            " JOIN versions v ON v.key = (SELECT MIN(key) FROM versions WHERE text = t.key)"
            " LEFT JOIN topics ON topics.workspace = t.workspace AND topics.id = v.topic"
            f" WHERE t.workspace = ? AND {tail}",
            (self._workspace, *parameters),
        )
        return [
            Wording(text, load(Entry, details, content=content), topic_name)
            for text, content, details, topic_name in rows
        ]


def _turn(chosen: Selection, side: str, step: int) -> str:
    """A further column: the text of a turn on one side of the turn `o`, past `step` others."""
    return (
        f", CASE WHEN o.kind = 'turn' THEN (SELECT {chosen.text} FROM {chosen.tables}"
        f" WHERE {chosen.condition} AND e.session = o.session AND e.kind = 'turn'"
        f" AND e.key {side} o.key ORDER BY e.key {'DESC' if side == '<' else 'ASC'}"
        f" LIMIT 1 OFFSET {step}) END"
    )
