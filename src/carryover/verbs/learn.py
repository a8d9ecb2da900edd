"""`learn`: save one memory."""

from carryover.arguments.learn import LearnArguments
from carryover.entries.context import Context, Work
from carryover.entries.drafts import draft_of
from carryover.entries.save import Saved, save
from carryover.entries.sources import unreadable_sources
from carryover.entries.trust import Trust
from carryover.model.ids import short_id
from carryover.model.replies import Reply, compact
from carryover.search.backlog import add_prepared
from carryover.text.quoting import preview
from carryover.text.scrubbing import Scrubber

_SIMILAR_CHARS = 300


def learn(context: Context, given: LearnArguments) -> Reply:
    context.searcher.prepare([Scrubber().text(given.content)])
    with context.write(given.project) as work:
        saved = save(work, draft_of(work, given))
        reply = result_of(work, saved) | compact(hint=_hint(work, saved))
        has_vectors = add_prepared(work.tx, context.searcher.models)
    if not has_vectors:
        context.catch_up()
    return reply


def result_of(work: Work, saved: Saved, similar_chars: int = _SIMILAR_CHARS) -> Reply:
    topic = work.tx.topics.get(saved.entry.topic) if saved.entry.topic else None
    return compact(
        entry_id=short_id(saved.entry.id),
        action=saved.action,
        topic=topic and topic.name,
        redacted=saved.redacted,
        similar=[
            {"entry_id": short_id(other.id), "content": preview(other.content, similar_chars)}
            | {"conflict": conflict}
            for other_id, conflict in saved.similar
            if (other := work.tx.entries.get(other_id))
        ],
        superseded=[short_id(old) for old in saved.superseded],
        confirmations=saved.entry.confirmations or None,
        sources_unchecked=[
            preview(name, similar_chars) for name in unreadable_sources(saved.entry)[:3]
        ],
    )


def _hint(work: Work, saved: Saved) -> str | None:
    if any(alike.conflict for alike in saved.similar):
        return "Both are kept. If this one replaces the other: revise, supersede, with to."
    if saved.action == "duplicate" and Trust(work).staleness(saved.entry):
        return "It is still marked as possibly stale. If you have checked it: revise, verify."
    if work.place.root and unreadable_sources(saved.entry):
        return "The files or lines in sources_unchecked can't be read, so changes go unnoticed."
    return None
