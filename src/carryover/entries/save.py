"""Saving one memory, the same way for `learn`, `checkpoint`, import and capture."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from carryover.entries import compare as comparing
from carryover.entries.compare import LookAlike
from carryover.entries.context import Work
from carryover.entries.duplicates import fold
from carryover.entries.supersede import supersede
from carryover.entries.topics import topic_for
from carryover.entries.trust import Trust
from carryover.model.filters import EntryFilter
from carryover.model.ids import new_id
from carryover.model.records import Entry, Kind, Link, Scope, Topic
from carryover.spaces.membership import shared_topics
from carryover.text.scrubbing import Scrubber

Action = Literal["created", "duplicate", "updated"]

# What an update keeps from the entry, whatever the draft says.
_KEPT_ON_UPDATE = ("id", "project", "origin", "import_run", "confirmations", "pinned")
# What may differ in a repeat without making it an update.
_CIRCUMSTANCES = (
    "at", "session", "branch", "commit", "verified", "status", "superseded_by", "conflicts_with",
    "sources",
)  # fmt: skip
# What folding would add to a twin, in the author's own words.
_TELLING = ("title", "rationale", "tags", "entities", "sources")


class Draft(NamedTuple):
    entry: Entry
    # A name or an id. The entry's own `topic` is set in saving.
    topic: str | None = None
    dedup: bool = True
    related: Sequence[str] = ()
    # Kept in the history of the entries that this one supersedes.
    note: str | None = None


class Saved(NamedTuple):
    entry: Entry
    action: Action
    redacted: list[str]
    superseded: list[str]
    similar: Sequence[LookAlike] = ()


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
    stored, action, similar = _store(work, draft, search)
    superseded = [old for old in entry.supersedes if _supersede(work, old, stored, draft)]
    for other in draft.related:
        if other != stored.id and not work.tx.links.between(stored.id, other):
            work.tx.links.save(Link(stored.id, other, "entries", "related", 0.5, work.now))
    return Saved(stored, action, scrubber.kinds, superseded, similar)


def _store(work: Work, draft: Draft, search: bool) -> tuple[Entry, Action, list[LookAlike]]:
    entry = draft.entry
    if keyed := _with_same_key(work, entry):
        topic = topic_for(work, entry, draft.topic) if draft.topic else None
        return *_update(work, keyed, entry._replace(topic=topic.id if topic else keyed.topic)), []
    folds = draft.dedup and comparing.can_fold(entry)
    if (
        folds
        and (twin := comparing.equal_twin(work, entry, draft.topic))
        and _may_fold(work, twin, draft)
    ):
        return fold(work, twin, entry), "duplicate", comparing.rivals_of(work, twin)
    near = comparing.neighbours(work, entry) if search else []
    if (
        folds
        and (twin := comparing.restated_twin(work, entry, draft.topic, near))
        and _may_fold(work, twin, draft)
    ):
        return fold(work, twin, entry), "duplicate", comparing.rivals_of(work, twin)
    topic = topic_for(work, entry, draft.topic, [neighbour.entry for neighbour in near])
    entry = entry._replace(topic=topic.id if topic else None)
    if entry.kind == "map" and topic and (old_map := _map_of(work, topic)):
        return *_update(work, old_map, entry), []
    similar = comparing.look_alikes(entry, near)
    rivals = (*entry.conflicts_with, *(alike.entry_id for alike in similar if alike.conflict))
    stored = work.tx.versions.create(entry._replace(conflicts_with=rivals))
    comparing.record_conflicts(work, stored)
    return stored, "created", similar


def _may_fold(work: Work, twin: Entry, draft: Draft) -> bool:
    """Not if a team would get what a private repeat adds, or the user's rule would be theirs."""
    entry, is_theirs = draft.entry, twin.origin.startswith("team:")
    if is_theirs and entry.kind == "constraint":
        return False
    if not any(getattr(entry, name) for name in _TELLING):
        return True
    if twin.topic not in shared_topics(work.tx):
        return not is_theirs
    named = work.tx.topics.named(draft.topic) if draft.topic else []
    return twin.topic in (draft.topic, *(topic.id for topic in named))


def _with_same_key(work: Work, entry: Entry) -> Entry | None:
    if not entry.external_id:
        return None
    keyed = EntryFilter(statuses=None, external_id=entry.external_id, with_withheld=True)
    return next((e for e in work.tx.entries.find(keyed) if e.project == entry.project), None)


def _map_of(work: Work, topic: Topic) -> Entry | None:
    return work.tx.entries.first(EntryFilter(kinds=["map"], topics=[topic.id], roles=[None]))


def _update(work: Work, old: Entry, new: Entry) -> tuple[Entry, Action]:
    new = new._replace(**{name: getattr(old, name) for name in _KEPT_ON_UPDATE})
    is_repeat = new._replace(**{name: getattr(old, name) for name in _CIRCUMSTANCES}) == old
    # A branch that hasn't got the entry's words makes them its own by saying them.
    is_new_here = new.branch not in (None, old.branch) and Trust(work).is_unmerged(old)
    if is_repeat and _cited(new) == _cited(old) and not is_new_here:
        return old, "duplicate"
    stored = work.tx.versions.revise(new, "updated", since=new.at)
    comparing.record_conflicts(work, stored, old.conflicts_with)
    return stored, "updated"


def _cited(entry: Entry) -> list[tuple[str, object]]:
    return [(source.reference, source.fingerprint.get("text")) for source in entry.sources]


def _supersede(work: Work, old_id: str, successor: Entry, draft: Draft) -> bool:
    old = work.tx.entries.get(old_id)
    if old is None or old.id == successor.id or old.status != "active":
        return False
    if old.superseded_by != successor.id:
        supersede(work, old, successor, draft.note, draft.entry.at)
    return True
