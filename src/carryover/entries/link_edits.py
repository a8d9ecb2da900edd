"""Changes to links that come about on the side of something else."""

from collections.abc import Collection

from carryover.entries.context import Work
from carryover.entries.links import dead_links, tie
from carryover.model.records import Link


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
