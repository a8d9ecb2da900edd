"""The wordings of entries, which are what the search indexes hold."""

from typing import NamedTuple

from carryover.model.records import Entry
from carryover.store.engine import Analyzer, KeywordIndex
from carryover.store.records.access import Access, Records
from carryover.store.records.columns import load


class Wording(NamedTuple):
    text: int
    entry: Entry
    topic_name: str | None


def worded_alike(one: Entry, other: Entry) -> bool:
    """Whether search would see two versions of an entry as the same text."""
    searchable = ("content", "title", "rationale", "tags", "entities", "topic", "by")
    return all(getattr(one, name) == getattr(other, name) for name in searchable)


class Texts(Records):
    """Serves the indexes, which span all projects, whoever the viewer is."""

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
