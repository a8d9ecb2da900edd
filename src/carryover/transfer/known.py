"""Whether the store already has an item.

An imported entry's id follows from its project and from what the item says. So the same item is
recognised whatever has become of it since: edited, moved, retracted or forgotten.
"""

import re
from collections import Counter
from datetime import UTC, datetime, time
from hashlib import blake2b
from typing import Literal, NamedTuple

from carryover.entries.context import Work
from carryover.entries.duplicates import saying_the_same, with_same_key, with_same_text
from carryover.entries.topics import GENERAL
from carryover.model.ids import new_id
from carryover.model.records import EVENTS, Entry, Version
from carryover.model.zone import to_local
from carryover.text.literals import literals_differ
from carryover.text.sameness import fingerprint, leanings
from carryover.transfer.items import Item
from carryover.transfer.runs import UNDONE

# "earlier" is a wording that the entry had before its source last changed it. "bare" is a piece of
# a document that was stored without its headings.
Standing = Literal["new", "changed", "earlier", "bare", "same", "forgotten"]

_SUPPLIED = ("created", "updated")
_COMPARED = (
    "content", "kind", "title", "rationale", "tags", "entities", "domain", "channel", "importance",
    "confidence", "due", "metadata", "temporal", "shelf_life", "by", "paths",
)  # fmt: skip


class Recognised(NamedTuple):
    standing: Standing
    # The id that the item has, or is to get.
    id: str
    held: Entry | None = None


class Recogniser:
    """For one pass over a source."""

    def __init__(self) -> None:
        # The second "Yes." of a conversation is another turn. All that is kept of each is a number.
        self._occurrences: Counter[int] = Counter()

    def recognise(self, work: Work, item: Item) -> Recognised:
        """The item's entry must be redacted, and have its project and scope."""
        entry = item.entry
        if item.rendering_of and (originals := work.tx.entries.with_prefix(item.rendering_of)):
            return Recognised("same", originals[0].id)
        entry_id = keyed_id(work, entry.external_id) if entry.external_id else self._id(work, item)
        held = work.tx.entries.get(entry_id)
        if held and not entry.external_id and _differs_in_case(work, held, entry):
            entry_id = _derived_id(work, entry_id, entry.content)
            held = work.tx.entries.get(entry_id)
        if work.tx.erasure.is_forgotten(entry_id, entry.content):
            return Recognised("forgotten", entry_id)
        if entry.external_id or (entry.kind == "map" and not held):
            held = held or _in_its_place(work, item)
            if not held and item.loose_key and (same := _duplicate(work, item)):
                return Recognised("same", entry_id, same)
            standing = _compare(work, item, work.tx.versions.history(held.id)) if held else "new"
            return Recognised(standing, entry_id, held)
        held = held or (_duplicate(work, item) if _folds(item) else None)
        return Recognised("same" if held else "new", entry_id, held)

    def _id(self, work: Work, item: Item) -> str:
        entry = item.entry._replace(at=_zoneless(item.entry.at))
        if _folds(item):
            text = (fingerprint(entry.content), *leanings(entry, item.topic).values())
            return _derived_id(work, entry.kind, entry.scope, *text)
        at = entry.at.isoformat() if entry.at else None
        said = (entry.kind, entry.content, item.topic, item.session, entry.by, at)
        number = hash((work.project_id, *said))
        self._occurrences[number] += 1
        return _derived_id(work, *said, self._occurrences[number])


def keyed_id(work: Work, external_id: str) -> str:
    return _derived_id(work, external_id)


def as_supplied(history: list[Version]) -> list[Entry]:
    """The states that an entry was given by its source, as against those that it got here."""
    supplied = (v for v in history if v.action in _SUPPLIED or is_undoing(v))
    return [version.entry for version in supplied] or [history[-1].entry]


def is_undoing(version: Version) -> bool:
    return bool(re.fullmatch(UNDONE.format(r"\w+"), version.note or ""))


def _derived_id(work: Work, *parts: str | int | None) -> str:
    # Ids outlive forgotten text, so they are salted, and no two stores share a salt by chance.
    salt = work.project_id or work.tx.erasure.salt()
    return new_id(blake2b(ascii((salt, *parts)).encode(), digest_size=16).digest())


def _zoneless(at: datetime | None) -> datetime | None:
    """A bare day is local, but an id must be the same in every time zone."""
    local = to_local(at) if at and 1970 < at.year < 3000 else None
    return local.replace(tzinfo=UTC) if local and local.time() == time.min else at


def _differs_in_case(work: Work, held: Entry, entry: Entry) -> bool:
    """An id takes no account of case, though `userId` and `userID` are two names."""
    if held.content == entry.content:
        return False
    return literals_differ(work.tx.versions.history(held.id)[0].entry.content, entry.content)


def _folds(item: Item) -> bool:
    return item.dedup and item.entry.kind not in (*EVENTS, "map")


def _duplicate(work: Work, item: Item) -> Entry | None:
    """A retired one counts too: an import doesn't bring back what was taken back."""
    anything = work.applying._replace(statuses=None, with_withheld=True)
    same_text = with_same_text(work, item.entry.content, anything)
    return next(saying_the_same(work, item.entry, item.topic, same_text), None)


def _in_its_place(work: Work, item: Item) -> Entry | None:
    """The entry that saving this item would replace."""
    entry = item.entry
    keyed = with_same_key(work, entry.external_id, work.project_id) if entry.external_id else None
    if keyed or entry.kind != "map":
        return keyed
    owner = entry.project if entry.scope == "project" else None
    topic = work.tx.topics.named_in(owner, item.topic or GENERAL)
    maps = work.applying._replace(kinds=["map"], roles=[None], topics=[topic.id] if topic else [])
    return work.tx.entries.first(maps)


def _compare(work: Work, item: Item, history: list[Version]) -> Standing:
    """Judged by what the source last supplied, so that an edit made here isn't overwritten."""
    alike = [_alike(work, item, entry) for entry in as_supplied(history)]
    return "same" if alike[-1] else "earlier" if any(alike) else "changed"


def _alike(work: Work, item: Item, stored: Entry) -> bool:
    if any(getattr(item.entry, name) != getattr(stored, name) for name in _COMPARED):
        return False
    if item.entry.guard not in (None, stored.guard):
        return False
    named = item.topic and work.tx.topics.named(item.topic)
    # A name that is no longer there may have been changed here.
    return not named or any(topic.id == stored.topic for topic in named)
