"""Keyword search on FTS5."""

from collections.abc import Sequence

from carryover.domain.filters import EntryFilter
from carryover.store.indexes import Match
from carryover.store.records.access import Records
from carryover.store.records.columns import batches, marks
from carryover.store.records.selection import select


class SqliteKeywords(Records):
    def add(self, text: int, terms: Sequence[str]) -> None:
        self._execute("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", (text, " ".join(terms)))

    def remove(self, texts: Sequence[int]) -> None:
        for batch in batches(texts):
            self._execute(f"DELETE FROM keywords WHERE rowid IN ({marks(batch)})", batch)

    def search(self, terms: Sequence[str], where: EntryFilter, limit: int) -> list[Match]:
        if not terms:
            return []
        chosen = select(self._access, where)
        # Quoted, a term is never read as FTS5 syntax.
        query = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
        rows = self._rows(
            "SELECT rowid, -bm25(keywords) AS score FROM keywords WHERE keywords MATCH ?"
            f" AND EXISTS (SELECT 1 FROM {chosen.tables}"
            f" WHERE {chosen.text} = keywords.rowid AND {chosen.condition})"
            " ORDER BY score DESC LIMIT ?",
            (query, *chosen.parameters, limit),
        )
        return [Match(*row) for row in rows]
