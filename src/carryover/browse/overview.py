"""A project at a glance."""

from datetime import datetime, timedelta
from typing import NamedTuple

from carryover.briefing.wake import briefing
from carryover.browse.cards import Card, cards, here
from carryover.browse.topics import TopicCard, topics_page
from carryover.entries.context import Work
from carryover.model.filters import EVERY_ENTRY
from carryover.model.limits import BRIEFING_CHARS
from carryover.model.records import KNOWLEDGE

_WEEKS = 26
_GOALS = 6
_TOPICS = 8
_LATEST = 4


class Week(NamedTuple):
    start: datetime
    saved: int


class Overview(NamedTuple):
    briefing: str
    topics: list[TopicCard]
    goals: list[Card]
    latest: list[Card]
    weeks: list[Week]


def overview(work: Work) -> Overview:
    goals = work.tx.entries.find(here(work)._replace(kinds=["goal"]), "due", _GOALS)
    return Overview(
        briefing(work, BRIEFING_CHARS).text,
        [card for card in topics_page(work).items if card.size][:_TOPICS],
        cards(work, goals),
        cards(work, work.tx.entries.latest(here(work)._replace(kinds=KNOWLEDGE), _LATEST)),
        _weeks(work),
    )


def _weeks(work: Work) -> list[Week]:
    """What was saved here each week, whatever became of it. That count needs only an index."""
    today = work.now.astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    monday = today - timedelta(days=today.weekday())
    saved = EVERY_ENTRY._replace(project=work.project_id, kinds=KNOWLEDGE)
    starts = (monday - timedelta(weeks=ago) for ago in reversed(range(_WEEKS)))
    return [
        Week(start, work.tx.entries.count(saved._replace(since=start, before=start + timedelta(7))))
        for start in starts
    ]
