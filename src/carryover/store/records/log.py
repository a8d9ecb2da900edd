"""The workspace's log: every change, numbered in the order of commits."""

from datetime import datetime

from carryover.model.records import Change, Cursor
from carryover.store.records.access import Records
from carryover.store.records.columns import NO_LIMIT, from_micros, to_micros


class Log(Records):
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
