"""`learn`: save one memory."""

from carryover.arguments.learn import LearnArguments
from carryover.entries.context import Context, Work
from carryover.entries.drafts import draft_of, prepare, require_place
from carryover.entries.look_alikes import may_replace
from carryover.entries.retrieve import described
from carryover.entries.save import Saved, save
from carryover.entries.sources import unreadable_sources
from carryover.model.codec import pack
from carryover.model.ids import short_id
from carryover.model.replies import Reply, compact, day
from carryover.search.backlog import add_prepared
from carryover.text.quoting import preview

HOW_TO_RULE = (
    "If the new entry replaces may_replace, revise: supersede that, with to; if both hold, verify "
    "both in one call."
)

_SIMILAR_CHARS = 300


def learn(context: Context, given: LearnArguments) -> Reply:
    prepare(context, [given])
    with context.write(given.project) as work:
        require_place(work, given.scope)
        saved = save(work, draft_of(work, given))
        reply = result_of(work, saved)
        reply |= compact(hint=HOW_TO_RULE if "may_replace" in reply else _hint(work, saved))
        has_vectors = add_prepared(work.tx, context.searcher.models)
    if not has_vectors:
        context.catch_up()
    return reply


def result_of(work: Work, saved: Saved, similar_chars: int = _SIMILAR_CHARS) -> Reply:
    topic = work.tx.topics.get(saved.entry.topic) if saved.entry.topic else None
    older = may_replace(work, saved.entry) if saved.action != "duplicate" else None
    return compact(
        entry_id=short_id(saved.entry.id),
        action=saved.action,
        topic=topic and topic.name,
        guard=saved.entry.guard and pack(saved.entry.guard),
        redacted=saved.redacted,
        similar=[
            {"entry_id": short_id(other.id), "content": preview(other.content, similar_chars)}
            | {"conflict": conflict}
            for other_id, conflict in saved.similar
            if (other := work.tx.entries.get(other_id))
        ],
        may_replace=older
        and {"entry_id": short_id(older.id), "content": preview(older.content, similar_chars)}
        | compact(added=day(older.at)),
        superseded=[short_id(old) for old in saved.superseded],
        confirmations=saved.entry.confirmations or None,
        sources_unchecked=[
            preview(name, similar_chars) for name in unreadable_sources(saved.entry)[:3]
        ],
    )


def _hint(work: Work, saved: Saved) -> str | None:
    if any(alike.conflict for alike in saved.similar):
        return "Both are kept. If this one replaces the other: revise, supersede, with to."
    superseded = filter(None, map(work.tx.entries.get, saved.superseded))
    if any(old.status == "active" and old.scope == "global" for old in superseded):
        return "The global entry is overridden in this project only. For all, give scope global."
    if saved.action == "duplicate" and described(work, [saved.entry])[0].stale:
        return "It is still marked as possibly stale. If you have checked it: revise, verify."
    if work.place.site and unreadable_sources(saved.entry):
        return "The files or lines in sources_unchecked can't be read, so changes go unnoticed."
    return None
