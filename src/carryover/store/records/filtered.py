"""Which texts pass a filter, and what a search reads of them."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.store.records.access import Access
from carryover.store.records.columns import NO_LIMIT, to_json
from carryover.store.records.counts import counts_table
from carryover.store.records.entries import Entries, select, select_texts
from carryover.store.records.outlines import Outline, outlines_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Touched(NamedTuple):
    # None for a topic, and for an entry that is gone.
    text: int | None
    session: str | None
    passes: bool


class Filtered:
    def __init__(self, access: Access, where: EntryFilter) -> None:
        self._access, self._where, self._rows = access, where, access.connection.rows
        self._engine = access.connection
        self._chosen = select(access, where)
        self.parameters = self._chosen.parameters

    @property
    def listed(self) -> "NDArray[np.int64] | None":
        """All the texts that pass, ascending, if they are known without asking."""
        return None

    def query(self) -> tuple[str, list[Any]]:
        """A query for all the texts that pass, and its parameters."""
        return select_texts(self._access, self._where)

    def passes(self, column: str) -> str:
        """The condition that the text in this column passes. It takes `parameters`.

        The offset keeps it a look-up for each row, in order, which can stop at a limit.
        """
        tables, condition, text = self._chosen.tables, self._chosen.condition, self._chosen.text
        found = f"SELECT 1 FROM {tables} WHERE {condition} AND {text} = {column}"
        return f"EXISTS ({found} LIMIT 1 OFFSET 0)"

    def among(self, texts: Sequence[int], limit: int = NO_LIMIT) -> list[int]:
        """Those that pass, in the order given."""
        rows = self._rows(
            f"SELECT given.value FROM {self._engine.GIVEN_NUMBERS}"
            f" WHERE {self.passes('given.value')} LIMIT ?",
            (to_json(texts), *self.parameters, limit),
        )
        return [text for (text,) in rows]

    def some(self, limit: int) -> list[int]:
        # In one row, which is three times as fast.
        listing, parameters = self.query()
        [(texts,)] = self._rows(
            f"SELECT {self._engine.JSON_ARRAY.format('text')} FROM ({listing} LIMIT ?) few",
            (*parameters, limit),
        )
        return list(json.loads(texts or "[]"))

    def few(self, most: int) -> list[int] | None:
        """The texts that pass, if they are fewer than `most`."""
        if counts_table(self._where) and Entries(self._access).count(self._where) >= most:
            return None
        return texts if len(texts := self.some(most)) < most else None

    def outlines(self, texts: Sequence[int]) -> dict[int, Outline]:
        return outlines_of(self._access, texts, self._where)

    def entries(self, texts: Sequence[int]) -> dict[int, Entry]:
        return Entries(self._access).by_text(texts, self._where)

    def changes_after(self, number: int, limit: int) -> list[Touched]:
        """What the log has since a number, with each text that an entry in it has had."""
        rows = self._rows(
            f"SELECT v.text, logged.session, {self.passes('v.text')} FROM log l"
            " LEFT JOIN entries logged ON logged.id = l.subject_id AND logged.workspace = ?"
            " LEFT JOIN versions v ON v.entry = logged.key"
            " WHERE l.workspace = ? AND l.number > ? AND l.subject IN ('entry', 'topic') LIMIT ?",
            (*self.parameters, *[self._access.workspace] * 2, number, limit),
        )
        return [Touched(*row) for row in rows]

    def at_most(self, count: int) -> bool:
        listing, parameters = self.query()
        return not self._rows(f"{listing} LIMIT 1 OFFSET ?", (*parameters, count))


Passing = Callable[[EntryFilter], Filtered]
