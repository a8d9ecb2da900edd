"""All that is known of one entry."""

from datetime import datetime
from typing import NamedTuple

from carryover.browse.cards import Card, cards
from carryover.entries.context import Work
from carryover.entries.edit import latest_successor
from carryover.entries.links import live_links
from carryover.injection.why import firings_of
from carryover.model.filters import EVERY_ENTRY
from carryover.model.limits import PAGE_ROWS
from carryover.model.records import Entry, Session, Version
from carryover.model.replies import Reply
from carryover.text.freshness import Shelf, shelf_of


class EntryDetails(NamedTuple):
    card: Card
    # False if it is not known to have existed at the time asked for, and so is shown as it is now.
    existed: bool
    shelf: Shelf
    # The newest first.
    versions: list[Version]
    # The conversation that it was saved in, if it was in one.
    session: Session | None
    # Under headings, none of them empty.
    related: dict[str, list[Card]]
    # When its guard fired, the latest first.
    firings: list[Reply]


def successor_card(work: Work, entry: Entry) -> Card | None:
    successor = latest_successor(work, entry)
    return cards(work, [successor])[0] if successor else None


def entry_details(work: Work, entry: Entry, as_of: datetime | None = None) -> EntryDetails:
    """With `as_of`, as it stood then, if it existed."""
    then = work.tx.entries.first(EVERY_ENTRY._replace(ids=[entry.id], as_of=as_of))
    entry = then or entry
    [card] = cards(work, [entry], as_of)

    def fetch(*ids: str | None) -> list[Entry]:
        return work.tx.entries.find(EVERY_ENTRY._replace(ids=[*filter(None, ids)][:PAGE_ROWS]))

    ends = (end for link in live_links(work, [entry.id]) for end in link[:2] if end != entry.id)
    related = {
        "Conflicts with": fetch(*card.found.conflicts),
        "May be replaced by": fetch(
            *(e for e in card.found.newer if e not in card.found.conflicts)
        ),
        "May replace": fetch(*(e for e in card.found.older if e not in card.found.conflicts)),
        "Superseded by": fetch(entry.superseded_by),
        "Supersedes": [old for old in fetch(*entry.supersedes) if old.superseded_by],
        "Made from": fetch(*entry.derived_from),
        "Made from it": work.tx.entries.derived_from(entry.id)[:PAGE_ROWS],
        "Linked to": fetch(*ends),
    }
    session = work.tx.sessions.get(entry.session) if entry.session else None
    return EntryDetails(
        card,
        then is not None,
        shelf_of(entry),
        work.tx.versions.history(entry.id)[::-1],
        session if session and (session.is_clients or session.ended) else None,
        {heading: cards(work, found) for heading, found in related.items() if found},
        firings_of(work, entry, PAGE_ROWS),
    )
