"""Links between two topics or two entries. There is at most one from a source to a target."""

from collections.abc import Sequence
from typing import Any

from carryover.model.records import Link
from carryover.store.records.access import Records
from carryover.store.records.columns import batches, dump, load, marks


class Links(Records):
    """A link shows only while both its ends do."""

    def touching(self, ids: Sequence[str]) -> list[Link]:
        found = {
            link[:2]: link
            for batch in batches(ids)
            for end in ("source", "target")
            for link in self._select(f"{end} IN ({marks(batch)})", list(batch))
        }
        return list(found.values())

    def between(self, one: str, other: str) -> Link | None:
        """The link between two ends, whichever way it points."""
        either_way = "(source = ? AND target = ? OR source = ? AND target = ?)"
        return next(iter(self._select(either_way, [one, other, other, one])), None)

    def all(self) -> list[Link]:
        return self._select("TRUE", [])

    def save(self, link: Link) -> Link:
        link = self._access.scrubber.record(link)
        self._put("links", source=link.source, target=link.target, record=dump(link))
        self._access.log("link", f"{link.source}:{link.target}", "saved")
        return link

    def delete(self, link: Link) -> None:
        self._delete("links", source=link.source, target=link.target)
        self._access.log("link", f"{link.source}:{link.target}", "deleted")

    def _select(self, condition: str, parameters: list[Any]) -> list[Link]:
        access = self._access
        if access.hidden_projects() or access.has_company():
            ends = {"topics": access.visible_topic("x"), "entries": access.visible_entry("x")}
            for table, (visible, values) in ends.items():
                condition += (
                    f" AND NOT EXISTS (SELECT 1 FROM {table} x WHERE x.workspace = l.workspace"
                    f" AND x.id IN (l.source, l.target) AND NOT ({visible}))"
                )
                parameters = [*parameters, *values]
        rows = self._rows(
            f"SELECT record FROM links l WHERE workspace = ? AND {condition}"
            " ORDER BY source, target",
            (self._workspace, *parameters),
        )
        return [load(Link, record) for (record,) in rows]
