"""The knowledge graph of the reference MCP memory server: entities, observations and relations."""

from collections.abc import Iterator, Mapping
from typing import Any

from carryover.model.records import Topic
from carryover.transfer.fields import memory_of
from carryover.transfer.files import list_in, objects_of, text_in
from carryover.transfer.items import NO_PROJECT, AnyItem, End, LinkItem, Skipped, TopicItem
from carryover.transfer.source import Format, Source
from carryover.transfer.times import Dates


def fits(source: Source) -> bool:
    first = {} if "content" in source.first else source.first
    is_reply = isinstance(first.get("entities"), list) and "relations" in first
    return is_reply or not first.keys().isdisjoint(("observations", "entityType", "relationType"))


def read(source: Source) -> Iterator[AnyItem]:
    dates = source.dates
    for found in objects_of(source.path, ("entities", "relations")):
        if isinstance(found, Skipped):
            yield found
            continue
        where, record = found
        ends = text_in(record.get("from")), text_in(record.get("to"))
        if name := text_in(record.get("name")):
            yield from _entity(name, record, where, dates)
        elif all(ends):
            yield from relation(*ends, text_in(record.get("relationType")), where, dates)
        else:
            yield Skipped(
                where, "It is neither an entity with a name nor a relation with two ends."
            )


FORMAT = Format(read, fits)


def relation(source: str, target: str, verb: str, where: str, dates: Dates) -> Iterator[AnyItem]:
    """A link, and a fact too: search doesn't read links, and two topics can have only one."""
    for name in (source, target):
        yield TopicItem(Topic("", name, dates.now), NO_PROJECT)
    statement = f"{source} {verb.replace('_', ' ') or 'is related to'} {target}"
    fields = {"content": statement, "topic": source, "entities": [source, target]}
    yield from memory_of(fields, where, dates, project=NO_PROJECT)
    ends = End(source, NO_PROJECT), End(target, NO_PROJECT)
    yield LinkItem(*ends, "topics", verb or "related", where)


def _entity(name: str, record: Mapping[str, Any], where: str, dates: Dates) -> Iterator[AnyItem]:
    sort = text_in(record.get("entityType"))
    yield TopicItem(Topic("", name, dates.now, domain=sort or None), NO_PROJECT)
    shared = {"topic": name, "entities": [name], "tags": [sort], "at": record.get("createdAt")}
    for observation in list_in(record.get("observations")) or [sort or name]:
        text = text_in(observation)
        # "Speaks Spanish" is about nobody once it is recalled alone.
        named = f" {name} ".casefold() in f" {text} ".casefold()
        content = text if named or not text else f"{name}: {text}"
        yield from memory_of(shared | {"content": content}, where, dates, project=NO_PROJECT)
