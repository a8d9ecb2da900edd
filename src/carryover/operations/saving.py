"""Saving one memory, the same way for `learn`, `checkpoint`, import and capture."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from carryover.domain.filters import EntryFilter
from carryover.domain.ids import new_id
from carryover.domain.records import Entry, Kind, Link, Scope, Topic
from carryover.domain.sameness import fingerprint
from carryover.domain.scrubbing import Scrubber
from carryover.operations.context import Work
from carryover.operations.filing import topic_for

Action = Literal["created", "duplicate", "updated"]

_NEIGHBOURS = 5
# Saying the same thing twice in a conversation, or in two summaries, is two events.
_EVENTS: tuple[Kind, ...] = ("turn", "episode")
# What an update keeps from the entry, whatever the draft says.
_KEPT_ON_UPDATE = ("id", "project", "origin", "import_run", "confirmations", "pinned")


class Draft(NamedTuple):
    entry: Entry
    # A name or an id. The entry's own `topic` is set in saving.
    topic: str | None = None
    dedup: bool = True
    related: Sequence[str] = ()


class Saved(NamedTuple):
    entry: Entry
    action: Action
    redacted: list[str]
    superseded: list[str]


def new_entry(work: Work, content: str, kind: Kind, scope: Scope | None = None) -> Entry:
    """An entry learned here and now. The caller fills in the rest, such as its session."""
    scope = scope or ("global" if kind == "preference" else "project")
    if work.place.project is None:
        scope = "global"
    elif work.place.mode == "isolated":
        scope = "project"
    checkout = work.place.checkout
    return Entry(
        new_id(),
        content,
        kind,
        project=work.project_id,
        scope=scope,
        at=work.now,
        branch=checkout.branch if checkout else None,
        commit=checkout.commit if checkout else None,
    )


def save(work: Work, draft: Draft, *, search: bool = True) -> Saved:
    """Store a draft, unless the store already has it.

    Without `search` it isn't compared with its neighbours, which is for bulk work and for hooks.
    """
    scrubber = Scrubber()
    entry = scrubber.record(draft.entry)
    draft = draft._replace(entry=entry, topic=draft.topic and scrubber.text(draft.topic))
    stored, action = _store(work, draft, search)
    superseded = [old for old in entry.supersedes if _supersede(work, old, stored, entry)]
    for other in draft.related:
        if other != stored.id and not work.tx.links.between(stored.id, other):
            work.tx.links.save(Link(stored.id, other, "entries", "related", 0.5, work.now))
    return Saved(stored, action, scrubber.kinds, superseded)


def _store(work: Work, draft: Draft, search: bool) -> tuple[Entry, Action]:
    entry = draft.entry
    if keyed := _with_same_key(work, entry):
        topic = topic_for(work, entry, draft.topic) if draft.topic else None
        return _update(work, keyed, entry._replace(topic=topic.id if topic else keyed.topic))
    if draft.dedup and (twin := _twin(work, entry)):
        return _fold(work, twin, entry), "duplicate"
    near = _neighbours(work, entry) if search and not draft.topic else []
    topic = topic_for(work, entry, draft.topic, near)
    entry = entry._replace(topic=topic.id if topic else None)
    if entry.kind == "map" and topic and (old_map := _map_of(work, topic)):
        return _update(work, old_map, entry)
    return work.tx.versions.create(entry), "created"


def _with_same_key(work: Work, entry: Entry) -> Entry | None:
    if not entry.external_id:
        return None
    keyed = EntryFilter(statuses=None, external_id=entry.external_id, with_withheld=True)
    return next((e for e in work.tx.entries.find(keyed) if e.project == entry.project), None)


def _twin(work: Work, entry: Entry) -> Entry | None:
    """An entry that says the same and applies wherever this one would."""
    # A caller's key must stay findable, and a map belongs to its topic.
    if entry.external_id or entry.kind in (*_EVENTS, "map"):
        return None
    where = work.applying._replace(kinds=[entry.kind], fingerprint=fingerprint(entry.content))
    twins = work.tx.entries.find(where, "written", limit=10)
    wide_enough = (twin for twin in twins if twin.scope in ("global", entry.scope))
    return next((twin for twin in wide_enough if twin.id not in entry.supersedes), None)


def _neighbours(work: Work, entry: Entry) -> list[Entry]:
    if entry.kind in _EVENTS:
        return []
    found = work.context.searcher.nearest(work.tx, entry.content, work.applying, _NEIGHBOURS)
    return [neighbour.entry for neighbour in found]


def _map_of(work: Work, topic: Topic) -> Entry | None:
    return work.tx.entries.first(EntryFilter(kinds=["map"], topics=[topic.id], roles=[None]))


def _fold(work: Work, twin: Entry, repeat: Entry) -> Entry:
    """Keep whatever a repeat says about the entry that the entry didn't have."""
    blanks = ("title", "rationale", "domain", "channel", "due", "shelf_life", "temporal")
    cited = {source.reference: source for source in (*repeat.sources, *twin.sources)}
    merged = twin._replace(
        tags=tuple(dict.fromkeys(twin.tags + repeat.tags)),
        entities=tuple(dict.fromkeys(twin.entities + repeat.entities)),
        sources=tuple(cited.values()) if len(cited) > len(twin.sources) else twin.sources,
        supersedes=tuple(dict.fromkeys(twin.supersedes + repeat.supersedes)),
        importance=twin.importance if repeat.importance == 3 else repeat.importance,
        metadata={**twin.metadata, **repeat.metadata},
        **{name: getattr(repeat, name) or getattr(twin, name) for name in blanks},
    )
    return twin if merged == twin else work.tx.versions.revise(merged, "amended")


def _update(work: Work, old: Entry, new: Entry) -> tuple[Entry, Action]:
    new = new._replace(**{name: getattr(old, name) for name in _KEPT_ON_UPDATE})
    circumstances = ("at", "session", "branch", "commit", "verified", "status", "superseded_by")
    if new._replace(**{name: getattr(old, name) for name in circumstances}) == old:
        return old, "duplicate"
    return work.tx.versions.revise(new, "updated", since=new.at), "updated"


def _supersede(work: Work, old_id: str, successor: Entry, as_drafted: Entry) -> bool:
    old = work.tx.entries.get(old_id)
    if old is None or old.id == successor.id or old.status != "active":
        return False
    retired = old._replace(status="superseded", superseded_by=successor.id)
    work.tx.versions.revise(retired, "superseded", since=as_drafted.at)
    return True
