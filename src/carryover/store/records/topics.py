"""The topics that entries are filed under."""

from collections.abc import Iterable
from typing import Any

from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.people import LOCAL
from carryover.model.records import Entry, Topic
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
from carryover.store.records.entries import Entries


class Topics(Records):
    """A name is unique in its project, whatever its case.

    Each person has a scene of their own on a topic. The local user's is in the topic's fields.
    Another's heat is in `scene_heats`, and their summary is read from their scene's parts.
    """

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
        return self._seen(load(Topic, rows[0][0])) if rows else None

    def within(self, project: str | None, limit: int = NO_LIMIT, offset: int = 0) -> list[Topic]:
        """A project's topics and the global ones, the last touched first."""
        return self._select("(project IS NULL OR project = ?)", [project or ""], limit, offset)

    def all(self, limit: int = NO_LIMIT, offset: int = 0) -> list[Topic]:
        return self._select("TRUE", [], limit, offset)

    def count(self) -> int:
        visible, values = self._access.visible_topic("t")
        sql = f"SELECT COUNT(*) FROM topics t WHERE workspace = ? AND {visible}"
        return int(self._rows(sql, (self._workspace, *values))[0][0])

    def save(self, topic: Topic) -> Topic:
        """Create or replace a topic. After a rename, `texts.reindex` its entries."""
        self._access.refuse_if_off(topic.project)
        topic = self._access.scrubber.record(topic)
        holder = self.named_in(topic.project, topic.name)
        if holder and holder.id != topic.id:
            raise InvalidInput(f"A topic named {topic.name!r} exists. Merge into it, or rename.")
        stored = self._to_store(topic)
        self._put(
            "topics",
            id=topic.id,
            author=stored.author,
            project=topic.project,
            name=topic.name,
            name_key=self._name_key(topic.name),
            domain=topic.domain,
            touched=to_micros(topic.touched or topic.created),
            record=dump(stored),
        )
        self._access.log("topic", topic.id, "saved")
        return topic

    def delete(self, topic_id: str) -> None:
        """Remove a topic that no longer holds any entry, even another person's, with its links."""
        if self._access.holds_others("topic", topic_id, "entries"):
            return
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
        return [self._seen(load(Topic, record)) for record in records]

    def _seen(self, stored: Topic) -> Topic:
        person = self._access.person
        if person is None:
            return stored
        topic = stored._replace(author=None, scene_heats={})
        heat = stored.scene_heats.get(person)
        if person == LOCAL or not (heat or stored.scene_heat):
            return topic
        # Imported here, which spares the local user's hooks.
        from carryover.text.outlines import is_summary

        parts = self._scene_parts(stored)
        summaries = (part.content for part in parts if part.status == "active" and is_summary(part))
        summary = next(summaries, None if stored.scene_heat else stored.summary)
        # The local user's scene is there to see only if it is from before there were people.
        is_common = not heat and summary is not None
        return topic._replace(summary=summary, scene_heat=stored.scene_heat if is_common else heat)

    def _to_store(self, topic: Topic) -> Topic:
        person = self._access.person
        if person is None:
            return topic
        sql = "SELECT record FROM topics WHERE workspace = ? AND id = ?"
        rows = self._rows(sql, (self._workspace, topic.id))
        blank = Topic(topic.id, topic.name, topic.created, author=person)
        before = load(Topic, rows[0][0]) if rows else blank
        stored = topic._replace(author=before.author, scene_heats=before.scene_heats)
        if person == LOCAL:
            return stored
        heats = {who: heat for who, heat in before.scene_heats.items() if who != person}
        heats |= {person: topic.scene_heat} if topic.scene_heat else {}
        stored = stored._replace(scene_heat=before.scene_heat, scene_heats=heats)
        is_scene = topic.scene_heat or before.scene_heat
        of_scene = {part.content for part in self._scene_parts(topic)} if topic.summary else ()
        if topic.summary in of_scene or (is_scene and topic.summary is None):
            return stored._replace(summary=before.summary)
        return stored

    def _scene_parts(self, topic: Topic) -> list[Entry]:
        where = EVERY_ENTRY._replace(topics=[topic.id], roles=["scene"])
        return Entries(self._access).find(where, "changed")

    def _column(
        self,
        name: str,
        condition: str,
        parameters: list[Any],
        limit: int = NO_LIMIT,
        offset: int = 0,
    ) -> list[str]:
        visible, values = self._access.visible_topic("t")
        rows = self._rows(
            f"SELECT {name} FROM topics t WHERE workspace = ? AND {visible} AND {condition}"
            " ORDER BY touched DESC, id LIMIT ? OFFSET ?",
            (self._workspace, *values, *parameters, limit, offset),
        )
        return [value for (value,) in rows]
