"""Whose transaction this is: its workspace, what it may see, and how its changes are logged."""

from datetime import datetime
from enum import Enum
from typing import Any, NamedTuple

from carryover.model.errors import ProjectOff, StoreError
from carryover.model.ids import new_id
from carryover.store.protocol import Connection
from carryover.store.records.columns import marks, to_micros
from carryover.text.scrubbing import Scrubber


class _Everywhere(Enum):
    EVERYWHERE = "everywhere"


# For what the user does to the store as a whole: export, import, maintenance.
EVERYWHERE = _Everywhere.EVERYWHERE
# A project's id, None for outside any project, or EVERYWHERE.
Viewer = str | None | _Everywhere


class Stamp(NamedTuple):
    at: datetime
    actor: str | None


class Access:
    def __init__(self, connection: Connection, workspace: int, stamp: Stamp | None = None) -> None:
        self.connection = connection
        self.workspace = workspace
        self.viewer: Viewer = None
        self.session: str | None = None
        self.scrubber = Scrubber()
        self._stamp = stamp
        # Shared by every view of the transaction, so that a changed mode reaches them all.
        self._cache: dict[str, dict[str, str]] = {}

    def seen_from(self, viewer: Viewer) -> "Access":
        other = Access(self.connection, self.workspace, self._stamp)
        other.viewer, other.session = viewer, self.session
        other.scrubber, other._cache = self.scrubber, self._cache
        return other

    @property
    def writes(self) -> bool:
        return self._stamp is not None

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

    def refuse_if_off(self, project: str | None) -> None:
        # Whole-store work may put back what a project held before it was turned off.
        if self.viewer is not EVERYWHERE and project and self._restricted().get(project) == "off":
            raise ProjectOff

    def modes_changed(self) -> None:
        self._cache.clear()

    def log(self, subject: str, subject_id: str, action: str) -> int:
        """Give a change the workspace's next number."""
        at, actor = self.stamp
        who = (actor and self.scrubber.text(actor), self.session)
        [(number,)] = self.connection.rows(
            "UPDATE workspaces SET last_number = last_number + 1 WHERE key = ?"
            " RETURNING last_number",
            (self.workspace,),
        )
        self.connection.execute(
            "INSERT INTO log (workspace, number, at, subject, subject_id, action, actor, session)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (self.workspace, number, to_micros(at), subject, subject_id, action, *who),
        )
        return int(number)

    def _restricted(self) -> dict[str, str]:
        if "modes" not in self._cache:
            rows = self.connection.rows(
                "SELECT id, mode FROM projects WHERE workspace = ? AND mode <> 'on'",
                (self.workspace,),
            )
            self._cache["modes"] = {row[0]: row[1] for row in rows}
        return self._cache["modes"]


class Records:
    """The base of each group of verbs."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._workspace = access.workspace
        self._rows = access.connection.rows
        self._execute = access.connection.execute


def find_workspace(connection: Connection, name: str) -> int | None:
    rows = connection.rows("SELECT key FROM workspaces WHERE name = ?", (name,))
    return int(rows[0][0]) if rows else None


def create_workspace(connection: Connection, name: str) -> int:
    """Safe when another process has just done the same."""
    [(key,)] = connection.rows(
        "INSERT INTO workspaces (name, epoch, salt, last_number) VALUES (?, ?, ?, 0)"
        " ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING key",
        (name, new_id(), new_id()),
    )
    return int(key)
