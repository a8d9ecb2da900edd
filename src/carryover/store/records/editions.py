"""Tells the processes that hold a copy of the keyword index when it has to be read again."""

from carryover.model.ids import new_id
from carryover.store.engine import Edition
from carryover.store.records.access import Records
from carryover.store.records.state import State

_PLACE = ("keywords", "edition")


class Editions(Records):
    """The base of each engine's keyword index."""

    # SQL for whatever else changes when the database is put back to an earlier state.
    _INCARNATION = "0"

    def edition(self) -> Edition:
        [(*name, last_text, number)] = self._rows(
            f"SELECT epoch, {self._INCARNATION},"
            " (SELECT value FROM state WHERE workspace = w.key AND section = ? AND name = ?),"
            " (SELECT key FROM texts WHERE workspace = w.key ORDER BY key DESC LIMIT 1),"
            " last_number FROM workspaces w WHERE key = ?",
            (*_PLACE, self._workspace),
        )
        return Edition(tuple(name), last_text or 0, number)

    def _renew_edition(self) -> None:
        """Whenever a text is taken out, if only to be put in again."""
        State(self._access).put(*_PLACE, new_id())
