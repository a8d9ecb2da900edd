"""Whose transaction this is: its workspace, what it may see, and the log of its changes."""

from collections.abc import Callable, Hashable
from datetime import datetime
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from carryover.model.errors import ProjectOff, StoreError
from carryover.model.ids import new_id
from carryover.model.people import LOCAL
from carryover.model.records import Change, Cursor
from carryover.store.engine import Connection, Row
from carryover.store.records.columns import NO_LIMIT, checksum, from_micros, marks, to_micros
from carryover.store.records.schema import IDENTITIES
from carryover.text.scrubber import Scrubber


class _Everywhere(Enum):
    EVERYWHERE = "everywhere"


# For what the user does to the store as a whole: export, import, maintenance.
EVERYWHERE = _Everywhere.EVERYWHERE
# A project's id, None for outside any project, or EVERYWHERE.
Viewer = str | None | _Everywhere
_Result = TypeVar("_Result")


class Stamp(NamedTuple):
    at: datetime
    actor: str | None


class Access:
    def __init__(self, connection: Connection, workspace: int, stamp: Stamp | None = None) -> None:
        self.connection = connection
        self.workspace = workspace
        self.viewer: Viewer = None
        # None is past everyone's privacy, as `EVERYWHERE` is past isolation.
        self.person: str | None = None
        self.session: str | None = None
        self.scrubber = Scrubber()
        # The filter that was last put into SQL for this view, and that SQL.
        self.selected: tuple[object, Any] | None = None
        self._stamp = stamp
        # Shared by every view of the transaction, so that a changed mode reaches them all.
        self._cache: dict[Hashable, Any] = {}

    def seen_from(self, viewer: Viewer) -> "Access":
        other = Access(self.connection, self.workspace, self._stamp)
        other.viewer, other.person, other.session = viewer, self.person, self.session
        other.scrubber, other._cache = self.scrubber, self._cache
        return other

    def for_person(self, person: str | None) -> "Access":
        other = self.seen_from(self.viewer)
        other.person = person
        return other

    @property
    def writes(self) -> bool:
        return self._stamp is not None

    @property
    def has_logged(self) -> bool:
        """Until it has, even a writer sees only entries that are committed."""
        return "logged" in self._cache

    def once(self, key: Hashable, work_out: Callable[[], _Result]) -> _Result:
        """What this view has worked out already, unless a write may have changed it."""
        if self.writes:
            return work_out()
        if (key := (self.viewer, self.person, key)) not in self._cache:
            self._cache[key] = work_out()
        result: _Result = self._cache[key]
        return result

    @property
    def stamp(self) -> Stamp:
        if self._stamp is None:
            raise StoreError("A change was attempted in a transaction that only reads.")
        return self._stamp

    def hidden_projects(self) -> list[str]:
        if self.viewer is EVERYWHERE:
            return []
        return [project for project in self._restricted() if project != self.viewer]

    def visible(self, column: str) -> tuple[str, list[Any]]:
        """The condition, and its parameters, that a project column names nothing hidden."""
        hidden = self.hidden_projects()
        if not hidden:
            return "TRUE", []
        return f"({column} IS NULL OR {column} NOT IN ({marks(hidden)}))", list(hidden)

    def own(self, column: str) -> tuple[str, list[Any]]:
        """The condition, and its parameters, that a column names no other person."""
        if self.person is None:
            return "TRUE", []
        return f"({column} IS NULL OR {column} = ?)", [self.person]

    def has_company(self) -> bool:
        """Whether any entry may be another's. If none is, queries keep to their indexes."""
        if self.person != LOCAL:
            return self.person is not None
        if "company" not in self._cache:
            others = f"SELECT 1 FROM entries WHERE workspace = ? AND author <> '{LOCAL}' LIMIT 1"
            self._cache["company"] = bool(self.connection.rows(others, (self.workspace,)))
        return bool(self._cache["company"])

    def visible_entry(self, row: str = "e") -> tuple[str, list[Any]]:
        """The condition that a row of `entries` is neither isolated nor another's own."""
        here, hidden = self.visible(f"{row}.project")
        if not self.has_company():
            return here, hidden
        own, person = self.own(f"{row}.owner")
        return f"{here} AND {own}", [*hidden, *person]

    def visible_topic(self, row: str) -> tuple[str, list[Any]]:
        """The like for `topics`, where a name would give away what only hidden entries say."""
        here, hidden = self.visible(f"{row}.project")
        own, person = self.own(f"{row}.author")
        seen, values = self.visible_entry("held")
        holds = (
            "EXISTS (SELECT 1 FROM entries held"
            f" WHERE held.workspace = {row}.workspace AND held.topic = {row}.id"
        )
        if hidden:
            own += f" AND ({row}.project IS NOT NULL OR NOT {holds}))"
        return f"{here} AND ({own} OR {holds} AND {seen}))", [*hidden, *person, *values]

    def holds_others(self, column: str, group: str, *tables: str) -> bool:
        """Whether a project or topic has something that is another person's own."""
        where = f"workspace = ? AND {column} = ? AND owner <> ? LIMIT 1"
        values = (self.workspace, group, self.person)
        return bool(self.person) and any(
            self.connection.rows(f"SELECT 1 FROM {table} WHERE {where}", values) for table in tables
        )

    def refuse_if_off(self, project: str | None) -> None:
        # Whole-store work may put back what a project held before it was turned off.
        if self.viewer is not EVERYWHERE and project and self._restricted().get(project) == "off":
            raise ProjectOff

    def modes_changed(self) -> None:
        self._cache.pop("modes", None)
        self._cache.pop("company", None)

    def log(self, subject: str, subject_id: str, action: str) -> int:
        """Give a change the workspace's next number."""
        at, actor = self.stamp
        self._cache["logged"] = True
        [(number,)] = self.connection.rows(
            "UPDATE workspaces SET last_number = last_number + 1 WHERE key = ?"
            " RETURNING last_number",
            (self.workspace,),
        )
        change = {"subject": subject, "subject_id": subject_id, "action": action}
        who = {"actor": actor and self.scrubber.text(actor), "session": self.session}
        place = {"workspace": self.workspace, "number": number, "at": to_micros(at)}
        insert(self.connection, "log", place | change | who)
        return int(number)

    def _restricted(self) -> dict[str, str]:
        if "modes" not in self._cache:
            rows = self.connection.rows(
                "SELECT id, mode FROM projects WHERE workspace = ? AND mode <> 'on'",
                (self.workspace,),
            )
            self._cache["modes"] = {row[0]: row[1] for row in rows}
        modes: dict[str, str] = self._cache["modes"]
        return modes


