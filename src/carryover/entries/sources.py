"""Turning references into an entry's sources."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from carryover.entries.context import Work
from carryover.git.sources import cite, is_url
from carryover.model.errors import InvalidInput
from carryover.model.records import Entry, Source


def cite_all(work: Work, references: Iterable[str]) -> tuple[Source, ...]:
    """Fingerprints what can be read in the project. Raises for a path that leads out of it."""
    commit = work.place.checkout.commit if work.place.checkout else None
    root, folder = work.place.root, work.context.folder
    sources = (_cite_from(folder, reference, root, commit) for reference in references if reference)
    return tuple({source.reference: source for source in sources}.values())


def unreadable_sources(entry: Entry) -> list[str]:
    """The cited files that weren't there to fingerprint, so that no change will be noticed."""
    return [s.reference for s in entry.sources if not (s.fingerprint or is_url(s.reference))]


def _cite_from(
    folder: Path | None, reference: str, root: Path | None, commit: str | None
) -> Source:
    """A path is tried from the project's root and from the subfolder one is in; `./` from there."""
    if not (root and folder and folder != root and folder.resolve().is_relative_to(root)):
        return cite(reference, root, commit)
    nearby = str(folder / reference.strip())
    starts_here = reference.strip().startswith(("./", ".\\"))
    for candidate in (nearby, reference) if starts_here else (reference, nearby):
        with suppress(InvalidInput):
            source = cite(candidate, root, commit)
            if source.fingerprint or is_url(reference):
                return source
    return cite(reference, root, commit)
