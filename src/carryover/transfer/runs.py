"""The record of an import run, from which it can be taken up again or undone.

Entries and sessions name their run themselves, unless they are copies from another store. Whatever
else a run changed is noted here, by id.
"""

from datetime import datetime
from hashlib import sha256
from typing import Any, Literal

from carryover.briefing.progress import progress_of
from carryover.consolidation.credit import count_as_read
from carryover.entries.context import Work
from carryover.model.ids import new_id, short_id
from carryover.model.records import Entry, Link, Project, Topic
from carryover.store.records.state import Personal
from carryover.store.transaction import Transaction

RUNS, BOOKMARKS = Personal("imports"), Personal("import bookmarks")
# The note on a version that undoing a run made.
UNDONE = "import {} undone"

_SEARCHED = 50

_Added = Literal["bookmark", "project", "folder", "session", "tombstone"]


def digest_of(source: str) -> str:
    return sha256(source.encode(errors="replace")).hexdigest()[:16]


def bookmark_of(work: Work, source: str) -> str | None:
    place: str | None = work.tx.state.get(BOOKMARKS, f"{work.project_id}:{digest_of(source)}")
    return place


class Run:
    def __init__(self, run_id: str, source: str = "", after: int = 0) -> None:
        self.id = run_id
        self.source = source
        self._changes = f"import:{run_id}"
        self._copied: list[str] = []
        # The log's number when it began, and when its current transaction did.
        self.after = self._batch_after = after

    @classmethod
    def of(cls, tx: Transaction, source: str | None) -> "Run":
        """A new run, or the unfinished one of this source, so that one undo takes back both."""
        digest = digest_of(source) if source else ""
        for run_id, record in tx.state.latest(RUNS, _SEARCHED).items():
            if digest and record["source"] == digest and not record["finished"]:
                return cls(run_id, digest, record["after"])
        return cls(short_id(new_id()), digest, tx.log.cursor().number)

    def begin(self, tx: Transaction) -> None:
        self._batch_after = tx.log.cursor().number

    def record(self, tx: Transaction, *, finished: bool = False) -> None:
        record = tx.state.get(RUNS, self.id) or {
            "started": tx.now.isoformat(),
            "after": self.after,
        }
        progress = {"source": self.source, "through": tx.log.cursor().number, "finished": finished}
        tx.state.put(RUNS, self.id, record | progress)
        if self._copied:
            tx.state.put(self._changes, f"copies:{self._copied[0]}", self._copied)
            self._copied = []

    def finish(self, tx: Transaction) -> None:
        if tx.state.get(RUNS, self.id):
            self.record(tx, finished=True)

    def revised(self, tx: Transaction, entry: Entry) -> None:
        """Call it after changing an entry that was there before."""
        if entry.import_run != self.id:
            name = f"entry:{entry.id}"
            first, _ = tx.state.get(self._changes, name) or (self._batch_after, None)
            after = first if isinstance(first, int) else self.after
            tx.state.put(self._changes, name, [after, tx.log.cursor().number])

    def bookmark(self, work: Work, place: str) -> None:
        name = f"{work.project_id}:{self.source}"
        work.tx.state.put(BOOKMARKS, name, place)
        self.added(work.tx, "bookmark", name)

    def copied(self, entry: Entry) -> None:
        """Noted a batch at a time, by `record`."""
        self._copied.append(entry.id)

    def added(self, tx: Transaction, what: _Added, name: str) -> None:
        tx.state.put(self._changes, f"{what}:{name}", True)

    def has_added(self, tx: Transaction, what: _Added, name: str) -> bool:
        return bool(tx.state.get(self._changes, f"{what}:{name}"))

    def entries_brought(self, tx: Transaction) -> set[str]:
        """Those that it copied, or whose history it continued."""
        return set(self._copied).union(
            self.changes(tx, "entry"), *self.changes(tx, "copies").values()
        )

    def added_project(self, tx: Transaction, project: Project) -> None:
        tx.state.put(self._changes, f"project:{project.id}", project.mode)

    def credit(self, work: Work, atoms: set[str], at: datetime) -> None:
        """Count atoms that it brought as consolidated in this project."""
        is_first = progress_of(work).at is None
        count_as_read(work, atoms, at)
        if is_first:
            name = f"progress:{work.project_id or ''}"
            work.tx.state.put(self._changes, name, progress_of(work).at)

    def added_topic(self, tx: Transaction, topic: Topic) -> None:
        tx.state.put(self._changes, f"topic:{topic.id}", True)

    def filled_in(self, tx: Transaction, topic: Topic, fields: list[str]) -> None:
        tx.state.put(self._changes, f"fields:{topic.id}", fields)

    def added_link(self, tx: Transaction, link: Link) -> None:
        tx.state.put(self._changes, f"link:{link.source}:{link.target}", True)

    def changes(self, tx: Transaction, of: str) -> dict[str, Any]:
        noted = tx.state.latest(self._changes).items()
        return {name.removeprefix(f"{of}:"): v for name, v in noted if name.startswith(f"{of}:")}

    def drop(self, tx: Transaction) -> None:
        for name in tx.state.latest(self._changes):
            tx.state.delete(self._changes, name)
        tx.state.delete(RUNS, self.id)
