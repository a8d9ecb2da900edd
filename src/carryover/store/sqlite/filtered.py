"""Which texts pass a filter: asked of a few candidates, or of the store if few can."""

import json
from collections.abc import Sequence

from carryover.domain.filters import EntryFilter
from carryover.store.records.access import Access
from carryover.store.records.columns import NO_LIMIT, to_json
from carryover.store.records.selection import select, select_texts


class Filtered:
    def __init__(self, access: Access, where: EntryFilter) -> None:
        self._rows = access.connection.rows
        self._chosen = select(access, where)
        self.parameters = self._chosen.parameters
        self.listing, self.listing_parameters = select_texts(access, where)

    def passes(self, column: str) -> str:
        """The condition that the text in this column passes. It takes `parameters`."""
        tables, condition, _, text, _ = self._chosen
        return f"EXISTS (SELECT 1 FROM {tables} WHERE {condition} AND {text} = {column})"

    def among(self, texts: Sequence[int], limit: int = NO_LIMIT) -> list[int]:
        """Those that pass, in the order given."""
        rows = self._rows(
            f"SELECT given.value FROM json_each(?) given WHERE {self.passes('given.value')}"
            " LIMIT ?",
            (to_json(texts), *self.parameters, limit),
        )
        return [text for (text,) in rows]

    def some(self, limit: int) -> list[int]:
        # In one row, which is three times as fast.
        [(texts,)] = self._rows(
            f"SELECT JSON_GROUP_ARRAY(text) FROM ({self.listing} LIMIT ?)",
            (*self.listing_parameters, limit),
        )
        return list(json.loads(texts))

    def at_most(self, count: int) -> bool:
        return not self._rows(f"{self.listing} LIMIT 1 OFFSET ?", (*self.listing_parameters, count))