class Records:
    """The base of each group of verbs."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._workspace = access.workspace
        self._rows = access.connection.rows
        self._execute = access.connection.execute

    def _insert(self, table: str, tail: str = "", /, **row: Any) -> list[Row]:
        """Every column but `workspace` must be given, since all count towards the checksum."""
        return insert(self._access.connection, table, {"workspace": self._workspace} | row, tail)

    def _put(self, table: str, /, **row: Any) -> None:
        """Create or replace a row."""
        changes = ", ".join(f"{name} = excluded.{name}" for name in (*row, "checksum"))
        identity = ", ".join(IDENTITIES[table])
        self._insert(table, f"ON CONFLICT ({identity}) DO UPDATE SET {changes}", **row)

    def _delete(self, table: str, /, **where: Any) -> None:
        condition = "".join(f" AND {name} = ?" for name in where)
        sql = f"DELETE FROM {table} WHERE workspace = ?{condition}"
        self._execute(sql, (self._workspace, *where.values()))


class Log(Records):
    """Every change in the workspace, numbered in the order of commits."""

    def cursor(self) -> Cursor:
        """The place of the latest change."""
        [row] = self._rows(
            "SELECT epoch, last_number FROM workspaces WHERE key = ?", (self._workspace,)
        )
        return Cursor(*row)

    def after(self, number: int, limit: int = NO_LIMIT) -> list[Change]:
        """Changes in order, those of hidden projects included: they hold ids and nothing more."""
        rows = self._rows(
            "SELECT number, at, subject, subject_id, action, actor, session FROM log"
            " WHERE workspace = ? AND number > ? ORDER BY number LIMIT ?",
            (self._workspace, number, limit),
        )
        return [Change(number, from_micros(at), *rest) for number, at, *rest in rows]

    def revised_after(self, time: datetime) -> list[str]:
        """The ids of the entries that have been changed since a time, not just created."""
        rows = self._rows(
            "SELECT DISTINCT subject_id FROM log"
            " WHERE workspace = ? AND subject = 'entry' AND action <> 'created' AND at > ?",
            (self._workspace, to_micros(time)),
        )
        return [entry_id for (entry_id,) in rows]


def insert(connection: Connection, table: str, row: dict[str, Any], tail: str = "") -> list[Row]:
    """Add a row with its checksum, and return what a RETURNING in `tail` gives."""
    values = [*row.values(), checksum(row)]
    sql = f"INSERT INTO {table} ({', '.join(row)}, checksum) VALUES ({marks(values)}) {tail}"
    return connection.rows(sql, values)


def find_workspace(connection: Connection, name: str) -> int | None:
    rows = connection.rows("SELECT key FROM workspaces WHERE name = ?", (name,))
    return int(rows[0][0]) if rows else None


def create_workspace(connection: Connection, name: str) -> int:
    """Safe when another process has just done the same."""
    row = {"name": name, "epoch": new_id(), "salt": new_id(), "last_number": 0}
    taken = "ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING key"
    [(key,)] = insert(connection, "workspaces", row, taken)
    return int(key)


def start_new_epochs(connection: Connection) -> None:
    """Tells whoever holds a place in a log, or vectors in memory, to start afresh."""
    for key, name, salt in connection.rows("SELECT key, name, salt FROM workspaces"):
        row = {"name": name, "salt": salt, "epoch": new_id()}
        sql = "UPDATE workspaces SET epoch = ?, checksum = ? WHERE key = ?"
        connection.execute(sql, (row["epoch"], checksum(row), key))
