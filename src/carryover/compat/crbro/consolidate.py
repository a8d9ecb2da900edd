"""`crbro_consolidate`, which is a checkpoint."""

from collections.abc import Iterator
from datetime import timedelta

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.checkpoint import CheckpointArguments
from carryover.arguments.types import Name, Several, Text
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.entries import echoed, origin_of
from carryover.compat.crbro.neurons import HELD, NO_DOMAIN, Brain, Neuron
from carryover.entries.context import Context, Work
from carryover.entries.promotion import repeated_lessons
from carryover.entries.references import find_entry
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact
from carryover.text.quoting import preview
from carryover.text.sameness import content_words, overlap
from carryover.verbs.checkpoint import checkpoint_in_full

_NEEDS_SUMMARY = 25
_SUMMARIES_ASKED = 3
_LESSON_CHARS = 600


class ConsolidateArguments(Arguments):
    """Record this session for later ones, as your last call. It logs the summary without any
    credentials, links and warms the neurons that were written, and syncs team spaces (offline is
    no error). Repeating the call stores nothing twice. Returns session_id, the counts saved, and
    promotion_candidates: your own lessons found in several projects, which it doesn't move. Open
    items go to crbro_context, and tidying to crbro_maintenance.
    """

    effects = Effects(idempotent=True, open_world=True)

    summary: Text = Field(
        description="A paragraph on the work, its choices and its loose ends. The next crbro_boot "
        "shows it and crbro_recall finds it, but facts belong in crbro_learn."
    )
    topics_touched: Several[Name] = Field(
        [], description="Neurons that you used without writing. Unknown ids go to topics_unknown."
    )


def consolidate(context: Context, given: ConsolidateArguments) -> Reply:
    with context.read() as work:
        brain = Brain(work)
        found = {reference: brain.get(reference) for reference in given.topics_touched}
        read = {name: n for name, n in found.items() if n and not brain.is_forgotten(n)}
    arguments = {
        "summary": given.summary,
        "topics_touched": [n.topic_ids[0] for n in read.values()],
    }
    done = checkpoint_in_full(context, CheckpointArguments.read(arguments))
    with context.read() as work:
        brain, episode = Brain(work), find_entry(work, done["episode_id"], "summary")
        closed = _closed_by(work, episode)
        kinds = work.tx.entries.count_by("kind", closed)
        in_neurons = closed._replace(kinds=HELD)
        written = brain.holding(work.tx.entries.count_by("topic", in_neurons))
        ids = {neuron.id for neuron in written}
        touched = brain.holding(n.topic_ids[0] for n in (*written, *read.values()))
        reply = {
            "session_id": log_id(episode),
            "session_logged": True,
            "facts_saved": kinds.get("fact", 0),
            "decisions_saved": kinds.get("decision", 0),
            "topics_touched": len(written),
            "topics_logged": [neuron.id for neuron in touched],
            "topics_unknown": echoed(name for name in found if name not in read),
            "total_neurons": len(brain.live),
            "synapses_updated": sum({a.id, b.id} <= ids for (a, b), *_ in brain.synapses),
            "total_synapses": len(brain.synapses),
            "redacted": done.get("redacted", []),
            "summary_chars": len(episode.content),
            "message": "The session is logged.",
        } | compact(
            shared_spaces=done.get("spaces"),
            promotion_candidates=_candidates(work, brain, touched),
            missing_summaries=list(_unsummarised(work, touched))[:_SUMMARIES_ASKED],
        )
    return fitted(reply, "crbro_inspect with view=sessions lists the neurons.")


def _closed_by(work: Work, episode: Entry) -> EntryFilter:
    """What the session wrote between its last summary and this one."""
    session = EntryFilter(session=episode.session, statuses=None)
    earlier = session._replace(kinds=["episode"], roles=[None], before=episode.at)
    last = work.tx.entries.first(earlier)
    end = (episode.at or work.now) + timedelta.resolution
    return session._replace(since=last.at if last else None, before=end)


def _unsummarised(work: Work, neurons: list[Neuron]) -> Iterator[Reply]:
    for neuron in neurons:
        if not neuron.summary and (size := work.tx.entries.count(neuron.entries)) >= _NEEDS_SUMMARY:
            yield {"neuron_id": neuron.id, "entries": size}


def _candidates(work: Work, brain: Brain, touched: list[Neuron]) -> list[Reply]:
    def home_of(entry: Entry) -> str | None:
        neuron = brain.of(entry.topic)
        return f"{neuron.id} {entry.project}" if neuron.type == "project" else None

    def is_own(entry: Entry) -> bool:
        return entry.role is None and not origin_of(entry)

    topics = [topic for n in touched if n.type == "project" for topic in n.topic_ids]
    lessons = repeated_lessons(work, EntryFilter(topics=topics), home_of, is_own)
    return [_candidate(brain, copies) for copies in lessons]


def _candidate(brain: Brain, copies: list[Entry]) -> Reply:
    best, neurons = copies[0], brain.holding(entry.topic for entry in copies)
    target = _target(brain, best, neurons)
    return {
        "kind": best.kind,
        "text": preview(best.content, _LESSON_CHARS),
        "neurons": [neuron.id for neuron in neurons],
        "entry_ids": [short_id(entry.id) for entry in copies],
        "similarity": round(min(overlap(best.content, copy.content) for copy in copies), 2),
        "confirmations": sum(entry.confirmations + 1 for entry in copies),
        "suggested_target": {
            "neuron_id": target.id,
            "topic": target.name,
            "exists": bool(target.topics),
        },
    }


def _target(brain: Brain, lesson: Entry, neurons: list[Neuron]) -> Neuron:
    """A technology or process that the lesson names, or else one for lessons of its domain."""
    words = content_words(lesson.content)
    for neuron in brain.live:
        if neuron.type in ("tech", "process") and set() < content_words(neuron.name) <= words:
            return neuron
    named = (Neuron.called(word.strip(".,:;()")) for word in lesson.content.split())
    domains = {neuron.domain for neuron in neurons} - {NO_DOMAIN}
    usual = Neuron.called(f"{domains.pop() if len(domains) == 1 else 'Cross-project'} workflow")
    target = next((neuron for neuron in named if neuron.type == "tech"), usual)
    return brain.get(target.name) or target
