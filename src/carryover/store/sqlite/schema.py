"""SQLite's migrations. Once released, a migration never changes: add another."""

from carryover.store.migrations import Migration, statements
from carryover.store.records import counts
from carryover.store.records.schema import RECORD_TABLES, VERSION_2

_TABLES = RECORD_TABLES.format(key="INTEGER PRIMARY KEY AUTOINCREMENT", text="TEXT", at="at")

_SEARCH_TABLES = """
CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize = 'ascii');

CREATE TABLE vector_sets (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL,
    model TEXT NOT NULL,
    dimensions INTEGER NOT NULL,
    UNIQUE (workspace, model)
);

CREATE TABLE vector_blocks (
    vector_set INTEGER NOT NULL,
    last_text INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    vectors BLOB NOT NULL,
    PRIMARY KEY (vector_set, last_text)
);
"""

# The shape of a large store: rows in all, then rows for each value of an index's first columns.
# Left to guess, the planner takes `kind` for as narrow as `session`. With these it makes the same
# plans at every size, and no ANALYZE has to run.
_PLANNER_STATISTICS = """
ANALYZE sqlite_master;
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('entries', 'entries_by_id', '1000000 1 1'),
    ('entries', 'entries_by_text', '1000000 1'),
    ('entries', 'entries_by_fingerprint', '1000000 1'),
    ('entries', 'entries_by_kind', '1000000 20000 20000 2 1 1 1 1'),
    ('entries', 'entries_by_project', '1000000 20000 20000 2000 2 1 1 1 1'),
    ('entries', 'entries_global', '2000 2000 200 2'),
    ('entries', 'entries_by_number', '1000000 1'),
    ('entries', 'entries_by_topic', '500000 20 2'),
    ('entries', 'entries_by_topic_kind', '500000 20 5 2 1 1 1 1'),
    ('entries', 'entries_by_session', '500000 20 1'),
    ('entries', 'entries_by_branch', '500000 2000 1000 100 2'),
    ('entries', 'entries_by_external_id', '500000 1'),
    ('entries', 'entries_by_role', '1000 100'),
    ('entries', 'entries_pinned', '20 20'),
    ('entries', 'entries_standing', '300 100 20 1'),
    ('entries', 'entries_expiring', '500000 500000 1'),
    ('entries', 'entries_citing', '500 500 1'),
    ('entries', 'entries_disputed', '500 500 1'),
    ('entries', 'entries_captured', '500 500 250 1'),
    ('versions', 'versions_by_entry', '1000000 1'),
    ('versions', 'versions_by_text', '1000000 1'),
    ('texts', NULL, '1000000');
ANALYZE sqlite_master;
"""

_VERSION_2 = """
CREATE VIRTUAL TABLE keywords_places USING fts5vocab(keywords, instance);
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('entries', 'entries_captured', '500 250 1'),
    ('entries', 'entries_told', '500 500 50'),
    ('entries', 'entries_unjudged', '500 500 1'),
    ('entries', 'entries_about_files', '500 500 1'),
    ('entries', 'entries_guarding', '100 100 1');
ANALYZE sqlite_master;
"""


def _counting() -> list[str]:
    (old, new), columns = counts.steps(), counts.COUNTED_COLUMNS
    regrouped = " OR ".join(f"OLD.{name} IS NOT NEW.{name}" for name in columns)
    return [
        *counts.creation(),
        f"CREATE TRIGGER count_added AFTER INSERT ON entries BEGIN {new} END",
        f"CREATE TRIGGER count_deleted AFTER DELETE ON entries BEGIN {old} END",
        f"CREATE TRIGGER count_changed AFTER UPDATE OF {', '.join(columns)} ON entries"
        f" WHEN {regrouped} BEGIN {old} {new} END",
    ]


MIGRATIONS = [
    Migration(1, "first schema", statements(_TABLES + _SEARCH_TABLES + _PLANNER_STATISTICS)),
    Migration(
        2, "stems, checksums, files and guards", [*statements(VERSION_2 + _VERSION_2), *_counting()]
    ),
]
