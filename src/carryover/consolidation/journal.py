"""What a project's latest run changed, from which `undo` takes it back.

A journal holds ids and log numbers only. The earlier texts are in the entries' own histories.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from carryover.briefing.progress import Progress, progress_of, project_key
from carryover.briefing.unread import Bookmark, bookmark_of
from carryover.entries.context import Work
from carryover.entries.undo import Span, changed_in
from carryover.model.records import Topic
from carryover.store.records.state import Personal

_SECTION = Personal("consolidation journals")


class Journal:
    """It takes in every change that its transaction makes from here on."""

    def __init__(self, work: Work, run: str) -> None:
        self.work, self.run = work, run
        # As they were before the run.
        self.progress, self.bookmark = progress_of(work), bookmark_of(work)
        # Of each scene, before and after.
        self.heats: dict[str, tuple[int | None, int | None]] = {}
        self._spans: dict[str, Span] = {}
        self._noted = work.tx.log.cursor().number

    @classmethod
    def latest(cls, work: Work) -> "Journal | None":
        stored = work.tx.state.get(_SECTION, project_key(work))
        if stored is None:
            return None
        journal = cls(work, stored["run"])
        journal.progress = Progress(**stored["progress"])
        journal.bookmark = Bookmark(*stored.get("bookmark", journal.bookmark))
        journal.heats = {key: (a, b) for key, (a, b) in stored["heats"].items()}
        # Version 0.1 kept a count of versions beside each log number.
        earlier = {key: (a, b) for key, ((_, a), (_, b)) in stored.get("entries", {}).items()}
        journal._spans = {key: Span(*span) for key, span in stored.get("spans", earlier).items()}
        return journal

    @classmethod
    def resume(cls, work: Work, run: str) -> "Journal":
        """For a run that is made of several transactions."""
        latest = cls.latest(work)
        return latest if latest and latest.run == run else cls(work, run)

    def spans(self) -> dict[str, Span]:
        """The entries that the run has changed so far."""
        work, now = self.work, self.work.tx.log.cursor().number
        for key, span in changed_in(work, Span(self._noted, now), work.context.client).items():
            earlier = self._spans.get(key)
            # If someone else changed it between two steps of the run, that change is to be kept.
            goes_on = earlier and not changed_between(work, key, earlier.through, span.after)
            self._spans[key] = span._replace(after=earlier.after) if earlier and goes_on else span
        self._noted = now
        return self._spans

    def has_changes(self) -> bool:
        return bool(self.spans()) or any(was != now for was, now in self.heats.values())

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For a change that is to stay when the run is undone."""
        self.spans()
        yield
        self._noted = self.work.tx.log.cursor().number

    def save_scene(self, topic: Topic, heat: int | None) -> Topic:
        before = self.heats[topic.id][0] if topic.id in self.heats else topic.scene_heat
        self.heats[topic.id] = (before, heat)
        return self.work.tx.topics.save(topic._replace(scene_heat=heat))

    def keep(self) -> None:
        """Make this the project's latest run."""
        stored = {"run": self.run, "spans": self.spans(), "heats": self.heats}
        before = {"progress": self.progress._asdict(), "bookmark": self.bookmark}
        self.work.tx.state.put(_SECTION, project_key(self.work), stored | before)

    def discard(self) -> None:
        self.work.tx.state.delete(_SECTION, project_key(self.work))


def changed_between(work: Work, entry_id: str, number: int, later: int) -> bool:
    versions = work.tx.versions
    return versions.at_change(entry_id, number) != versions.at_change(entry_id, later)
