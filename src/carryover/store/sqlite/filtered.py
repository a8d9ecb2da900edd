"""Which texts pass a filter: asked of a few candidates, or of the store if few can."""

from collections.abc import Sequence

from carryover.domain.filters import EntryFilter
from carryover.store.records.access import Access
from carryover.store.records.columns import to_json
from carryover.store.records.selection import select


class Filtered:
    def __init__(self, access: Access, where: EntryFilter) -> None:
        self._rows = access.connection.rows
        self._chosen = chosen = select(access, where)
        self.parameters = chosen.parameters
        # Takes `parameters`.
        self.query = f"SELECT {chosen.text} FROM {chosen.tables} WHERE {chosen.condition}"

    def passes(self, column: str) -> str:
        """The condition that the text in this column passes. It takes `parameters`."""
        return f"EXISTS ({self.query} AND {self._chosen.text} = {column})"

    def among(self, texts: Sequence[int]) -> list[int]:
        """Those that pass, in the order given."""
        rows = self._rows(
            f"SELECT given.value FROM json_each(?) given WHERE {self.passes('given.value')}",
            (to_json(texts), *self.parameters),
        )
        return [text for (text,) in rows]

    def some(self, limit: int) -> list[int]:
        rows = self._rows(f"{self.query} LIMIT ?", (*self.parameters, limit))
        return [text for (text,) in rows]

    def at_most(self, count: int) -> bool:
        return not self._rows(f"{self.query} LIMIT 1 OFFSET ?", (*self.parameters, count))
