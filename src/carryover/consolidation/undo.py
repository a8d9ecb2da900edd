"""`undo`: take back a project's latest run, but nothing that has changed since."""

from carryover.briefing.progress import count_waiting, save_progress
from carryover.briefing.scenes import is_summary, parts_of, refresh_summary
from carryover.consolidation.journal import Journal
from carryover.consolidation.leases import live_lease, release
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput
from carryover.model.ids import short_id
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply, compact


def undo(context: Context, project: str | None) -> Reply:
    with context.write(project) as work:
        if live_lease(work):
            raise InvalidInput("A run is in progress here. Commit or abort it, then undo.")
        journal = Journal.latest(work)
        if journal is None:
            raise InvalidInput("There is no run to undo. Only a project's latest run can be.")
        ours = {
            entry.id: entry
            for entry_id, (_, after) in journal.entries.items()
            if (entry := work.tx.entries.get(entry_id)) and journal.mark(entry_id) == after
        }
        changed = [key for key in journal.entries if key not in ours and work.tx.entries.get(key)]
        # What was folded into an entry that has been edited since must stay folded.
        reverted = [entry for entry in ours.values() if entry.superseded_by not in changed]
        _revert_all(journal, reverted)
        release(work)
        save_progress(work, journal.progress)
        journal.discard()
        return compact(
            undone=True,
            reverted=len(reverted),
            left_alone=[short_id(key) for key in changed[:LIST_ITEMS]],
            remaining=count_waiting(work),
        )


def _revert_all(journal: Journal, entries: list[Entry]) -> None:
    work = journal.work
    topics = work.tx.topics.by_id(journal.heats).values()
    summaries = {part.content for topic in topics for part in _parts(work, topic)}
    for entry in entries:
        _revert(work, entry, journal.entries[entry.id][0].versions)
    for topic in topics:
        before, after = journal.heats[topic.id]
        # A new scene stays one if the user has made a part of it their own.
        if topic.scene_heat == after and (before or all(map(is_summary, _parts(work, topic)))):
            topic = work.tx.topics.save(topic._replace(scene_heat=before))
        if topic.summary is None or topic.summary in summaries:
            refresh_summary(work.tx, topic)


def _revert(work: Work, entry: Entry, versions_before: int) -> None:
    if versions_before:
        earlier = work.tx.versions.history(entry.id)[versions_before - 1].entry
    else:
        earlier = entry._replace(status="superseded")
    work.tx.versions.revise(earlier, "undone", "consolidation")


def _parts(work: Work, topic: Topic) -> list[Entry]:
    return work.tx.entries.find(parts_of(topic)._replace(with_withheld=True))
