"""Sessions, and the ids that clients know them by."""

from typing import Any

from carryover.model.records import Session
from carryover.store.records.access import Records
from carryover.store.records.columns import NO_LIMIT, dump, id_range, load, to_micros


class Sessions(Records):
    def get(self, session_id: str) -> Session | None:
        return next(iter(self.with_prefix(session_id)), None)

    def with_prefix(self, prefix: str) -> list[Session]:
        return self._select("id BETWEEN ? AND ?", list(id_range(prefix)))

    def with_alias(self, project: str | None, alias: str) -> Session | None:
        """A conversation that works in several projects has a session in each."""
        condition = (
            "id = (SELECT session FROM session_aliases"
            " WHERE workspace = ? AND project = ? AND alias = ?)"
        )
        parameters = [self._workspace, project or "", self._access.scrubber.text(alias)]
        return next(iter(self._select(condition, parameters)), None)

    def latest(
        self, project: str | None = None, limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Session]:
        """The sessions of one project, or with None all that are visible, the newest first."""
        if project:
            return self._select("project = ?", [project], limit, offset)
        return self._select("TRUE", [], limit, offset)

    def count(self, project: str | None = None) -> int:
        visible, hidden = self._access.visible("project")
        [(count,)] = self._rows(
            f"SELECT COUNT(*) FROM sessions WHERE workspace = ? AND {visible}"
            + (" AND project = ?" if project else ""),
            (self._workspace, *hidden, *filter(None, [project])),
        )
        return int(count)

    def save(self, session: Session) -> Session:
        """Create or replace a session. It takes its aliases from any other that had them."""
        self._access.refuse_if_off(session.project)
        session = self._access.scrubber.record(session)
        self._put(
            "sessions",
            id=session.id,
            project=session.project,
            started=to_micros(session.started),
            record=dump(session),
        )
        self._delete("session_aliases", session=session.id)
        for alias in session.aliases:
            self._put(
                "session_aliases", project=session.project or "", alias=alias, session=session.id
            )
        self._access.log("session", session.id, "saved")
        return session

    def delete(self, session_id: str) -> None:
        self._delete("session_aliases", session=session_id)
        self._delete("sessions", id=session_id)
        self._access.log("session", session_id, "deleted")

    def _select(
        self, condition: str, parameters: list[Any], limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Session]:
        visible, hidden = self._access.visible("project")
        rows = self._rows(
            f"SELECT record FROM sessions WHERE workspace = ? AND {visible} AND {condition}"
            " ORDER BY started DESC NULLS LAST, id LIMIT ? OFFSET ?",
            (self._workspace, *hidden, *parameters, limit, offset),
        )
        return [load(Session, record) for (record,) in rows]
