"""Every write of an entry comes through here: a new one by `save`, and a later version by `change`.

The store redacts whatever it takes, and refuses a project that is off.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from carryover.entries import conflicts, duplicates
from carryover.entries.conflicts import Similar
from carryover.entries.context import Work
from carryover.entries.look_alikes import look_alikes_among, weighed_words
from carryover.entries.membership import shared_topics
from carryover.entries.references import may_change
from carryover.entries.topics import topic_for
from carryover.entries.trust import Trust, is_narrower
from carryover.model.filters import EntryFilter
from carryover.model.ids import new_id
from carryover.model.records import CLAIMS, Entry, Kind, Link, Scope, Version
from carryover.text.scrubber import Scrubber

Action = Literal["created", "duplicate", "updated"]

# What an update keeps from the entry, whatever the draft says.
_KEPT_ON_UPDATE = ("id", "project", "origin", "import_run", "confirmations", "repeated", "pinned")
# What may differ in a repeat without making it an update.
_CIRCUMSTANCES = (
    "at", "session", "branch", "commit", "verified", "status", "superseded_by", "conflicts_with",
    "sources", "look_alikes", "holds_with", "retirements",
)  # fmt: skip
# What a repeat would add to the original, in the author's own words.
_TELLING = ("title", "rationale", "tags", "entities", "sources", "paths", "guard")


class Draft(NamedTuple):
    entry: Entry
    # A name or an id. The entry's own `topic` is set in saving.
    topic: str | None = None
    dedup: bool = True
    related: Sequence[str] = ()
    # Kept in the history of the entries that this one supersedes.
    note: str | None = None
    # Narrows which entries that say the same it may be folded into.
    folds_into: Callable[[Entry], bool] | None = None


class Saved(NamedTuple):
    entry: Entry
    action: Action
    redacted: list[str]
    superseded: list[str]
    similar: Sequence[Similar] = ()


def new_entry(work: Work, content: str, kind: Kind, scope: Scope | None = None) -> Entry:
    """An entry learned here and now. The caller fills in the rest, such as its session."""
    if work.place.project is None:
        scope = "global"
    elif scope is None or work.place.mode == "isolated":
        scope = "project"
    # How the user likes things done doesn't wait for a branch to be merged.
    checkout = None if kind == "preference" else work.place.checkout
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
    An entry with a role is a part of something else, so it is stored as it is, in its own topic.
    """
    scrubber = Scrubber()
    entry = scrubber.record(draft.entry)
    draft = draft._replace(entry=entry, topic=draft.topic and scrubber.text(draft.topic))
    stored, action, similar = _store(work, draft, search)
    superseded = [old for old in entry.supersedes if _replace(work, old, stored, draft)]
    # A pin vouches for an entry, so nothing that came from elsewhere may inherit one.
    if superseded and entry.origin == "own":
        stored = take_pin(work, stored, superseded)
    for other in draft.related:
        if other != stored.id and not work.tx.links.between(stored.id, other):
            work.tx.links.save(Link(stored.id, other, "entries", "related", 0.5, work.now))
    return Saved(stored, action, scrubber.kinds, superseded, similar)


def change(
    work: Work, entry: Entry, action: str, note: str | None = None, since: datetime | None = None
) -> Entry:
    """Store an entry's next version, in force from `since` or from now, unless nothing differs."""
    before = work.tx.entries.get(entry.id)
    if entry == before:
        return entry
    stored = work.tx.versions.revise(entry, action, note, since)
    _name_in_return(work, stored, before or stored)
    return stored


def copy(work: Work, version: Version) -> Entry:
    """Store a version that another store made, as it is, and make it the entry's latest."""
    return work.tx.versions.append(version).entry


def confirm(work: Work, entry: Entry, session: str | None, at: datetime) -> Entry:
    """Note that it was said again. That makes it the newer, and counts once in a session."""
    is_first = not work.tx.versions.exists(entry.id, "confirmed", session)
    # A later repeat in the session matters only where something else was said in between.
    if (is_first or entry.conflicts_with or entry.look_alikes) and at >= (entry.last_said or at):
        entry = entry._replace(repeated=at)
    counted = entry._replace(confirmations=entry.confirmations + is_first)
    return change(work, counted, "confirmed" if is_first else "amended")


def fold(work: Work, original: Entry, repeat: Entry) -> Entry:
    """Only an author confirms: capture and import repeat what they were shown."""
    merged = duplicates.with_repeat(original, repeat)
    if repeat.origin != "own" or repeat.import_run:
        return change(work, merged, "amended")
    return confirm(work, merged, repeat.session, repeat.at or work.now)


def supersede(
    work: Work,
    old: Entry,
    successor: Entry,
    note: str | None = None,
    since: datetime | None = None,
) -> Entry:
    """Retire an entry in favour of another.

    What a side branch or a narrower entry replaces still holds elsewhere. It stays active and only
    names its successor, and `retrieve` hides it wherever the successor applies.
    """
    replaced = old._replace(superseded_by=successor.id)
    if Trust(work).still_holds_elsewhere(old, successor):
        action = "overridden" if is_narrower(successor, old) else "superseded on a branch"
        return change(work, replaced, action, note, since)
    return change(work, replaced._replace(status="superseded"), "superseded", note, since)


def take_pin(work: Work, successor: Entry, replaced: Sequence[str]) -> Entry:
    """What every briefing had must not drop out of them by being brought up to date."""
    if not work.tx.entries.first(EntryFilter(ids=replaced, statuses=None, pinned=True)):
        return successor
    return change(work, successor._replace(pinned=True), "pinned")


