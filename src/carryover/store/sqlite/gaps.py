"""Making a workspace whole again after its sound rows were salvaged.

A backup is attached as `saved`. The log and the tombstones say what was taken out on purpose since
then, and none of that comes back.
"""

from collections import Counter
from typing import Any

from carryover.model.ids import new_id, short_id
from carryover.model.records import Entry, Project, Topic, Version
from carryover.store.protocol import Gap
from carryover.store.records.columns import from_micros
from carryover.store.records.versions import COPIED_FIELDS, VERSION_COLUMNS, version_from
from carryover.store.sqlite.connection import SqliteConnection
from carryover.store.sqlite.damage import BROKEN_ENTRIES
from carryover.store.transaction import Transaction

_ERASED = "('forgotten', 'removed')"
# For each table that a backup can fill, what the log calls its row `old` when it is deleted.
# The keys of the HTTP server are not among them: one that comes back may have been revoked.
_FILLED = {
    "projects": "old.id",
    "project_aliases": "old.project",
    "folder_modes": "NULL",
    "sessions": "old.id",
    "session_aliases": "old.session",
    "topics": "old.id",
    "links": "old.source || ':' || old.target",
    "state": "NULL",
    "tombstones": "NULL",
}
_Row = dict[str, Any]


class Gaps:
    def __init__(
        self, connection: SqliteConnection, workspace: int, tx: Transaction, losses: Counter[str]
    ) -> None:
        self._connection, self._workspace, self._tx, self._losses = (
            connection,
            workspace,
            tx,
            losses,
        )
        same = self._rows(
            "SELECT w.epoch = old.epoch FROM workspaces w JOIN saved.workspaces old"
            " USING (key, salt) WHERE key = ?1"
        )
        # Within an epoch, a number means the same change in the store and in the backup.
        self._has_backup, self._is_same_log = bool(same), same == [(1,)]

    def fill(self) -> list[Gap]:
        if self._has_backup:
            self._fill_tables()
        self._rows(
            "UPDATE workspaces SET last_number = (SELECT COALESCE(MAX(number), 0) FROM ("
            " SELECT number FROM log WHERE workspace = ?1 UNION ALL SELECT number FROM versions"
            " WHERE workspace = ?1 UNION ALL SELECT number FROM entries WHERE workspace = ?1"
            ")) WHERE key = ?1"
        )
        # Searching the log by subject needs an index that a store does without.
        self._rows("CREATE INDEX log_by_subject ON log (subject_id)")
        gaps = [gap for harmed in self._harmed().items() if (gap := self._mend(*harmed))]
        self._rows("DROP INDEX log_by_subject")
        self._replace_lost_owners()
        self._drop_loose_ends()
        return gaps

    def _fill_tables(self) -> None:
        if self._losses["log"] and self._is_same_log:
            self._rows("INSERT OR IGNORE INTO log SELECT * FROM saved.log WHERE workspace = ?1")
        for table, name in _FILLED.items():
            if self._losses[table]:
                self._rows(
                    f"INSERT OR IGNORE INTO {table} SELECT * FROM saved.{table} old"
                    f" WHERE workspace = ?1 AND COALESCE({name}, '') NOT IN"
                    " (SELECT subject_id FROM log WHERE workspace = ?1 AND action = 'deleted')"
                )

    def _harmed(self) -> dict[str, int | None]:
        """The ids of the entries that lack something, each with its key if that is known."""
        harmed: dict[str, int | None] = {}
        for (entry_id,) in self._rows(
            "SELECT subject_id FROM (SELECT subject_id, action, MAX(number) FROM log"
            f" WHERE workspace = ?1 AND subject = 'entry' GROUP BY 1) WHERE action NOT IN {_ERASED}"
            " EXCEPT SELECT id FROM entries WHERE workspace = ?1"
        ):
            harmed[entry_id] = None
        if self._losses["versions"] and self._has_backup:
            for entry_id, key in self._rows(
                "SELECT old.id, (SELECT key FROM entries WHERE id = old.id AND workspace = ?1)"
                " FROM saved.entries old JOIN saved.versions v ON v.entry = old.key"
                " WHERE old.workspace = ?1 AND v.id NOT IN (SELECT id FROM versions)"
            ):
                harmed[entry_id] = key
        for entry_id, key in self._rows(
            f"WITH broken (key) AS ({BROKEN_ENTRIES} UNION SELECT v.entry"
            "  FROM versions v, JSON_EACH(v.details, '$.derived_from') source WHERE NOT EXISTS"
            "  (SELECT 1 FROM derivations d WHERE d.entry = v.entry AND d.source = source.value))"
            " SELECT id, key FROM entries WHERE workspace = ?1 AND key IN broken"
            " UNION ALL SELECT JSON_EXTRACT(details, '$.id'), entry FROM versions"
            " WHERE workspace = ?1 AND entry IN broken"
        ):
            harmed[entry_id] = key
        return harmed

    def _mend(self, entry_id: str, key: int | None) -> Gap | None:
        """Write an entry afresh, from what is left of it and from the backup."""
        row = self._entry_row(entry_id)
        own = self._versions("main", "v.entry = ?2", key)
        saved = self._saved_versions(entry_id)
        texts = {text: version.entry.content for _, text, version in saved}
        history = {number: version for number, _, version in saved}
        is_whole = bool(own) and {number for number, _, _ in own} >= set(history)
        for number, text, version in own:
            is_whole &= bool(version.entry.content)
            if content := version.entry.content or texts.get(text):
                history[number] = version._replace(entry=version.entry._replace(content=content))
        latest = max([row["number"] if row else 0, *(number for number, _, _ in own)])
        is_behind = latest > max(history, default=0)
        if is_behind and row and (rebuilt := self._from_row(row, history)):
            history[row["number"]] = rebuilt
        self._rows("DELETE FROM versions WHERE entry = ?2", key)
        self._rows("DELETE FROM entries WHERE workspace = ?1 AND id = ?2", entry_id)
        if self._tx.erasure.is_forgotten(entry_id):
            return None
        if not history:
            return Gap("lost", _described(entry_id, row)) if self._should_exist(entry_id) else None
        self._tx.versions.put_back(key, sorted(history.items()))
        if is_behind or not (own or row or self._is_latest(entry_id, max(history))):
            return Gap("incomplete", _described(entry_id, row))
        return None if is_whole else Gap("from backup", _described(entry_id, row))

    def _saved_versions(self, entry_id: str) -> list[tuple[int, int, Version]]:
        """Those that the store once had too, unless the backup has words that were taken out."""
        rewrites = "SELECT COUNT(*) FROM {}.log WHERE workspace = ?1 AND subject_id = ?2"
        rewrites += " AND action = 'rewritten'"
        if not self._has_backup:
            return []
        if (ours := self._rows(rewrites.format("main"), entry_id)[0][0]) and (
            ours > self._rows(rewrites.format("saved"), entry_id)[0][0]
        ):
            return []
        return self._versions(
            "saved",
            "v.entry = (SELECT key FROM saved.entries WHERE workspace = ?1 AND id = ?2)"
            " AND COALESCE((SELECT subject_id = ?2 FROM log"
            "  WHERE workspace = ?1 AND number = v.number), ?3)"
            " AND NOT EXISTS (SELECT 1 FROM log WHERE subject_id = ?2 AND +workspace = ?1"
            f"  AND number > v.number AND action IN {_ERASED})",
            entry_id,
            self._is_same_log,
        )

    def _versions(self, database: str, which: str, *values: Any) -> list[tuple[int, int, Version]]:
        """Each with its number and its text's key. One whose text is lost has no content."""
        rows = self._rows(
            f"SELECT v.number, v.text, {VERSION_COLUMNS} FROM {database}.versions v"
            f" LEFT JOIN {database}.texts t ON t.key = v.text WHERE {which}",
            *values,
        )
        return [(row[0], row[1], version_from(*row[2:])) for row in rows]

    def _entry_row(self, entry_id: str) -> _Row | None:
        names = (*COPIED_FIELDS, "number", "at", "pinned", "pinned_by", "owner")
        rows = self._rows(
            f"SELECT {', '.join(f'e.{name}' for name in names)}, t.author, t.content"
            " FROM entries e LEFT JOIN texts t ON t.key = e.text"
            " WHERE e.workspace = ?1 AND id = ?2",
            entry_id,
        )
        return dict(zip((*names, "by", "content"), rows[0], strict=True)) if rows else None

    def _from_row(self, row: _Row, history: dict[int, Version]) -> Version | None:
        """The latest version, as far as the entry's row and the version before can tell."""
        before = history[max(history)] if history else None
        if not (content := row["content"] or (before and before.entry.content)):
            return None
        at = None if row["at"] is None else from_micros(row["at"])
        pinners = set(filter(None, (row["pinned_by"] or "").split("\n")))
        entry = (before.entry if before else Entry(row["id"], content, by=row["by"]))._replace(
            content=content,
            at=at,
            pinned=row["author"] in pinners if pinners else bool(row["pinned"]),
            pinned_by=tuple(sorted(pinners - {row["author"]})),
            private=row["owner"] is not None,
            **{name: row[name] for name in COPIED_FIELDS},
        )
        if not before:
            return Version(new_id(), entry, "created", at or self._tx.now, at)
        return Version(new_id(), entry, "amended", self._tx.now, self._tx.now, before.id)

    def _last_change(self, entry_id: str) -> tuple[int, str]:
        rows = self._rows(
            "SELECT number, action FROM log WHERE subject_id = ?2 AND +workspace = ?1"
            " AND action NOT IN ('withheld', 'released', 'rewritten') ORDER BY number",
            entry_id,
        )
        return (rows[-1][0], rows[-1][1]) if rows else (0, "")

    def _should_exist(self, entry_id: str) -> bool:
        return self._last_change(entry_id)[1] not in ("forgotten", "removed")

    def _is_latest(self, entry_id: str, number: int) -> bool:
        return number >= self._last_change(entry_id)[0]

    def _replace_lost_owners(self) -> None:
        """Entries need a project and a topic to be found by. The project may have been private."""
        for project in self._missing("project", "projects"):
            aliases = self._rows("SELECT alias FROM project_aliases WHERE project = ?2", project)
            known_as = tuple(alias for (alias,) in aliases)
            self._tx.projects.save(Project(project, _stand_in(project), known_as, "isolated"))
        for topic in self._missing("topic", "topics"):
            [(project,)] = self._rows("SELECT MAX(project) FROM entries WHERE topic = ?2", topic)
            self._tx.topics.save(Topic(topic, _stand_in(topic), self._tx.now, project))

    def _missing(self, column: str, table: str) -> list[str]:
        rows = self._rows(
            f"SELECT {column} FROM entries WHERE workspace = ?1 AND {column} IS NOT NULL"
            f" EXCEPT SELECT id FROM {table} WHERE workspace = ?1"
        )
        return [missing for (missing,) in rows if self._losses[table]]

    def _drop_loose_ends(self) -> None:
        unowned = "entry NOT IN (SELECT key FROM entries)"
        self._rows(f"DELETE FROM derivations WHERE workspace = ?1 AND {unowned}")
        self._rows(
            "WITH ends AS (SELECT id FROM entries UNION ALL SELECT id FROM topics)"
            " DELETE FROM links WHERE workspace = ?1 AND (source NOT IN ends OR target NOT IN ends)"
        )
        unused = "key NOT IN (SELECT text FROM versions)"
        self._rows(f"DELETE FROM texts WHERE workspace = ?1 AND {unused}")

    def _rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        """The workspace is parameter 1."""
        return self._connection.rows(sql, (self._workspace, *values) if "?" in sql else ())


def _stand_in(record_id: str) -> str:
    return f"recovered-{short_id(record_id)}"


def _described(entry_id: str, row: _Row | None) -> str:
    if not row or row["at"] is None:
        return short_id(entry_id)
    return f"{short_id(entry_id)} ({row['kind']} of {from_micros(row['at']):%Y-%m-%d})"
