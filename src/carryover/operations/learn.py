"""`learn`: save one memory."""

from carryover.arguments.learn import LearnArguments
from carryover.domain.ids import short_id
from carryover.domain.scrubbing import Scrubber
from carryover.operations.context import Context, Work
from carryover.operations.drafting import draft_of
from carryover.operations.replies import Reply, compact
from carryover.operations.saving import Saved, save


def learn(context: Context, given: LearnArguments) -> Reply:
    context.searcher.prepare([Scrubber().text(given.content)])
    with context.write(given.project) as work:
        reply = result_of(work, save(work, draft_of(work, given)))
    context.catch_up()
    return reply


def result_of(work: Work, saved: Saved) -> Reply:
    topic = work.tx.topics.get(saved.entry.topic) if saved.entry.topic else None
    return compact(
        entry_id=short_id(saved.entry.id),
        action=saved.action,
        topic=topic and topic.name,
        redacted=saved.redacted,
        superseded=[short_id(old) for old in saved.superseded],
    )
