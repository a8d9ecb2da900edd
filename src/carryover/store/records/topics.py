"""Topics. A name is unique in its project, whatever its case."""

from collections.abc import Iterable
from typing import Any

from carryover.model.errors import InvalidInput
from carryover.model.records import Topic
from carryover.store.records.access import Records
from carryover.store.records.columns import (
    NO_LIMIT,
    batches,
    dump,
    id_range,
    load,
    marks,
    to_micros,
)


class Topics(Records):
    def get(self, topic_id: str) -> Topic | None:
        return next(iter(self.with_prefix(topic_id)), None)

    def by_id(self, topic_ids: Iterable[str | None]) -> dict[str, Topic]:
        return {
            topic.id: topic
            for batch in batches([topic_id for topic_id in set(topic_ids) if topic_id])
            for topic in self._select(f"id IN ({marks(batch)})", list(batch))
        }

    def visible_among(self, topic_ids: Iterable[str]) -> set[str]:
        return {
            topic_id
            for batch in batches(list(topic_ids))
            for topic_id in self._column("id", f"id IN ({marks(batch)})", list(batch))
        }

    def with_prefix(self, prefix: str) -> list[Topic]:
        return self._select("id BETWEEN ? AND ?", list(id_range(prefix)))

    def named(self, name: str) -> list[Topic]:
        """The topics of this name, in every visible project."""
        return self._select("name_key = ?", [self._name_key(name)])

    def named_in(self, project: str | None, name: str) -> Topic | None:
        """The one topic of this name in a project, or with None among the global ones."""
        rows = self._rows(
            "SELECT record FROM topics WHERE workspace = ? AND name_key = ?"
            " AND COALESCE(project, '') = ?",
            (self._workspace, self._name_key(name), project or ""),
        )
        return load(Topic, rows[0][0]) if rows else None

    def within(self, project: str | None, limit: int = NO_LIMIT, offset: int = 0) -> list[Topic]:
        """A project's topics and the global ones, the last touched first."""
        return self._select("(project IS NULL OR project = ?)", [project or ""], limit, offset)

    def all(self, limit: int = NO_LIMIT, offset: int = 0) -> list[Topic]:
        return self._select("TRUE", [], limit, offset)

    def save(self, topic: Topic) -> Topic:
        """Create or replace a topic. After a rename, `texts.reindex` its entries."""
        self._access.refuse_if_off(topic.project)
        topic = self._access.scrubber.record(topic)
        holder = self.named_in(topic.project, topic.name)
        if holder and holder.id != topic.id:
            raise InvalidInput(f"A topic named {topic.name!r} exists. Merge into it, or rename.")
        self._put(
            "topics",
            id=topic.id,
            project=topic.project,
            name=topic.name,
            name_key=self._name_key(topic.name),
            domain=topic.domain,
            touched=to_micros(topic.touched or topic.created),
            record=dump(topic),
        )
        self._access.log("topic", topic.id, "saved")
        return topic

    def delete(self, topic_id: str) -> None:
        """Remove a topic that no longer holds any entry, with its links."""
        self._delete("links", source=topic_id)
        self._delete("links", target=topic_id)
        self._delete("topics", id=topic_id)
        self._access.log("topic", topic_id, "deleted")

    def _name_key(self, name: str) -> str:
        return " ".join(self._access.scrubber.text(name).casefold().split())

    def _select(
        self, condition: str, parameters: list[Any], limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Topic]:
        records = self._column("record", condition, parameters, limit, offset)
        return [load(Topic, record) for record in records]

    def _column(
        self,
        name: str,
        condition: str,
        parameters: list[Any],
        limit: int = NO_LIMIT,
        offset: int = 0,
    ) -> list[str]:
        visible, hidden = self._access.visible("project")
        if hidden:
            # A global topic that only hidden projects wrote to would give its name away.
            holds = "SELECT 1 FROM entries e WHERE e.workspace = t.workspace AND e.topic = t.id"
            visible += (
                " AND (project IS NOT NULL"
                f" OR EXISTS ({holds} AND {self._access.visible('e.project')[0]})"
                f" OR NOT EXISTS ({holds}))"
            )
        rows = self._rows(
            f"SELECT {name} FROM topics t WHERE workspace = ? AND {visible} AND {condition}"
            " ORDER BY touched DESC, id LIMIT ? OFFSET ?",
            (self._workspace, *hidden, *hidden, *parameters, limit, offset),
        )
        return [value for (value,) in rows]
