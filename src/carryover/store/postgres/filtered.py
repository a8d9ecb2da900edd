"""An `EntryFilter` as a condition on the rows of a search index."""

from typing import Any

from carryover.model.filters import EntryFilter
from carryover.store.records.access import Access
from carryover.store.records.entries import select


def passes(access: Access, where: EntryFilter, text: str) -> tuple[str, list[Any]]:
    """That the text in this column passes, and the parameters.

    The offset keeps it a look-up for each row, in the index's order, which can stop at the limit.
    """
    chosen = select(access, where)
    condition = f"{chosen.text} = {text} AND {chosen.condition}"
    return f"EXISTS (SELECT 1 FROM {chosen.tables} WHERE {condition} OFFSET 0)", chosen.parameters


def few_texts(access: Access, where: EntryFilter, most: int) -> list[int] | None:
    """The texts that pass, unless there are more than `most`."""
    chosen = select(access, where)
    [(count, texts)] = access.connection.rows(
        "SELECT COUNT(*), CASE WHEN COUNT(*) <= ? THEN array_agg(text) END FROM (SELECT"
        f" {chosen.text} AS text FROM {chosen.tables} WHERE {chosen.condition} LIMIT ?) few",
        (most, *chosen.parameters, most + 1),
    )
    return None if count > most else texts or []
