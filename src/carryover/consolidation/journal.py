"""Every change of a run goes through its journal, from which `undo` takes the run back.

A journal holds ids and numbers only. The earlier texts are in the entries' own histories.
"""

from typing import NamedTuple

from carryover.briefing.progress import Progress, progress_of, project_key
from carryover.entries.context import Work
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Entry, Topic

_SECTION = "consolidation journals"


class Mark(NamedTuple):
    """An entry at one moment: how many versions it had, and the log number of the last."""

    versions: int
    number: int


class Journal:
    def __init__(self, work: Work, run: str) -> None:
        self.work, self.run = work, run
        self.progress = progress_of(work)
        # Each before and after the run.
        self.entries: dict[str, tuple[Mark, Mark]] = {}
        self.heats: dict[str, tuple[int | None, int | None]] = {}

    @classmethod
    def latest(cls, work: Work) -> "Journal | None":
        stored = work.tx.state.get(_SECTION, project_key(work))
        if stored is None:
            return None
        journal = cls(work, stored["run"])
        journal.progress = Progress(**stored["progress"])
        journal.entries = {key: (Mark(*a), Mark(*b)) for key, (a, b) in stored["entries"].items()}
        journal.heats = {key: (a, b) for key, (a, b) in stored["heats"].items()}
        return journal

    @classmethod
    def resume(cls, work: Work, run: str) -> "Journal":
        """For a run that is made of several transactions."""
        latest = cls.latest(work)
        return latest if latest and latest.run == run else cls(work, run)

    @property
    def has_changes(self) -> bool:
        return bool(self.entries) or any(was != now for was, now in self.heats.values())

    def create(self, entry: Entry) -> Entry:
        stored = self.work.tx.versions.create(entry)
        self.entries[entry.id] = (Mark(0, 0), self.mark(entry.id))
        return stored

    def revise(self, entry: Entry, action: str) -> Entry:
        before = self.mark(entry.id)
        # If someone else changed it between two steps of the run, that change is to be kept.
        if entry.id in self.entries and self.entries[entry.id][1] == before:
            before = self.entries[entry.id][0]
        stored = self.work.tx.versions.revise(entry, action, "consolidation")
        self.entries[entry.id] = (before, self.mark(entry.id))
        return stored

    def save_scene(self, topic: Topic, heat: int | None) -> Topic:
        before = self.heats[topic.id][0] if topic.id in self.heats else topic.scene_heat
        self.heats[topic.id] = (before, heat)
        return self.work.tx.topics.save(topic._replace(scene_heat=heat))

    def mark(self, entry_id: str) -> Mark:
        numbered = self.work.tx.entries.numbered(EVERY_ENTRY._replace(ids=[entry_id]))
        return Mark(len(self.work.tx.versions.history(entry_id)), numbered[0][0] if numbered else 0)

    def numbers(self) -> dict[str, tuple[int, int]]:
        return {key: (was.number, now.number) for key, (was, now) in self.entries.items()}

    def keep(self) -> None:
        """Make this the project's latest run."""
        stored = {"run": self.run, "entries": self.entries, "heats": self.heats}
        stored["progress"] = self.progress._asdict()
        self.work.tx.state.put(_SECTION, project_key(self.work), stored)

    def discard(self) -> None:
        self.work.tx.state.delete(_SECTION, project_key(self.work))
