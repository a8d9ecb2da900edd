"""`link`: tie two topics or two entries together, or untie them."""

from carryover.arguments.link import LinkArguments
from carryover.entries.context import Context, Work
from carryover.entries.links import link_rows, tie
from carryover.entries.references import find_entry, find_topic
from carryover.model.errors import InvalidInput
from carryover.model.ids import id_prefix
from carryover.model.records import Entry, Link, Topic
from carryover.model.replies import Reply, compact

_DEFAULT_STRENGTH = 0.5


def link(context: Context, given: LinkArguments) -> Reply:
    with context.write(given.project, even_if_off=given.remove) as work:
        source, target = _ends(work, given)
        old = work.tx.links.between(source.id, target.id)
        if given.remove:
            if old is None:
                return {"action": "absent"}
            work.tx.links.delete(old)
            return {"action": "removed"} | link_rows(work, [old])[0]
        new = _described(work, given, source, target)
        if old and old.source != new.source:
            work.tx.links.delete(old)
        row = link_rows(work, [work.tx.links.save(new)])[0]
        return compact(action="updated" if old else "created", **row, redacted=work.tx.redacted)


def _described(
    work: Work, given: LinkArguments, source: Topic | Entry, target: Topic | Entry
) -> Link:
    ends = (source.id, target.id)
    tied = tie(
        work,
        ends,
        "topics" if isinstance(source, Topic) else "entries",
        "related",
        _DEFAULT_STRENGTH,
    )
    if given.type:
        # A type may have a direction, so it comes with the order of the ends.
        tied = tied._replace(source=source.id, target=target.id, type=given.type.lower())
    return tied._replace(strength=given.strength or tied.strength, note=given.note or tied.note)


def _ends(work: Work, given: LinkArguments) -> tuple[Topic | Entry, Topic | Entry]:
    named = {"source": given.source, "target": given.target}
    ends: list[Topic | Entry] = [
        *(_topic_or_entry(work, value, name) for name, value in named.items() if value),
        *(find_topic(work, name, "topics") for name in given.topics),
        *(find_entry(work, reference, "entries") for reference in given.entries),
    ]
    source, target = ends
    if type(source) is not type(target):
        raise InvalidInput("target: a topic can't be linked to an entry. Give two of one sort.")
    if source.id == target.id:
        raise InvalidInput("target is the same as source. Give two different ones.")
    if work.place.mode == "isolated" and work.project_id not in (source.project, target.project):
        raise InvalidInput("source: this project is isolated, so one end must be its own.")
    return source, target


def _topic_or_entry(work: Work, reference: str, argument: str) -> Topic | Entry:
    prefix = id_prefix(reference)
    if prefix and not (work.tx.topics.with_prefix(prefix) or work.tx.topics.named(reference)):
        return find_entry(work, reference, argument)
    return find_topic(work, reference, argument)
