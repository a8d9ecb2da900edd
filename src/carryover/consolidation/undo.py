"""`undo`: take back a project's latest run, but nothing that has changed since."""

from carryover.briefing.progress import count_waiting, save_progress
from carryover.briefing.scenes import parts_of, refresh_summary
from carryover.briefing.unread import save_bookmark
from carryover.consolidation.journal import Journal
from carryover.consolidation.leases import live_lease, release
from carryover.entries.context import Context, Work
from carryover.entries.undo import undo as undo_changes
from carryover.model.errors import InvalidInput
from carryover.model.ids import short_id
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply, compact
from carryover.text.outlines import is_summary


def undo(context: Context, project: str | None) -> Reply:
    with context.write(project) as work:
        if live_lease(work):
            raise InvalidInput("A run is in progress here. Commit or abort it, then undo.")
        journal = Journal.latest(work)
        if journal is None:
            raise InvalidInput("There is no run to undo. Only a project's latest run can be.")
        topics = work.tx.topics.by_id(journal.heats).values()
        summaries = {part.content for topic in topics for part in _parts(work, topic)}
        # Not retracted, which would keep a later run from writing the same again.
        undone = undo_changes(work, journal.spans(), "consolidation", made="superseded")
        for topic in topics:
            _restore_scene(work, topic, *journal.heats[topic.id], summaries)
        release(work)
        save_progress(work, journal.progress)
        save_bookmark(work, journal.bookmark)
        journal.discard()
        return compact(
            undone=True,
            reverted=len(undone.reverted),
            left_alone=[short_id(key) for key in undone.left_alone[:LIST_ITEMS]],
            remaining=count_waiting(work),
        )


def _restore_scene(
    work: Work, topic: Topic, before: int | None, after: int | None, summaries: set[str]
) -> None:
    # A new scene stays one if the user has made a part of it their own.
    if topic.scene_heat == after and (before or all(map(is_summary, _parts(work, topic)))):
        topic = work.tx.topics.save(topic._replace(scene_heat=before))
    if topic.summary is None or topic.summary in summaries:
        refresh_summary(work.tx, topic)


def _parts(work: Work, topic: Topic) -> list[Entry]:
    return work.tx.entries.find(parts_of(topic)._replace(with_withheld=True))
