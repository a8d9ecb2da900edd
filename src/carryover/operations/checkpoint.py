"""`checkpoint`: a session's summary and its memories, in one transaction that is safe to replay."""

from hashlib import sha256
from typing import Any

from carryover.arguments.checkpoint import CheckpointArguments
from carryover.arguments.learn import LearnArguments
from carryover.domain.errors import InvalidInput
from carryover.domain.filters import EntryFilter
from carryover.domain.ids import short_id
from carryover.domain.records import Entry, Session
from carryover.domain.sameness import fingerprint
from carryover.domain.scrubbing import Scrubber
from carryover.operations.context import Context, Work
from carryover.operations.drafting import draft_of
from carryover.operations.learn import result_of
from carryover.operations.references import matching_topics
from carryover.operations.replies import Reply, compact
from carryover.operations.saving import Draft, Saved, new_entry, save

_RECEIPTS = "checkpoints"


def checkpoint(context: Context, given: CheckpointArguments) -> Reply:
    context.searcher.prepare([Scrubber().text(memory.content) for memory in given.memories])
    with context.write(given.project) as work:
        key = _replay_key(work, given)
        receipt = work.tx.state.get(_RECEIPTS, key)
        if receipt is None:
            receipt = _commit(work, given)
            work.tx.state.put(_RECEIPTS, key, receipt)
        reply = _reply(work, given, receipt)
    context.catch_up()
    return reply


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
    _close(work, session, given.channel, [topics[0].id for topics in read if topics])
    return {
        "session": session.id,
        "episode": episode.entry.id,
        "results": [(s.entry.id, s.action, s.redacted, s.superseded) for s in results],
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
    return memory.model_copy(update=unset)


def _save_episode(work: Work, given: CheckpointArguments, session: Session) -> Saved:
    """The summary takes the place of the handoff that capture kept for the session."""
    handoffs = work.tx.entries.find(EntryFilter(roles=["handoff"], session=session.id))
    episode = new_entry(work, given.summary, "episode")._replace(
        session=session.id,
        channel=given.channel or None,
        by=given.by or None,
        supersedes=tuple(handoff.id for handoff in handoffs),
    )
    return save(work, Draft(episode))


def _close(work: Work, session: Session, channel: str | None, read: list[str]) -> None:
    """Record what the session worked on. A topic warms once per session."""
    written = work.tx.entries.count_by("topic", EntryFilter(session=session.id))
    topics = work.tx.topics.by_id([*written, *read])
    for topic in topics.values():
        touches = topic.touches + (topic.id not in session.topics)
        work.tx.topics.save(topic._replace(touches=touches, touched=work.now))
    worked_on = tuple(dict.fromkeys([*session.topics, *topics]))
    channel = channel or session.channel
    work.tx.sessions.save(session._replace(ended=work.now, channel=channel, topics=worked_on))


def _reply(work: Work, given: CheckpointArguments, receipt: dict[str, Any]) -> Reply:
    results = [
        result_of(work, Saved(work.tx.entries.get(entry_id) or Entry(entry_id, ""), *outcome))
        for entry_id, *outcome in receipt["results"]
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
    )