def _store(work: Work, draft: Draft, search: bool) -> tuple[Entry, Action, list[Similar]]:
    entry = draft.entry
    if entry.external_id and (
        keyed := duplicates.with_same_key(work, entry.external_id, entry.project)
    ):
        topic = topic_for(work, entry, draft.topic) if draft.topic else None
        return *_update(work, keyed, entry._replace(topic=topic.id if topic else keyed.topic)), []
    if entry.role and not draft.topic:
        return work.tx.versions.create(entry), "created", []

    folds = draft.dedup and duplicates.can_be_duplicate(entry)
    same_kind = work.applying._replace(kinds=[entry.kind], roles=[None])
    same_text = duplicates.with_same_text(work, entry.content, same_kind) if folds else []
    original = _original(work, draft, same_text)
    is_compared = search and not original
    # To supersede is to rule already, and without `dedup` an entry is meant to stand by itself.
    pairs = is_compared and draft.dedup and not entry.supersedes and entry.kind in CLAIMS
    # Before the neighbours, which wait for the model.
    words = weighed_words(work, entry.content) if pairs else {}
    near = conflicts.neighbours(work, entry) if is_compared else []
    others = [neighbour.entry for neighbour in near]
    if folds and (original := original or _original(work, draft, others)):
        return fold(work, original, entry), "duplicate", conflicts.known_conflicts(work, original)

    topic = topic_for(work, entry, draft.topic, others)
    entry = entry._replace(topic=topic.id if topic else None)
    maps = EntryFilter(kinds=["map"], topics=[entry.topic or ""], roles=[None])
    if entry.kind == "map" and (old_map := work.tx.entries.first(maps)):
        return *_update(work, old_map, entry), []
    similar = conflicts.similar_among(entry, near)
    opposed = (*entry.conflicts_with, *(one.entry_id for one in similar if one.conflict))
    alike = look_alikes_among(entry, words, near) if pairs else []
    entry = entry._replace(conflicts_with=opposed, look_alikes=tuple(one.id for one in alike))
    stored = work.tx.versions.create(entry)
    _name_in_return(work, stored, entry._replace(conflicts_with=(), look_alikes=()))
    return stored, "created", similar


def _original(work: Work, draft: Draft, others: Iterable[Entry]) -> Entry | None:
    """The entry that a draft only repeats."""
    allowed = filter(draft.folds_into, others)
    for other in duplicates.saying_the_same(work, draft.entry, draft.topic, allowed):
        if duplicates.takes_repeat(work, other, draft.entry) and _stays_ours(work, other, draft):
            return other
    return None


def _stays_ours(work: Work, original: Entry, draft: Draft) -> bool:
    """Not if a team would get what a private repeat adds, or the user's rule would be theirs."""
    entry, is_theirs = draft.entry, original.origin.startswith("team:")
    if is_theirs and entry.kind == "constraint":
        return False
    # Folded into an import, the user's own guard would wait for a pin.
    if entry.guard and original.import_run and not entry.import_run:
        return False
    if not any(getattr(entry, name) for name in _TELLING):
        return True
    if original.topic not in shared_topics(work.tx):
        return not is_theirs
    named = work.tx.topics.named(draft.topic) if draft.topic else []
    return original.topic in (draft.topic, *(topic.id for topic in named))


def _update(work: Work, old: Entry, new: Entry) -> tuple[Entry, Action]:
    new = new._replace(**{name: getattr(old, name) for name in _KEPT_ON_UPDATE})
    is_repeat = new._replace(**{name: getattr(old, name) for name in _CIRCUMSTANCES}) == old
    # A branch that hasn't got the entry's words makes them its own by saying them.
    is_new_here = new.branch not in (None, old.branch) and Trust(work).is_unmerged(old)
    if is_repeat and _cited(new) == _cited(old) and not is_new_here:
        return old, "duplicate"
    return change(work, new, "updated", since=new.at), "updated"


def _cited(entry: Entry) -> list[tuple[str, object]]:
    return [(source.reference, source.fingerprint.get("text")) for source in entry.sources]


def _replace(work: Work, old_id: str, successor: Entry, draft: Draft) -> bool:
    old = work.tx.entries.get(old_id)
    if old is None or old.id == successor.id or old.status != "active":
        return False
    if old.superseded_by != successor.id:
        supersede(work, old, successor, draft.note, draft.entry.at)
    return True


def _name_in_return(work: Work, entry: Entry, before: Entry) -> None:
    """The two entries of a conflict, or of a pair of look-alikes, each name the other."""
    differing = {*entry.conflicts_with} ^ {*before.conflicts_with}
    differing |= {*entry.look_alikes} ^ {*before.look_alikes}
    for other in work.tx.entries.find(EntryFilter(ids=list(differing))) if differing else ():
        named = other._replace(
            conflicts_with=_with(other.conflicts_with, entry.id, other.id in entry.conflicts_with),
            look_alikes=_with(other.look_alikes, entry.id, other.id in entry.look_alikes),
        )
        if named != other and may_change(work, other):
            is_paired = other.id in (*entry.conflicts_with, *entry.look_alikes)
            work.tx.versions.revise(named, "disputed" if is_paired else "undisputed")


def _with(ids: tuple[str, ...], entry_id: str, is_in: bool) -> tuple[str, ...]:
    if is_in == (entry_id in ids):
        return ids
    return (*ids, entry_id) if is_in else tuple(one for one in ids if one != entry_id)
