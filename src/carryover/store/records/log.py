"""The workspace's log: every change, numbered in the order of commits."""

from carryover.domain.records import Change, Cursor
from carryover.store.records.access import Records
from carryover.store.records.columns import NO_LIMIT, from_micros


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
