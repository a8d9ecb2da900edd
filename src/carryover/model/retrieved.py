"""Entries as they are read: each with all that is known against it, here and now."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from carryover.model.records import Entry

# From this confidence on, a match is worth reading.
STRONG = 0.5


class Staleness(NamedTuple):
    """Why an entry may be out of date."""

    reason: Literal["age", "ended", "source_changed"]
    next_step: str
    age_days: int | None


class Finding(NamedTuple):
    """The state of one source. `path` is where moved text now is."""

    state: Literal["intact", "moved", "changed", "gone", "unchecked"]
    path: str | None = None


class CheckedSource(NamedTuple):
    reference: str
    # Whether it is a project file that could not be compared with what the entry cited.
    unchecked: bool = False
    moved_to: str | None = None


class Said(NamedTuple):
    """A sentence of the user's."""

    turn: str
    content: str
    at: datetime


class Retrieved(NamedTuple):
    entry: Entry
    stale: Staleness | None = None
    # Learned on a branch that isn't known to be merged here.
    unmerged: bool = False
    # A merged branch has put this entry in its place. Searches and lists leave such entries out.
    replaced_by: str | None = None
    # The entries on its subject that nobody has ruled on, by whether they were said after it.
    newer: Sequence[str] = ()
    older: Sequence[str] = ()
    # Those of them that seem to disagree with it.
    conflicts: Sequence[str] = ()
    # Entries that take its place in a part of where it applies: in this project, or for some files.
    narrower: Sequence[str] = ()
    said_since: Said | None = None
    sources: Sequence[CheckedSource] = ()
    # The rest is of a search. The score orders its rows, and means nothing outside it.
    score: float = 0.0
    # From 0 to 1, and comparable between searches: how likely it is to answer the question.
    confidence: float = 0.0
    # How likely it is to bear on the question, as a near miss does too. It is never lower.
    bearing: float = 0.0
    # The cosine with the question as the default model would give it, where a model took part.
    similarity: float | None = None
    # Where in a long entry's content the passage that matched begins.
    start: int = 0
    # The type of the link that led to it from a match, if it isn't one itself.
    link: str | None = None

    @property
    def strong(self) -> bool:
        return self.confidence >= STRONG

    @property
    def bears(self) -> bool:
        return self.bearing >= STRONG

    def as_sure_as(self, other: "Retrieved") -> "Retrieved":
        """For a row that stands in for another."""
        return self._replace(
            confidence=max(self.confidence, other.confidence),
            bearing=max(self.bearing, other.bearing),
        )


class Results(NamedTuple):
    rows: list[Retrieved]
    has_more: bool
    # False if no model took part.
    by_meaning: bool
    # Commits that match strongly, but for which the memories left no row.
    commits: Sequence[Retrieved] = ()
