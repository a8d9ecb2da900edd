"""Sessions, and the aliases by which clients know them."""

from typing import Any

from carryover.model.errors import InvalidInput
from carryover.model.people import LOCAL
from carryover.model.records import Session
from carryover.store.records.access import Records
from carryover.store.records.columns import (
    NO_LIMIT,
    dump,
    id_range,
    load,
    to_micros,
)

# `||` keeps the planner to the session's index: the kind's would have it read every turn.
_CONVERSATION = (
    "(is_clients = 1 OR EXISTS (SELECT 1 FROM entries e WHERE e.session = sessions.id"
    " AND e.workspace = sessions.workspace AND e.kind || '' IN ('turn', 'episode')))"
)


class Sessions(Records):
    """Each is one person's. Clients know them by their aliases, which two people may both use."""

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
        alias = self._access.scrubber.text(alias)
        # The second is for a session from before there were people.
        for key in dict.fromkeys((_alias_key(self._access.person, alias), alias)):
            if found := self._select(condition, [self._workspace, project or "", key]):
                return found[0]
        return None

    def latest(
        self, project: str | None = None, limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Session]:
        """The sessions of one project, or with None all that are visible, the newest first."""
        if project:
            return self._select("project = ?", [project], limit, offset)
        return self._select("TRUE", [], limit, offset)

    def conversations(self, project: str | None, limit: int, offset: int = 0) -> list[Session]:
        """`latest`, without those in which a command or a program only saved something."""
        if project:
            return self._select(f"project = ? AND {_CONVERSATION}", [project], limit, offset)
        return self._select(_CONVERSATION, [], limit, offset)

    def count(self, project: str | None = None, *, conversations: bool = False) -> int:
        visible, hidden = self._visible()
        [(count,)] = self._rows(
            f"SELECT COUNT(*) FROM sessions WHERE workspace = ? AND {visible}"
            + (f" AND {_CONVERSATION}" if conversations else "")
            + (" AND project = ?" if project else ""),
            (self._workspace, *hidden, *filter(None, [project])),
        )
        return int(count)

    def save(self, session: Session) -> Session:
        """Create or replace a session. It takes its aliases from any other that had them."""
        self._access.refuse_if_off(session.project)
        session = self._access.scrubber.record(session)
        if self._access.person:
            sql = "SELECT owner FROM sessions WHERE workspace = ? AND id = ?"
            held = self._rows(sql, (self._workspace, session.id))
            session = session._replace(owner=held[0][0] if held else self._access.person)
            if session.owner not in (None, self._access.person):
                raise InvalidInput("This session is another person's.")
        self._put(
            "sessions",
            id=session.id,
            owner=session.owner,
            project=session.project,
            started=to_micros(session.started),
            is_clients=int(session.is_clients),
            record=dump(session),
        )
        self._delete("session_aliases", session=session.id)
        for alias in session.aliases:
            key, project = _alias_key(session.owner, alias), session.project or ""
            self._put("session_aliases", project=project, alias=key, session=session.id)
        self._access.log("session", session.id, "saved")
        return session

    def delete(self, session_id: str) -> None:
        self._delete("session_aliases", session=session_id)
        self._delete("sessions", id=session_id)
        self._access.log("session", session_id, "deleted")

    def _select(
        self, condition: str, parameters: list[Any], limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Session]:
        visible, hidden = self._visible()
        rows = self._rows(
            f"SELECT record FROM sessions WHERE workspace = ? AND {visible} AND {condition}"
            " ORDER BY started DESC NULLS LAST, id LIMIT ? OFFSET ?",
            (self._workspace, *hidden, *parameters, limit, offset),
        )
        return [load(Session, record) for (record,) in rows]

    def _visible(self) -> tuple[str, list[Any]]:
        (here, hidden), (own, person) = self._access.visible("project"), self._access.own("owner")
        return f"{here} AND {own}", [*hidden, *person]


def _alias_key(owner: str | None, alias: str) -> str:
    return alias if owner in (None, LOCAL) else f"{owner}\n{alias}"
