"""Turning references into an entry's sources."""

from collections.abc import Iterable

from carryover.domain.records import Entry, Source
from carryover.operations.context import Work
from carryover.repo.sources import cite, is_url


def cite_all(work: Work, references: Iterable[str]) -> tuple[Source, ...]:
    """Fingerprints what can be read in the project. Raises for a path that leads out of it."""
    commit = work.place.checkout.commit if work.place.checkout else None
    sources = (cite(reference, work.place.root, commit) for reference in references if reference)
    return tuple({source.reference: source for source in sources}.values())


def unreadable_sources(entry: Entry) -> list[str]:
    """The cited files that weren't there to fingerprint, so that no change will be noticed."""
    return [s.reference for s in entry.sources if not (s.fingerprint or is_url(s.reference))]
