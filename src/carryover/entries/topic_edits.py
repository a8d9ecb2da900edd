"""Renaming and merging topics, and moving entries between them."""

from carryover.entries.context import Work
from carryover.entries.save import change
from carryover.entries.trust import Trust
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.records import Entry, Topic


def rename(work: Work, topic: Topic, name: str) -> Topic:
    renamed = work.tx.topics.save(topic._replace(name=name))
    work.tx.texts.reindex(topic.id)
    return renamed


def merge(work: Work, source: Topic, target: Topic, note: str | None = None) -> list[Entry]:
    """Move a topic's entries and links to another, and remove it. Returns the entries."""

    def move_all(work: Work) -> list[Entry]:
        entries = work.tx.entries.find(EVERY_ENTRY._replace(topics=[source.id]), "written")
        return [change(work, e._replace(topic=target.id), "moved", note) for e in entries]

    moved = move_all(work)
    # What is other people's own goes along unseen, or it would be left without a topic.
    move_all(work._replace(tx=work.tx.for_person(None)))
    keep_newest_map(work, target.id)
    for link in work.tx.links.touching([source.id]):
        ends = [target.id if end == source.id else end for end in (link.source, link.target)]
        if ends[0] != ends[1] and not work.tx.links.between(*ends):
            work.tx.links.save(link._replace(source=ends[0], target=ends[1]))
    work.tx.topics.delete(source.id)
    work.tx.topics.save(
        target._replace(
            domain=target.domain or source.domain,
            summary=target.summary or source.summary,
            tags=tuple(dict.fromkeys(target.tags + source.tags)),
            touches=target.touches + source.touches,
            touched=max(filter(None, (target.touched, source.touched)), default=None),
        )
    )
    return moved


def map_among(work: Work, where: EntryFilter) -> Entry | None:
    """The map of the filter's topic, as this branch has it."""
    found = work.tx.entries.first(where._replace(kinds=["map"]))
    return found and Trust(work).as_here(found)


def keep_newest_map(work: Work, topic: str, preferred: str | None = None) -> None:
    """A topic has one map. Any other that has come into it is superseded."""
    maps = work.tx.entries.find(EntryFilter(kinds=["map"], topics=[topic], roles=[None]))
    maps.sort(key=lambda entry: entry.id != preferred)
    for other in maps[1:]:
        retired = other._replace(status="superseded", superseded_by=maps[0].id)
        change(work, retired, "superseded")
