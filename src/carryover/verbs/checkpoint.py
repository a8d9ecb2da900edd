"""`checkpoint`: a session's summary and its memories, in one transaction that is safe to replay."""

from contextlib import suppress
from hashlib import sha256
from itertools import combinations
from typing import Any

from carryover.arguments.checkpoint import CheckpointArguments
from carryover.arguments.learn import LearnArguments
from carryover.briefing.unread import due_notice
from carryover.entries.branches import settle_merged
from carryover.entries.conflicts import Similar
from carryover.entries.context import Context, Work
from carryover.entries.drafts import draft_of, prepare, require_place
from carryover.entries.links import tie_topics
from carryover.entries.promotion import RECEIPTS, candidate_row, promotion_candidates
from carryover.entries.references import matching_topics
from carryover.entries.save import Draft, Saved, new_entry, save
from carryover.entries.topics import GENERAL
from carryover.model.errors import InvalidInput, StoreError
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import NO_METADATA, Entry, Session
from carryover.model.replies import Reply, compact, shed
from carryover.spaces.background import sync_briefly
from carryover.text.sameness import fingerprint
from carryover.verbs.learn import HOW_TO_RULE, result_of

_TOPICS_LINKED = 6
_TOGETHER_STRENGTH = 0.3
_SIMILAR_CHARS = 120
# Without these, the ids of fifty results and of their look-alikes take half of a reply.
_OPTIONAL = (
    "results.similar.content", "results.may_replace.content",
    "results.topic", "results.superseded", "results.redacted",
    "results.sources_unchecked", "topics_unknown", "promotion_candidates", "spaces",
)  # fmt: skip


def checkpoint(context: Context, given: CheckpointArguments) -> Reply:
    reply = checkpoint_in_full(context, given)
    return shed(reply, _OPTIONAL, "all is saved, and inspect reads the entries by their ids")


def checkpoint_in_full(context: Context, given: CheckpointArguments) -> Reply:
    """For a caller that makes a reply of its own from this one, which may be over the limit."""
    prepare(context, given.memories)
    with context.write(given.project) as work:
        require_place(work, given.scope)
        key = _replay_key(work, given)
        receipt = work.tx.state.get(RECEIPTS, key)
        if receipt is None:
            receipt = _commit(work, given)
            work.tx.state.put(RECEIPTS, key, receipt)
        reply = _reply(work, given, receipt)
    # The checkpoint has committed, and the next one settles what this one can't.
    with suppress(StoreError):
        settle_merged(context, given.project)
    spaces = sync_briefly(context)
    context.catch_up()
    return reply | compact(spaces=spaces)


def _replay_key(work: Work, given: CheckpointArguments) -> str:
    conversation = given.session or work.context.conversation
    call = ["run", given.run_id] if given.run_id else [conversation, fingerprint(given.summary)]
    return sha256(repr([work.tx.erasure.salt(), work.project_id, *call]).encode()).hexdigest()


def _commit(work: Work, given: CheckpointArguments) -> dict[str, Any]:
    """Do the checkpoint. Its receipt holds no text, which `forget` would have to find."""
    session = work.session(given.session)
    results = [_save_memory(work, given, index) for index in range(len(given.memories))]
    episode = _save_episode(work, given, session)
    read = [matching_topics(work, name) for name in given.topics_touched]
    _link_written(work, session)
    worked_on = _close(work, session, given.channel, [topics[0].id for topics in read if topics])
    return {
        "session": session.id,
        "episode": episode.entry.id,
        "results": [(s.entry.id, s.action, s.redacted, s.superseded, s.similar) for s in results],
        "candidates": [[e.id for e in copies] for copies in promotion_candidates(work, worked_on)],
        "redacted": list(dict.fromkeys(kind for s in (episode, *results) for kind in s.redacted)),
        "unknown": [index for index, topics in enumerate(read) if not topics],
    }


