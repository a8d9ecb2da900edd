"""Making, strengthening and showing links."""

from collections.abc import Collection, Sequence
from typing import Literal

from carryover.entries.context import Work
from carryover.model.heat import DEAD_STRENGTH, current_strength, heats
from carryover.model.ids import short_id
from carryover.model.records import Link, Topic
from carryover.model.replies import Reply, compact

_REPEAT_BONUS = 0.1


def tie(
    work: Work,
    ends: tuple[str, str],
    between: Literal["topics", "entries"],
    link_type: str,
    strength: float,
) -> Link:
    """The link to save: a new one as described, or the one that the ends have, made stronger."""
    old = work.tx.links.between(*ends)
    if old is None:
        return Link(*ends, between, link_type, strength, work.now)
    renewed = min(max(current_strength(old, work.now) + _REPEAT_BONUS, strength), 1.0)
    return old._replace(strength=round(renewed, 3), touched=work.now)


def live_links(work: Work, ids: Sequence[str]) -> list[Link]:
    """The links of some topics or entries that haven't faded away, the strongest first."""
    strengths = {link: current_strength(link, work.now) for link in work.tx.links.touching(ids)}
    live = [link for link, strength in strengths.items() if strength >= DEAD_STRENGTH]
    # A global topic that only an isolated project wrote to is hidden, and so are its links.
    ends = {end for link in live if link.between == "topics" for end in link[:2]}
    hidden = ends - work.tx.topics.visible_among(ends)
    live = [link for link in live if hidden.isdisjoint(link[:2])]
    return sorted(live, key=lambda link: -strengths[link])


def topic_heats(work: Work, topics: Sequence[Topic]) -> dict[str, float]:
    return heats(topics, live_links(work, [topic.id for topic in topics]), work.now)


def dead_links(work: Work) -> list[Link]:
    return [
        link for link in work.tx.links.all() if current_strength(link, work.now) < DEAD_STRENGTH
    ]


def link_rows(work: Work, links: Sequence[Link]) -> list[Reply]:
    """Topics go by name and entries by id."""
    ends = (end for link in links if link.between == "topics" for end in link[:2])
    names = {topic.id: topic.name for topic in work.tx.topics.by_id(ends).values()}
    return [
        compact(
            source=names.get(link.source) or short_id(link.source),
            target=names.get(link.target) or short_id(link.target),
            between=link.between,
            type=link.type,
            strength=current_strength(link, work.now),
            note=link.note,
        )
        for link in links
    ]


def tie_topics(work: Work, ends: tuple[str, str], link_type: str, strength: float) -> None:
    work.tx.links.save(tie(work, ends, "topics", link_type, strength))


def retype(work: Work, one: str, other: str, link_type: str) -> None:
    """Does nothing where there is no link."""
    link = work.tx.links.between(one, other)
    if link and link.type != link_type:
        work.tx.links.save(link._replace(type=link_type))


def hand_over(work: Work, link: Link, former: Collection[str], heir: str) -> None:
    """Copy a link, with the heir in place of whichever end is among the former."""
    is_source = link.source in former
    work.tx.links.save(link._replace(source=heir) if is_source else link._replace(target=heir))


def prune_links(work: Work) -> int:
    """Delete those that have faded away, and return how many."""
    dead = dead_links(work)
    for link in dead:
        work.tx.links.delete(link)
    return len(dead)
