"""Answers a search's questions on a filter from its listing, and keeps that up to date."""

import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.store.engine import Edition
from carryover.store.loaded.cache import Cache
from carryover.store.loaded.keys import Keys, among, ascending
from carryover.store.loaded.listing import Listing
from carryover.store.records.access import Access
from carryover.store.records.filtered import Filtered
from carryover.store.records.outlines import Outline

_Record = TypeVar("_Record", Outline, Entry)

# To list more would hold up a first search for too long.
_MOST_LISTED = 200_000
# After more changes than this, a listing is begun afresh.
_MOST_TOUCHED = 500
# For one workspace. A recall has five filters, and each person and project has its own.
_LISTINGS, _LISTINGS_BYTES = 200, 32 * 2**20
# How many outlines or entries are kept for one filter, and the longest entry.
_RECORDS, _LONGEST = 512, 2_000


class Listed(Filtered):
    """A `Filtered` that asks the database only what no earlier transaction has."""

    def __init__(self, access: Access, where: EntryFilter, edition: Edition, cache: Cache) -> None:
        super().__init__(access, where)
        loaded = cache.of(access.workspace)
        key = (access.person, self._chosen.condition, *self.parameters)
        known = loaded.listings.get(key)
        if known is None:
            # A command searches once, and listing would only hold it up.
            self._listing = Listing(None, None, {}, {})
        else:
            self._listing = known if known.edition == edition else self._read(known, edition)
        if self._listing is not known:
            loaded.listings = _with_latest(loaded.listings, key, self._listing)
            cache.count(access.workspace)

    @property
    def listed(self) -> Keys | None:
        return self._listing.texts

    def among(self, texts: Sequence[int], limit: int = sys.maxsize) -> list[int]:
        if self.listed is None:
            return super().among(texts, limit)
        asked = np.array(texts, np.int64)
        passing: list[int] = asked[among(asked, self.listed)][:limit].tolist()
        return passing

    def outlines(self, texts: Sequence[int]) -> dict[int, Outline]:
        return _through(self._listing.outlines, texts, super().outlines, lambda outline: True)

    def entries(self, texts: Sequence[int]) -> dict[int, Entry]:
        return _through(self._listing.entries, texts, super().entries, _is_small)

    def _read(self, known: Listing, edition: Edition) -> Listing:
        then = known.edition
        if then and then.name == edition.name and then.number < edition.number:
            changes = self.changes_after(then.number, _MOST_TOUCHED)
            if len(changes) < _MOST_TOUCHED:
                return known.after(changes, edition)
        texts = self.few(_MOST_LISTED)
        return Listing(edition, None if texts is None else ascending(texts), {}, {})


def can_be_listed(where: EntryFilter) -> bool:
    """Not if it is unlikely to be asked for again, nor if it depends on more than the entries."""
    of_one_call = (where.ids, where.since, where.before, where.as_of, where.expired_by)
    return not any(of_one_call) and where.changed_after is None and where.domain is None


def _with_latest(
    listings: Mapping[Hashable, Listing], key: Hashable, latest: Listing
) -> dict[Hashable, Listing]:
    """A new dictionary, since other threads may be reading the old."""
    kept, room = [(key, latest)], _LISTINGS_BYTES - latest.nbytes
    for other, listing in reversed(list(listings.items())[-_LISTINGS:]):
        if other != key and (room := room - listing.nbytes) >= 0:
            kept.append((other, listing))
    return dict(reversed(kept))


def _through(
    kept: dict[int, _Record],
    texts: Sequence[int],
    read: Callable[[Sequence[int]], dict[int, _Record]],
    is_kept: Callable[[_Record], bool],
) -> dict[int, _Record]:
    found = {text: record for text in texts if (record := kept.get(text))}
    if len(found) < len(texts):
        new = read([text for text in texts if text not in found])
        if len(kept) >= _RECORDS:
            kept.clear()
        kept.update({text: record for text, record in new.items() if is_kept(record)})
        found |= new
    return found


def _is_small(entry: Entry) -> bool:
    """Metadata has no bound on its size, and a program that is handed it might change it."""
    return len(entry.content) + len(entry.rationale or "") <= _LONGEST and not entry.metadata
