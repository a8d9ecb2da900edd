"""Taking an import back."""

from collections.abc import Iterator
from datetime import datetime

from carryover.briefing.progress import drop_progress, progress_of
from carryover.consolidation.credit import seen_from
from carryover.entries import undo as entries
from carryover.entries.context import Context, Work
from carryover.entries.erase import discard
from carryover.model.errors import NotFound
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Topic
from carryover.model.replies import Reply
from carryover.remote.served import served
from carryover.store.transaction import Transaction
from carryover.text.quoting import preview
from carryover.transfer.runs import BOOKMARKS, RUNS, UNDONE, Run

_UNDONE_AT_ONCE = 500


@served(asks=False, seconds=600)
def undo(context: Context, run_id: str) -> Reply:
    """Remove what a run added and put back what it changed, except where the user has since."""
    run, context = Run(run_id.strip().lower()), context.of_everyone()
    with context.read_everywhere() as work:
        record = work.tx.state.get(RUNS, run.id)
        if record is None:
            latest = ", ".join(work.tx.state.latest(RUNS, 5)) or "none"
            raise NotFound(f"No import has the id {preview(run_id, 40)!r}. The latest: {latest}.")
        added, topics, kept = _added(work.tx, run, record["through"])
    for start in range(0, len(added), _UNDONE_AT_ONCE):
        with context.write_everywhere() as work:
            discard(work.tx, added[start : start + _UNDONE_AT_ONCE])
    with context.write_everywhere() as work:
        spans = dict(_spans(work.tx, run, record["after"]))
        restored = len(entries.undo(work, spans, UNDONE.format(run.id)).reverted)
        _remove_links(work.tx, run)
        _restore_topics(work.tx, run, topics, datetime.fromisoformat(record["started"]))
        _remove_sessions(work.tx, run)
        _remove_progress(work, run)
        _remove_settings(work.tx, run)
        run.drop(work.tx)
    return {"removed": len(added), "restored": restored, "kept": kept}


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


def _spans(tx: Transaction, run: Run, started: int) -> Iterator[tuple[str, entries.Span]]:
    for entry_id, (before, after) in run.changes(tx, "entry").items():
        if isinstance(after, int):
            yield entry_id, entries.Span(before, after)
        elif after in [version.id for version in tx.versions.history(entry_id)[-1:]]:
            # Release 0.1 noted the ids of versions, not places in the log.
            yield entry_id, entries.Span(started, tx.log.cursor().number)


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
    for name in run.changes(tx, "bookmark"):
        tx.state.delete(BOOKMARKS, name)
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
