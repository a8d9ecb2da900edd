"""`crbro_consolidate`, which is a checkpoint."""

from datetime import timedelta

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Name, Several, Text
from carryover.compat.crbro import lines
from carryover.compat.crbro.budget import echoed, fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.neurons import GENERAL, HELD, Brain, Neuron
from carryover.memory import Memory
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact
from carryover.text.quoting import preview
from carryover.text.sameness import content_words, overlap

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


def consolidate(memory: Memory, given: ConsolidateArguments) -> Reply:
    brain = Brain(memory)
    found = {reference: brain.get(reference) for reference in given.topics_touched}
    read = {name: n.topic_ids[0] for name, n in found.items() if n and not brain.is_forgotten(n)}
    done = memory.checkpoint(given.summary, topics_touched=list(read.values()), scope="global")
    brain, episode = Brain(memory), memory.records.entry(done["episode_id"]).entry
    closed = _closed_by(brain, episode)
    kinds = brain.records.count_by("kind", closed)
    written = brain.holding(brain.records.count_by("topic", closed._replace(kinds=HELD)))
    touched = brain.holding([*(neuron.topic_ids[0] for neuron in written), *read.values()])
    unsummarised = [n for n in touched if not n.summary and brain.size(n) >= _NEEDS_SUMMARY]
    reply = {
        "session_id": log_id(episode),
        "session_logged": True,
        "facts_saved": kinds.get("fact", 0),
        "decisions_saved": kinds.get("decision", 0),
        "topics_touched": len(written),
        "topics_logged": [neuron.id for neuron in touched],
        "topics_unknown": echoed(name for name in found if name not in read),
        "total_neurons": len(brain.live),
        "synapses_updated": sum(a in written and b in written for (a, b), *_ in brain.synapses),
        "total_synapses": len(brain.synapses),
        "redacted": done.get("redacted", []),
        "summary_chars": len(episode.content),
        "message": "The session is logged.",
    } | compact(
        shared_spaces=done.get("spaces"),
        promotion_candidates=_candidates(brain, touched),
        missing_summaries=[
            {"neuron_id": n.id, "entries": brain.size(n)} for n in unsummarised[:_SUMMARIES_ASKED]
        ],
    )
    return fitted(reply, "crbro_inspect with view=sessions lists the neurons.")


def _closed_by(brain: Brain, episode: Entry) -> EntryFilter:
    """What the session wrote between its last summary and this one."""
    session = EntryFilter(session=episode.session, statuses=None)
    earlier = session._replace(kinds=["episode"], roles=[None], before=episode.at)
    since = next((last.at for last in brain.records.entries(earlier, limit=1)), None)
    return session._replace(since=since, before=(episode.at or brain.now) + timedelta.resolution)


def _candidates(brain: Brain, touched: list[Neuron]) -> list[Reply]:
    def home_of(entry: Entry) -> str | None:
        neuron = brain.of(entry)
        return f"{neuron.id} {entry.project}" if neuron.type == "project" else None

    seeds = EntryFilter(topics=[t for n in touched if n.type == "project" for t in n.topic_ids])
    lessons = brain.records.repeated_lessons(
        seeds, home_of, lambda entry: entry.role is None and not lines.origin_of(entry)
    )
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
    domains = {neuron.domain for neuron in neurons} - {GENERAL}
    usual = Neuron.called(f"{domains.pop() if len(domains) == 1 else 'Cross-project'} workflow")
    target = next((neuron for neuron in named if neuron.type == "tech"), usual)
    return brain.get(target.name) or target
