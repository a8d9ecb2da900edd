"""The record of an import run, and taking a run back.

Entries and sessions name their run themselves, unless they are copies from another store. Whatever
else a run changed is noted here, by id.
"""

from collections import Counter
from datetime import datetime
from hashlib import sha256
from typing import Any, Literal

from carryover.briefing.progress import drop_progress, progress_of
from carryover.consolidation.carrying import count_as_read, seen_from
from carryover.entries.context import Context, Work
from carryover.model.errors import NotFound
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import new_id, short_id
from carryover.model.records import Entry, Link, Project, Topic
from carryover.store.transaction import Transaction
from carryover.text.quoting import preview

_RUNS = "imports"
_RUNS_SEARCHED = 50
_UNDONE_AT_ONCE = 500

_Copied = Literal["project", "folder", "session", "tombstone"]


class Run:
    def __init__(self, run_id: str, source: str = "", after: int = 0) -> None:
        self.id = run_id
        self._source = source
        self._changes = f"import:{run_id}"
        self._copied: list[str] = []
        # The log's number when it began.
        self.after = after

    @classmethod
    def of(cls, tx: Transaction, source: str | None) -> "Run":
        """A new run, or the unfinished one of this source, so that one undo takes back both."""
        digest = sha256(source.encode(errors="replace")).hexdigest()[:16] if source else ""
        for run_id, record in tx.state.latest(_RUNS, _RUNS_SEARCHED).items():
            if digest and record["source"] == digest and not record["finished"]:
                return cls(run_id, digest, record["after"])
        return cls(short_id(new_id()), digest, tx.log.cursor().number)

    def record(self, tx: Transaction, *, finished: bool = False) -> None:
        record = tx.state.get(_RUNS, self.id) or {
            "started": tx.now.isoformat(),
            "after": self.after,
        }
        progress = {"source": self._source, "through": tx.log.cursor().number, "finished": finished}
        tx.state.put(_RUNS, self.id, record | progress)
        if self._copied:
            tx.state.put(self._changes, f"copies:{self._copied[0]}", self._copied)
            self._copied = []

    def finish(self, tx: Transaction) -> None:
        if tx.state.get(_RUNS, self.id):
            self.record(tx, finished=True)

    def revised(self, tx: Transaction, entry: Entry, versions: int = 1) -> None:
        """Call it after adding versions to an entry that was there before."""
        if entry.import_run != self.id:
            history = tx.versions.history(entry.id)
            name = f"entry:{entry.id}"
            first, _ = tx.state.get(self._changes, name) or (history[-versions - 1].id, None)
            tx.state.put(self._changes, name, [first, history[-1].id])

    def copied(self, entry: Entry) -> None:
        """Noted a batch at a time, by `record`."""
        self._copied.append(entry.id)

    def added(self, tx: Transaction, what: _Copied, name: str) -> None:
        tx.state.put(self._changes, f"{what}:{name}", True)

    def has_added(self, tx: Transaction, what: _Copied, name: str) -> bool:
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
        tx.state.delete(_RUNS, self.id)


def undo(context: Context, run_id: str) -> Counter[str]:
    """Remove what a run added and put back what it changed, except where the user has since."""
    run = Run(run_id.strip().lower())
    with context.read_everywhere() as work:
        record = work.tx.state.get(_RUNS, run.id)
        if record is None:
            latest = ", ".join(work.tx.state.latest(_RUNS, 5)) or "none"
            raise NotFound(f"No import has the id {preview(run_id, 40)!r}. The latest: {latest}.")
        added, topics, kept = _added(work.tx, run, record["through"])
    for start in range(0, len(added), _UNDONE_AT_ONCE):
        with context.write_everywhere() as work:
            work.tx.erasure.erase(added[start : start + _UNDONE_AT_ONCE], tombstones=False)
    with context.write_everywhere() as work:
        restored = _restore_entries(work.tx, run)
        _remove_links(work.tx, run)
        _restore_topics(work.tx, run, topics, datetime.fromisoformat(record["started"]))
        _remove_sessions(work.tx, run)
        _remove_progress(work, run)
        _remove_settings(work.tx, run)
        run.drop(work.tx)
    return Counter(removed=len(added), restored=restored, kept=kept)


def _added(tx: Transaction, run: Run, through: int) -> tuple[list[str], set[str | None], int]:
    """The run's entries and their topics, and how many must stay as the user's own work."""
    added, topics, kept = [], set(), 0
    copies = (EVERY_ENTRY._replace(ids=ids) for ids in run.changes(tx, "copies").values())
    for of_run in (EVERY_ENTRY._replace(import_run=run.id), *copies):
        adopted = {
            entry.id
            for entry in tx.entries.stream(of_run._replace(changed_after=through))
            if entry.pinned or entry.content != tx.versions.history(entry.id)[0].entry.content
        }
        kept += len(adopted)
        for entry in tx.entries.stream(of_run):
            if entry.id not in adopted:
                added.append(entry.id)
                topics.add(entry.topic)
    return added, topics, kept


def _restore_entries(tx: Transaction, run: Run) -> int:
    restored = 0
    for entry_id, (before, after) in run.changes(tx, "entry").items():
        history = tx.versions.history(entry_id)
        if history and history[-1].id == after:
            earlier = next(version for version in history if version.id == before)
            tx.versions.revise(earlier.entry, "restored", f"import {run.id} undone")
            restored += 1
    return restored


def _remove_links(tx: Transaction, run: Run) -> None:
    for ends in run.changes(tx, "link"):
        source, target = ends.split(":")
        if link := tx.links.between(source, target):
            tx.links.delete(link)


def _restore_topics(tx: Transaction, run: Run, used: set[str | None], started: datetime) -> None:
    filled = run.changes(tx, "fields")
    for topic in tx.topics.by_id(filled).values():
        tx.topics.save(topic._replace(**{f: Topic._field_defaults[f] for f in filled[topic.id]}))
    made = {topic.id for topic in tx.topics.by_id(used).values() if topic.created >= started}
    for topic_id in made.union(run.changes(tx, "topic")):
        if not tx.entries.first(EVERY_ENTRY._replace(topics=[topic_id]), "written"):
            tx.topics.delete(topic_id)


def _remove_sessions(tx: Transaction, run: Run) -> None:
    copies = run.changes(tx, "session")
    for session in tx.sessions.latest():
        of_run = session.import_run == run.id or session.id in copies
        if of_run and not tx.entries.first(EVERY_ENTRY._replace(session=session.id), "written"):
            tx.sessions.delete(session.id)


def _remove_progress(work: Work, run: Run) -> None:
    for project, at in run.changes(work.tx, "progress").items():
        there = seen_from(work, work.tx.projects.get(project) if project else None)
        if progress_of(there).at == at:
            drop_progress(there)


def _remove_settings(tx: Transaction, run: Run) -> None:
    for name in run.changes(tx, "tombstone"):
        tx.erasure.remove_tombstone(*name.split(":", 1))
    for folder in run.changes(tx, "folder"):
        tx.projects.set_folder_mode(folder, None)
    with_topics = {topic.project for topic in tx.topics.all()}
    modes = run.changes(tx, "project")
    for project in tx.projects.all():
        # A mode that the user has set since would be lost with it.
        if modes.get(project.id) == project.mode and project.id not in with_topics:
            in_it = EVERY_ENTRY._replace(project=project.id)
            if not (tx.entries.first(in_it, "written") or tx.sessions.count(project.id)):
                tx.projects.delete(project.id)
