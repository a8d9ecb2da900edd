"""Reading entries. They are written as versions (`versions.py`)."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, get_args

from carryover.model.filters import EVERY_ENTRY, EntryFilter, Order
from carryover.model.records import Entry, Kind
from carryover.store.protocol import Row
from carryover.store.records.access import Records
from carryover.store.records.columns import NO_LIMIT, batches, id_range, load, marks
from carryover.store.records.selection import select, select_apart, select_texts

_ORDERS: dict[Order, str] = {
    "newest": "e.at DESC NULLS LAST, e.key DESC",
    "oldest": "e.at NULLS FIRST, e.key",
    "written": "e.key",
    "changed": "e.number DESC",
    "important": "e.importance DESC, e.at DESC NULLS LAST, e.key DESC",
    "due": "e.due NULLS LAST, e.importance DESC, e.key DESC",
    "expiring": "e.expires, e.key",
}
_PAGE = 500


class Entries(Records):
    def get(self, entry_id: str) -> Entry | None:
        """An entry of any status, if it is visible."""
        return next(iter(self._entries(EVERY_ENTRY, "e.id = ?", [entry_id])), None)

    def with_prefix(self, prefix: str) -> list[Entry]:
        return self._entries(EVERY_ENTRY, "e.id BETWEEN ? AND ?", id_range(prefix))

    def find(
        self, where: EntryFilter, order: Order = "newest", limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Entry]:
        tail = f"TRUE ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?"
        return self._entries(where, tail, [limit, offset])

    def latest(self, where: EntryFilter, limit: int, offset: int = 0) -> list[Entry]:
        """`find` by "newest", without `as_of`. It reads only the end of each kind's index."""
        parts = select_apart(self._access, where._replace(kinds=where.kinds or get_args(Kind)))
        order = f"ORDER BY {_ORDERS['newest']} LIMIT ?"
        ends = " UNION ALL ".join(
            f"SELECT * FROM (SELECT e.key, e.at FROM {p.tables} WHERE {p.condition} {order}) e"
            for p in parts
        )
        page = f"e.key IN (SELECT e.key FROM ({ends}) e {order} OFFSET ?)"
        values = [value for part in parts for value in (*part.parameters, offset + limit)]
        return self._entries(EVERY_ENTRY, f"{page} {order}", [*values, limit, offset, limit])

    def first(self, where: EntryFilter, order: Order = "newest") -> Entry | None:
        return next(iter(self.find(where, order, limit=1)), None)

    def stream(self, where: EntryFilter) -> Iterator[Entry]:
        """Any number of entries, in the order written, a page in memory at a time."""
        last = 0
        while rows := self._select(where, "e.key > ? ORDER BY e.key LIMIT ?", [last, _PAGE]):
            yield from map(_entry, rows)
            last = rows[-1][2]

    def numbered(self, where: EntryFilter, limit: int = NO_LIMIT) -> list[tuple[int, Entry]]:
        """Entries with the log number of their latest version, the longest unchanged first."""
        chosen = select(self._access, where)
        rows = self._rows(
            "SELECT v.details, t.content, o.number FROM"
            f" (SELECT e.number, {chosen.version} AS version, {chosen.text} AS text"
            f" FROM {chosen.tables} WHERE {chosen.condition} ORDER BY e.number LIMIT ?) o"
            " JOIN versions v ON v.key = o.version JOIN texts t ON t.key = o.text"
            " ORDER BY o.number",
            [*chosen.parameters, limit],
        )
        return [(row[2], _entry(row)) for row in rows]

    def numbers(self, where: EntryFilter) -> dict[str, int]:
        """Like `numbered`, with only the ids."""
        chosen = select(self._access, where)
        sql = f"SELECT e.id, e.number FROM {chosen.tables} WHERE {chosen.condition} ORDER BY 2"
        return {row[0]: row[1] for row in self._rows(sql, chosen.parameters)}

    def by_text(self, texts: Sequence[int], where: EntryFilter) -> dict[int, Entry]:
        """The entries behind the matches of an index, for those that pass the filter."""
        column = select(self._access, where).text
        return {
            row[3]: _entry(row)
            for batch in batches(texts)
            for row in self._select(where, f"{column} IN ({marks(batch)})", batch)
        }

    def count(self, where: EntryFilter) -> int:
        texts, parameters = select_texts(self._access, where)
        return int(self._rows(f"SELECT COUNT(*) FROM ({texts}) e", parameters)[0][0])

    def count_up_to(self, where: EntryFilter, most: int) -> int:
        """A count whose cost doesn't grow with the store."""
        chosen = select(self._access, where)
        some = f"SELECT 1 FROM {chosen.tables} WHERE {chosen.condition} LIMIT ?"
        return int(self._rows(f"SELECT COUNT(*) FROM ({some}) e", [*chosen.parameters, most])[0][0])

    def count_by(
        self, field: Literal["kind", "status", "topic", "project", "session"], where: EntryFilter
    ) -> dict[Any, int]:
        chosen = select(self._access, where)
        rows = self._rows(
            f"SELECT e.{field}, COUNT(*) FROM {chosen.tables} WHERE {chosen.condition}"
            f" GROUP BY e.{field}",
            chosen.parameters,
        )
        return {row[0]: row[1] for row in rows}

    def derived_from(self, entry_id: str) -> list[Entry]:
        """The entries made directly from this one, of any status."""
        made_from = "e.key IN (SELECT entry FROM derivations WHERE workspace = ? AND source = ?)"
        return self._entries(EVERY_ENTRY, made_from, [self._workspace, entry_id])

    def _entries(self, where: EntryFilter, tail: str, parameters: Sequence[Any]) -> list[Entry]:
        return [_entry(row) for row in self._select(where, tail, parameters)]

    def _select(self, where: EntryFilter, tail: str, parameters: Sequence[Any]) -> list[Row]:
        chosen = select(self._access, where)
        return self._rows(
            f"SELECT v.details, t.content, e.key, t.key FROM {chosen.tables}"
            f" JOIN versions v ON v.key = {chosen.version} JOIN texts t ON t.key = {chosen.text}"
            f" WHERE {chosen.condition} AND {tail}",
            [*chosen.parameters, *parameters],
        )


def _entry(row: Row) -> Entry:
    return load(Entry, row[0], content=row[1])