def _save_memory(work: Work, given: CheckpointArguments, index: int) -> Saved:
    memory = _with_defaults(given.memories[index], given)
    try:
        there = work.enter(memory.project) if memory.project else work
        return save(there, draft_of(there, memory))
    except InvalidInput as error:
        raise type(error)(f"memories[{index}].{error}") from None


def _with_defaults(memory: LearnArguments, given: CheckpointArguments) -> LearnArguments:
    shared = {name: getattr(given, name) for name in ("channel", "dedup", "session", "by")}
    unset = {name: value for name, value in shared.items() if name not in memory.model_fields_set}
    if given.scope and not (memory.scope or memory.project):
        unset["scope"] = given.scope
    return memory.model_copy(update=unset)


def _save_episode(work: Work, given: CheckpointArguments, session: Session) -> Saved:
    """The summary takes the place of the handoff that capture kept for the session."""
    handoffs = work.tx.entries.find(EntryFilter(roles=["handoff"], session=session.id))
    episode = new_entry(work, given.summary, "episode")._replace(
        session=session.id,
        channel=given.channel or None,
        by=given.by or None,
        metadata=given.metadata or NO_METADATA,
        supersedes=tuple(handoff.id for handoff in handoffs),
    )
    return save(work, Draft(episode))


def _link_written(work: Work, session: Session) -> None:
    """Tie together the topics that the session wrote most to, each pair once per session."""
    sizes = work.tx.entries.count_by("topic", EntryFilter(session=session.id))
    topics = [topic for topic in work.tx.topics.by_id(sizes).values() if topic.name != GENERAL]
    topics.sort(key=lambda topic: (-sizes[topic.id], topic.name))
    for one, other in combinations(topics[:_TOPICS_LINKED], 2):
        is_tied = {one.id, other.id} <= set(session.topics)
        if not (is_tied and work.tx.links.between(one.id, other.id)):
            tie_topics(work, (one.id, other.id), "temporal", _TOGETHER_STRENGTH)


def _close(work: Work, session: Session, channel: str | None, read: list[str]) -> list[str]:
    """Record what the session worked on. A topic warms once per session."""
    written = work.tx.entries.count_by("topic", EntryFilter(session=session.id))
    topics = work.tx.topics.by_id([*written, *read])
    for topic in topics.values():
        touches = topic.touches + (topic.id not in session.topics)
        work.tx.topics.save(topic._replace(touches=touches, touched=work.now))
    worked_on = tuple(dict.fromkeys([*session.topics, *topics]))
    channel = channel or session.channel
    work.tx.sessions.save(session._replace(ended=work.now, channel=channel, topics=worked_on))
    return list(topics)


def _reply(work: Work, given: CheckpointArguments, receipt: dict[str, Any]) -> Reply:
    results = [_result(work, *outcome) for outcome in receipt["results"]]
    candidates = [
        candidate_row(work, copies)
        for ids in receipt["candidates"]
        if len(copies := list(filter(None, map(work.tx.entries.get, ids)))) > 1
    ]
    duplicates = sum(result["action"] == "duplicate" for result in results)
    unknown = [name for i, name in enumerate(given.topics_touched) if i in receipt["unknown"]]
    return compact(
        session_id=short_id(receipt["session"]),
        episode_id=short_id(receipt["episode"]),
        saved=len(results) - duplicates,
        duplicates=duplicates,
        results=results,
        redacted=receipt["redacted"],
        topics_unknown=unknown,
        hint=any("may_replace" in result for result in results) and HOW_TO_RULE,
        promotion_candidates=candidates,
        consolidation_due=due_notice(work),
    )


def _result(work: Work, entry_id: str, *outcome: Any) -> Reply:
    saved = Saved(work.tx.entries.get(entry_id) or Entry(entry_id, ""), *outcome)
    similar = [Similar(*alike) for alike in saved.similar]
    return result_of(work, saved._replace(similar=similar), _SIMILAR_CHARS)
