"""How much a topic is in use, and how links fade. Both are worked out when read."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

from carryover.model.records import Link, Topic

DEAD_STRENGTH = 0.05

_RECENCY_HALF_LIFE = timedelta(days=21)
_LINK_HALF_LIFE = timedelta(days=90)
_LINK_GRACE = timedelta(days=7)
# The counts at which use and connections earn half of their share.
_HALF_TOUCHES = 5
_HALF_LINKS = 3


def heat(topic: Topic, links: int, now: datetime) -> float:
    """From 0 to 1: how lately and how often sessions worked on a topic, and how linked it is."""
    recency = _halved(now - (topic.touched or topic.created), _RECENCY_HALF_LIFE)
    use = topic.touches / (topic.touches + _HALF_TOUCHES)
    connections = links / (links + _HALF_LINKS)
    return round(0.40 * recency + 0.35 * use + 0.25 * connections, 3)


def heats(topics: Iterable[Topic], links: Iterable[Link], now: datetime) -> dict[str, float]:
    """Each topic's heat, by its id, counting those of the links that touch it."""
    counts = Counter(end for link in links for end in (link.source, link.target))
    return {topic.id: heat(topic, counts[topic.id], now) for topic in topics}


def current_strength(link: Link, now: datetime) -> float:
    """A link keeps its strength for a week after it was last touched, and then fades."""
    return round(link.strength * _halved(now - link.touched - _LINK_GRACE, _LINK_HALF_LIFE), 3)


def _halved(elapsed: timedelta, half_life: timedelta) -> float:
    return float(0.5 ** max(elapsed / half_life, 0.0))
