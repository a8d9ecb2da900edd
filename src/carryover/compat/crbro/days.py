"""Sessions' summaries as crbro's day logs: one for all the summaries of a day."""

from itertools import groupby
from typing import NamedTuple

from carryover.arguments.base import shown
from carryover.compat.crbro.neurons import Brain
from carryover.model.errors import NotFound
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.model.replies import Reply, clipped, compact, day

_PREFIX = "session_"
_TOPICS_SHOWN = 20


class DayLog(NamedTuple):
    id: str
    # The newest first.
    episodes: list[Entry]


def log_id(episode: Entry) -> str:
    return f"{_PREFIX}{day(episode.at) or 'undated'}"


def day_logs(brain: Brain) -> list[DayLog]:
    """The newest first."""
    episodes = brain.records.entries(EntryFilter(kinds=["episode"]))
    return [DayLog(key, list(group)) for key, group in groupby(episodes, log_id)]


def find_log(brain: Brain, reference: str) -> DayLog:
    for log in day_logs(brain):
        if log.id in (reference, _PREFIX + reference):
            return log
    raise NotFound(
        f"session: there is no day log {shown(reference)}. "
        "List them with crbro_inspect, view sessions."
    )


def log_row(brain: Brain, log: DayLog, room: int) -> Reply:
    """A log too long for `room` starts with its latest summary, which matters most."""
    summaries = [episode.content for episode in log.episodes]
    whole = "\n---\n".join(reversed(summaries))
    is_cut = clipped(whole, room) != whole
    session_ids = dict.fromkeys(episode.session for episode in log.episodes if episode.session)
    sessions = list(filter(None, map(brain.records.session, session_ids)))
    worked_on = brain.holding(topic for session in sessions for topic in session.topics)
    # An imported log has only the names of its neurons.
    named = filter(None, (brain.get(name) for each in log.episodes for name in each.entities))
    kinds = [brain.records.count_by("kind", EntryFilter(session=s.id)) for s in sessions]
    return {
        "session_id": log.id,
        "date": day(log.episodes[0].at),
        "summary": clipped("\n---\n".join(summaries), room) + "…" if is_cut else whole,
        "topics_touched": [*dict.fromkeys(n.id for n in (*worked_on, *named))][:_TOPICS_SHOWN],
        "key_facts_added": sum(each.get("fact", 0) for each in kinds),
        "decisions_made": sum(each.get("decision", 0) for each in kinds),
    } | compact(summary_chars=len(whole) if is_cut else None)
