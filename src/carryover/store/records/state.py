"""Small working values: cursors, leases, receipts. Writers take turns, so get-then-put is atomic.

Never keep memory text here, only ids: `forget` doesn't look in it.
"""

from datetime import datetime
from typing import Any

from carryover.model.people import LOCAL
from carryover.store.records.access import Records
from carryover.store.records.columns import NO_LIMIT, from_json, to_json, to_micros


class Personal(str):
    """The name of a section of which each person has their own."""


class State(Records):
    def get(self, section: str, name: str) -> Any:
        """The value, or None."""
        rows = self._rows(
            "SELECT value FROM state WHERE workspace = ? AND section = ? AND name = ?",
            (self._workspace, self._key(section), name),
        )
        return from_json(rows[0][0]) if rows else None

    def latest(self, section: str, limit: int = NO_LIMIT) -> dict[str, Any]:
        """A section's values by name, the last written first."""
        rows = self._rows(
            "SELECT name, value FROM state WHERE workspace = ? AND section = ?"
            " ORDER BY updated DESC, name LIMIT ?",
            (self._workspace, self._key(section), limit),
        )
        return {name: from_json(value) for name, value in rows}

    def put(self, section: str, name: str, value: Any) -> None:
        section, updated = self._key(section), to_micros(self._access.stamp.at)
        self._put("state", section=section, name=name, value=to_json(value), updated=updated)

    def adopt(self, other: "State", section: str) -> dict[str, Any]:
        """Copy the values of a section that only another store has, and return those."""
        own = self.latest(section)
        new = {name: value for name, value in other.latest(section).items() if name not in own}
        for name, value in new.items():
            self.put(section, name, value)
        return new

    def delete(self, section: str, name: str) -> None:
        self._delete("state", section=self._key(section), name=name)

    def expire(self, section: str, before: datetime) -> None:
        self._execute(
            "DELETE FROM state WHERE workspace = ? AND section = ? AND updated < ?",
            (self._workspace, self._key(section), to_micros(before)),
        )

    def _key(self, section: str) -> str:
        person = self._access.person
        is_apart = isinstance(section, Personal) and person not in (None, LOCAL)
        return f"{section}/{person}" if is_apart else str(section)
