"""Reading scenes: topics that consolidation has written, put together from their parts."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry, Role, Topic
from carryover.store.transaction import Transaction
from carryover.text.outlines import in_order, is_summary, part_of, render

SCENE_ROLES: Sequence[Role] = ("scene", "bullet")


class Scene(NamedTuple):
    topic: Topic
    # Those in force, in order, the summary among them.
    parts: list[Entry]

    @property
    def heat(self) -> int:
        return self.topic.scene_heat or 1

    @property
    def updated(self) -> datetime:
        return self.topic.touched or self.topic.created

    @property
    def summary(self) -> str:
        """Empty while a source of it is retired."""
        return (self.topic.summary or "") if any(map(is_summary, self.parts)) else ""

    @property
    def body(self) -> str:
        return render(part_of(entry) for entry in self.parts if not is_summary(entry))


def scene_topics(work: Work) -> list[Topic]:
    """The project's scenes, the hottest first and then the latest."""
    topics = work.tx.topics.within(work.project_id)
    own = (topic for topic in topics if topic.scene_heat and topic.project == work.project_id)
    return sorted(own, key=lambda topic: -(topic.scene_heat or 0))


def read_scenes(work: Work) -> list[Scene]:
    return [read_scene(work, topic) for topic in scene_topics(work)]


def read_scene(work: Work, topic: Topic) -> Scene:
    return Scene(topic, in_order(work.tx.entries.find(parts_of(topic), "written")))


def parts_of(topic: Topic) -> EntryFilter:
    return EntryFilter(topics=[topic.id], roles=SCENE_ROLES)


def refresh_summary(tx: Transaction, topic: Topic) -> Topic:
    """Copy the summary that is in force to the topic, where listings of topics read it."""
    parts = tx.entries.find(parts_of(topic)._replace(with_withheld=True), "changed")
    summary = next((entry.content for entry in parts if is_summary(entry)), None)
    return tx.topics.save(topic._replace(summary=summary))
