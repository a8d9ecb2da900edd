"""Making the changes of `model/changes.py`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from carryover.arguments.base import shown
from carryover.entries import edit
from carryover.entries.confirm import token_for
from carryover.entries.context import Work
from carryover.entries.look_alikes import may_replace
from carryover.entries.places import locate
from carryover.entries.references import find_topic, may_change
from carryover.entries.save import Draft, change, new_entry, save
from carryover.entries.sources import cite_all
from carryover.entries.topic_edits import keep_newest_map, rename
from carryover.model.changes import (
    Change,
    NameProject,
    Revise,
    ReviseSession,
    ReviseTopic,
    Save,
    Stored,
    Tie,
    Untie,
    Verdict,
    Written,
)
from carryover.model.errors import InvalidInput
from carryover.model.ids import new_id
from carryover.model.records import Entry, Link, Source, Topic

_OF_THE_MOMENT = ("id", "project", "scope", "at", "branch", "commit")


def token(work: Work, changes: Sequence[Change]) -> str:
    entries = [work.tx.entries.get(each.entry_id) for each in changes if isinstance(each, Revise)]
    return token_for(work, "write", changes, entries)


def apply(work: Work, changes: Sequence[Change]) -> Written:
    written = Written([], [], [], [])
    for each in changes:
        match each:
            case Save():
                written.stored.append(_save(work, each, written.redacted))
            case Revise():
                written.revised.extend(_revise(work, each))
            case ReviseTopic():
                written.topics.extend(_revise_topic(work, each))
            case ReviseSession():
                session = work.session()
                metadata = {**session.metadata, **each.metadata}
                work.tx.sessions.save(session._replace(metadata=metadata))
            case NameProject():
                _name_project(work, each.references)
            case Tie():
                _tie(work, each)
            case Untie():
                _untie(work, each.link)
    return written._replace(redacted=list(dict.fromkeys(written.redacted + work.tx.redacted)))


def _save(work: Work, given: Save, redacted: list[str]) -> Stored:
    entry = given.entry
    new = new_entry(work, entry.content, entry.kind, entry.scope if work.project_id else "global")
    entry = entry._replace(
        **{name: getattr(new, name) for name in _OF_THE_MOMENT},
        session=work.session(given.session).id,
        sources=tuple(_readable(work, entry.sources)),
        supersedes=tuple(old for old in entry.supersedes if _own(work, old)),
    )
    topic = given.topic and _topic_for(work, entry, given.topic).name
    dedup = given.folds_into is not None
    saved = save(work, Draft(entry, topic, dedup, folds_into=given.folds_into))
    redacted += saved.redacted
    for other, link_type in given.related.items():
        _tie(work, Tie(saved.entry.id, other, link_type))
    similar = [
        (alike, each.conflict)
        for each in saved.similar
        if (alike := work.tx.entries.get(each.entry_id))
    ]
    older = may_replace(work, saved.entry) if saved.action != "duplicate" else None
    if older and all(other.id != older.id for other, _ in similar):
        similar.insert(0, (older, False))
    return Stored(saved.entry, saved.action, saved.superseded, similar)


def _readable(work: Work, sources: Sequence[Source]) -> Iterator[Source]:
    """A path that leads out of the project is never opened, and so isn't watched."""
    for source in sources:
        with suppress(InvalidInput):
            yield from cite_all(work, [source.reference])


def _revise(work: Work, given: Revise) -> list[Entry]:
    before = _own(work, given.entry_id)
    if before is None:
        return []
    entry = before._replace(**given.details or {})
    if given.topic:
        entry = entry._replace(topic=_topic_for(work, entry, given.topic).id)
    if given.verdict:
        entry = _judged(work, entry, given.verdict, given.note)
    status = entry.status.replace("active", "restored") if entry.status != before.status else None
    entry = change(work, entry, status or ("moved" if given.topic else "edited"), given.note)
    if entry.kind == "map" and entry.topic:
        keep_newest_map(work, entry.topic)
    # A check counts even when it is the second of one instant.
    return [entry] if entry != before or given.verdict == "verified" else []


def _judged(work: Work, entry: Entry, verdict: Verdict, note: str | None) -> Entry:
    if verdict == "verified":
        return edit.verify(work, entry, note)
    if verdict == "active":
        return edit.restore(work, entry, note)
    return edit.retire(work, entry, verdict, note)


def _revise_topic(work: Work, given: ReviseTopic) -> list[Topic]:
    topic = work.tx.topics.get(given.topic_id)
    if topic is None or not _is_own(work, topic):
        return []
    revised = topic._replace(**given.details)
    if revised.name != topic.name:
        rename(work, revised, revised.name)
    elif revised != topic:
        work.tx.topics.save(revised)
    return [topic] if revised != topic else []


def _name_project(work: Work, references: Sequence[str]) -> None:
    project = work.place.project
    if project is None:
        raise InvalidInput("There is no project here to name. Give project.")
    aliases = list(project.aliases)
    for reference in references:
        place = locate(work.tx, None, reference)
        if place.stored and place.stored.id != project.id:
            raise InvalidInput(
                f"{shown(reference)} is another project. "
                "If they are one, join them with `carryover project merge`."
            )
        aliases += place.project.aliases if place.project else ()
    if (united := tuple(dict.fromkeys(aliases))) != project.aliases:
        work.tx.projects.save(project._replace(aliases=united))


def _tie(work: Work, given: Tie) -> None:
    source, target = _end(work, given.source), _end(work, given.target)
    if source.id == target.id or not (_is_own(work, source) or _is_own(work, target)):
        return
    between: Literal["topics", "entries"] = "topics" if isinstance(source, Topic) else "entries"
    new = Link(source.id, target.id, between, given.type, given.strength, work.now, given.note)
    old = work.tx.links.between(source.id, target.id)
    if old is None or old.type != given.type:
        work.tx.links.save((old or new)._replace(type=given.type))


def _untie(work: Work, link: Link) -> None:
    ends = (work.tx.entries.get(end) or work.tx.topics.get(end) for end in link[:2])
    if work.place.mode != "isolated" or any(end and _is_own(work, end) for end in ends):
        work.tx.links.delete(link)


def _end(work: Work, reference: str) -> Entry | Topic:
    return work.tx.entries.get(reference) or find_topic(work, reference, "link")


def _is_own(work: Work, record: Entry | Topic) -> bool:
    return work.place.mode != "isolated" or record.project == work.project_id


def _topic_for(work: Work, entry: Entry, like: Topic) -> Topic:
    owner = entry.project if entry.scope == "project" else None
    return work.tx.topics.named_in(owner, like.name) or work.tx.topics.save(
        like._replace(id=new_id(), project=owner)
    )


def _own(work: Work, entry_id: str) -> Entry | None:
    entry = work.tx.entries.get(entry_id)
    return entry if entry and may_change(work, entry) else None
