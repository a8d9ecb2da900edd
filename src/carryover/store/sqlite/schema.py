"""SQLite's migrations. Once released, a migration never changes: add another."""

from carryover.store.migrations import Migration, statements
from carryover.store.records.schema import RECORD_TABLES
from carryover.store.sqlite.search_schema import PLANNER_STATISTICS, SEARCH_TABLES

_TABLES = RECORD_TABLES.format(key="INTEGER PRIMARY KEY AUTOINCREMENT", text="TEXT", at="at")

MIGRATIONS = [
    Migration(1, "first schema", statements(_TABLES + SEARCH_TABLES + PLANNER_STATISTICS))
]
