"""Folding a repeat into the entry that already says it."""

from carryover.entries.context import Work
from carryover.git.branches import TRUNKS
from carryover.model.records import Entry

_FILLED_IN = ("title", "rationale", "domain", "due", "shelf_life", "temporal")
_DEFAULT_RATING = 3


def fold(work: Work, twin: Entry, repeat: Entry) -> Entry:
    """Keep whatever the repeat adds, and count it as a confirmation. It never verifies."""
    merged = _merged(twin, repeat)
    if _confirms(work, twin, repeat):
        counted = merged._replace(confirmations=twin.confirmations + 1)
        return work.tx.versions.revise(counted, "confirmed")
    return twin if merged == twin else work.tx.versions.revise(merged, "amended")


def _merged(twin: Entry, repeat: Entry) -> Entry:
    cited = {source.reference: source for source in twin.sources}
    cited |= {s.reference: s for s in repeat.sources if s.fingerprint or s.reference not in cited}
    merged = twin._replace(
        tags=tuple(dict.fromkeys(twin.tags + repeat.tags)),
        entities=tuple(dict.fromkeys(twin.entities + repeat.entities)),
        sources=tuple(cited.values()),
        supersedes=tuple(dict.fromkeys(twin.supersedes + repeat.supersedes)),
        importance=twin.importance if repeat.importance == _DEFAULT_RATING else repeat.importance,
        confidence=twin.confidence if repeat.confidence == _DEFAULT_RATING else repeat.confidence,
        metadata={**twin.metadata, **repeat.metadata},
        **{name: getattr(repeat, name) or getattr(twin, name) for name in _FILLED_IN},
    )
    if repeat.branch in TRUNKS and twin.branch not in (None, *TRUNKS):
        # What a branch taught has now been said of the trunk too.
        return merged._replace(branch=repeat.branch, commit=repeat.commit)
    return merged


def _confirms(work: Work, twin: Entry, repeat: Entry) -> bool:
    """Once a session, and only by an author: capture and import repeat what they were shown."""
    if repeat.origin != "own" or repeat.import_run:
        return False
    return not work.tx.versions.exists(twin.id, "confirmed", repeat.session)
