"""Turning references into an entry's sources."""

from collections.abc import Iterable

from carryover.entries.context import Work
from carryover.git.sources import is_url
from carryover.model.records import Entry, Source


def cite_all(work: Work, references: Iterable[str]) -> tuple[Source, ...]:
    """Fingerprints what can be read in the project. Raises for a path that leads out of it."""
    files = work.place.site and work.place.site.files(0)
    sources = (files.cite(one) if files else Source(one.strip()) for one in references if one)
    return tuple({source.reference: source for source in sources}.values())


def unreadable_sources(entry: Entry) -> list[str]:
    """The cited files that weren't there to fingerprint, so that no change will be noticed."""
    return [s.reference for s in entry.sources if not (s.fingerprint or is_url(s.reference))]
