"""Counts of entries, kept by triggers so that no way of writing can miss them.

Their columns are named as those of `entries`, so a filter's condition fits them unchanged.
"""

from collections.abc import Iterator
from typing import NamedTuple

from carryover.model.filters import EntryFilter

_TEXT_COLUMNS = ("project", "kind", "status", "scope", "role", "standing", "owner")
# Topics may be thousands, so what doesn't ask about them has a table without them.
_TABLES = {"entry_counts": _TEXT_COLUMNS, "topic_counts": ("topic", *_TEXT_COLUMNS)}
COUNTED_COLUMNS = ("workspace", "withheld", *_TABLES["topic_counts"])
# The fields of a filter that ask about nothing else.
_COUNTED_FIELDS = (
    "kinds", "statuses", "roles", "project", "with_global", "parents", "outside", "scope",
    "topics", "with_withheld",
)  # fmt: skip
_AS_IF_UNSET = {name: EntryFilter._field_defaults[name] for name in _COUNTED_FIELDS}


class Steps(NamedTuple):
    """What a trigger does about a row as it was, and as it is."""

    old: str
    new: str


def counts_table(where: EntryFilter, field: str = "kind") -> str | None:
    """The table that can answer for a filter, by this field."""
    table = "entry_counts" if where.topics is None and field != "topic" else "topic_counts"
    is_counted = field in _TABLES[table] and where._replace(**_AS_IF_UNSET) == EntryFilter()
    return table if is_counted else None


def creation() -> Iterator[str]:
    """Part of version 2 of the database, as are the `steps`."""
    for table, columns in _TABLES.items():
        yield (
            f"CREATE TABLE {table} (workspace BIGINT NOT NULL, withheld INTEGER NOT NULL,"
            f" {', '.join(f'{name} TEXT' for name in columns)}, entries BIGINT NOT NULL)"
        )
        yield f"CREATE UNIQUE INDEX {table}_by_group ON {table} ({', '.join(_group(table))})"
        yield f"INSERT INTO {table} {_computed(table)}"
    yield "CREATE INDEX topic_counts_by_topic ON topic_counts (topic, workspace)"


def steps() -> Steps:
    old = new = ""
    for table, columns in _TABLES.items():
        pairs = zip(_group(table), _group(table, "OLD."), strict=True)
        its_row = " AND ".join(f"{ours} = {theirs}" for ours, theirs in pairs)
        old += (
            f"UPDATE {table} SET entries = entries - 1 WHERE {its_row};"
            f" DELETE FROM {table} WHERE {its_row} AND entries = 0; "
        )
        values = ", ".join(f"NEW.{name}" for name in ("workspace", "withheld", *columns))
        new += (
            f"INSERT INTO {table} VALUES ({values}, 1) ON CONFLICT ({', '.join(_group(table))})"
            f" DO UPDATE SET entries = {table}.entries + 1; "
        )
    return Steps(old, new)


def miscounts() -> str:
    """A query that has a row for each count that is wrong."""
    return " UNION ALL ".join(
        f"SELECT 1 FROM ({one} EXCEPT {other}) wrong"
        for table in _TABLES
        for both in [(_computed(table), f"SELECT * FROM {table}")]
        for one, other in (both, both[::-1])
    )


def _computed(table: str) -> str:
    columns = ", ".join(("workspace", "withheld", *_TABLES[table]))
    return f"SELECT {columns}, COUNT(*) FROM entries GROUP BY {columns}"


def _group(table: str, row: str = "") -> list[str]:
    """In a unique index no NULL equals another."""
    texts = [f"COALESCE({row}{name}, '')" for name in _TABLES[table]]
    return [f"{row}workspace", *texts, f"{row}withheld"]
