"""All that is known of one entry."""

from datetime import datetime
from typing import NamedTuple

from carryover.browse.cards import PAGE, Card, cards, trust_of
from carryover.entries.context import Work
from carryover.entries.links import live_links
from carryover.git.sources import Finding
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Entry, Session, Source, Version
from carryover.text.freshness import Shelf, shelf_of


class EntryDetails(NamedTuple):
    card: Card
    # False if it is not known to have existed at the time asked for, and so is shown as it is now.
    existed: bool
    shelf: Shelf
    # The newest first.
    versions: list[Version]
    sources: list[tuple[Source, Finding]]
    session: Session | None
    # Under headings, none of them empty.
    related: dict[str, list[Card]]


def entry_details(work: Work, entry: Entry, as_of: datetime | None = None) -> EntryDetails:
    """With `as_of`, as it stood then, if it existed."""
    trust = trust_of(work, as_of)
    then = work.tx.entries.first(EVERY_ENTRY._replace(ids=[entry.id], as_of=as_of))
    entry = then or entry
    [card] = cards(work, [entry], trust)

    def fetch(*ids: str | None) -> list[Entry]:
        return work.tx.entries.find(EVERY_ENTRY._replace(ids=[*filter(None, ids)][:PAGE]))

    ends = (end for link in live_links(work, [entry.id]) for end in link[:2] if end != entry.id)
    related = {
        "Conflicts with": card.rivals,
        "Superseded by": fetch(entry.superseded_by),
        "Supersedes": fetch(*entry.supersedes),
        "Derived from": fetch(*entry.derived_from),
        "Derivatives": work.tx.entries.derived_from(entry.id)[:PAGE],
        "Linked to": fetch(*ends),
    }
    return EntryDetails(
        card,
        then is not None,
        shelf_of(entry),
        work.tx.versions.history(entry.id)[::-1],
        trust.findings(entry),
        work.tx.sessions.get(entry.session) if entry.session else None,
        {heading: cards(work, found) for heading, found in related.items() if found},
    )
