"""How far an entry can be trusted here and now: its age, its sources, its branch, its conflicts.

Hooks use this too. In the common case (a young entry of this branch, citing nothing) it reads no
text, opens no file and runs no git.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from carryover.entries.context import Work
from carryover.git.checkout import TRUNKS
from carryover.model.filters import EntryFilter
from carryover.model.people import TEAMMATE, is_personal
from carryover.model.records import EVENTS, UNASKED, Entry, Retirement, Source
from carryover.model.replies import local_day
from carryover.model.retrieved import CheckedSource, Finding, Retrieved, Staleness
from carryover.text.freshness import age_days, end_of, is_expired, what_to_check
from carryover.text.quoting import preview

if TYPE_CHECKING:
    from carryover.git.files import Questions

GIT_SECONDS = 1.0
_REFERENCE_CHARS = 120
_SOURCE_STEPS = {
    "changed": "Read {} again: the cited text changed.",
    "gone": "{} is gone. Find what replaced it.",
}


def is_narrower(entry: Entry, other: Entry) -> bool:
    """Whether an entry applies in only a part of where the other does."""
    if TEAMMATE in (entry.origin, other.origin) and is_personal(entry) != is_personal(other):
        return is_personal(entry)
    if entry.scope != other.scope:
        return other.scope == "global"
    return bool(entry.paths) and not other.paths


def with_words_of(earlier: Entry, entry: Entry) -> Entry:
    """What an earlier version said, filed and standing as the entry now is."""
    kept = ("status", "project", "scope", "topic", "pinned", "superseded_by")
    return earlier._replace(**{name: getattr(entry, name) for name in kept})


class Trust:
    """Judges for one call. Once git has taken `git_seconds`, what is still unproven is labelled."""

    def __init__(
        self, work: Work, as_of: datetime | None = None, git_seconds: float = GIT_SECONDS
    ) -> None:
        self._work, self._as_of = work, as_of
        self.now = min(as_of or work.now, work.now)
        self._git_seconds = git_seconds
        self._paired: dict[str, Entry | None] = {}
        self._findings: dict[str, list[tuple[Source, Finding]]] = {}
        self._merged: dict[tuple[str, str | None, datetime | None], bool] = {}

    @cached_property
    def _files(self) -> "Questions | None":
        """Made on first use, which spares most calls its imports."""
        site = self._work.place.site
        return site.files(self._git_seconds) if site else None

    def staleness(self, entry: Entry) -> Staleness | None:
        """Why an entry may be out of date, if it may."""
        for source, finding in self.findings(entry):
            if finding.state in ("changed", "gone") and entry.temporal != "historical":
                cited = preview(source.reference, _REFERENCE_CHARS)
                step = _SOURCE_STEPS[finding.state].format(cited)
                return Staleness("source_changed", step, age_days(entry, self.now))
        if (end := end_of(entry)) and end.day < local_day(self.now):
            step = f"It was said to hold until {end.day}. Ask the user whether it still does."
            return Staleness("ended", step, age_days(entry, self.now))
        if is_expired(entry, self.now):
            return Staleness("age", f"Check {what_to_check(entry)}.", age_days(entry, self.now))
        return None

    def findings(self, entry: Entry) -> list[tuple[Source, Finding]]:
        """The state of each source. Only this project's files can be checked."""
        if entry.sources and entry.id not in self._findings:
            is_here = entry.project == self._work.project_id and not self.is_unmerged(entry)
            # Today's files say nothing of what held at an earlier time.
            files = self._files if is_here and not self._as_of else None
            self._findings[entry.id] = [
                self._check(files, source) if files else (source, Finding("unchecked"))
                for source in entry.sources
            ]
        return self._findings.get(entry.id, [])

    def _check(self, files: "Questions", source: Source) -> tuple[Source, Finding]:
        """One that was verified on a side branch reads as before until that is merged."""
        from carryover.git.sources import branching_of

        finding, branching = files.check(source), branching_of(source)
        if finding.state == "intact" or not (branching and self._work.place.checkout):
            return source, finding
        if files.is_merged(branching.branch, branching.commit, None):
            return source, finding
        return branching.before, files.check(branching.before)

    def is_unmerged(self, entry: Entry) -> bool:
        """Whether it was learned on a branch that isn't known to be merged here."""
        if entry.scope == "global" or entry.branch is None:
            return False
        checkout, is_here = self._work.place.checkout, entry.project == self._work.project_id
        if is_here and checkout and checkout.branch == entry.branch:
            return False
        if is_here and checkout and self._files:
            learned = (entry.branch, entry.commit, entry.at)
            if learned not in self._merged:
                self._merged[learned] = self._files.is_merged(*learned)
            return not self._merged[learned]
        return entry.branch not in TRUNKS

    def on_side_branch(self) -> bool:
        """Whether what is learned here has yet to be merged into a trunk."""
        return bool(self._work.place.checkout and self._files and self._files.on_side_branch())

    def still_holds_elsewhere(self, old: Entry, successor: Entry) -> bool:
        """Whether the old entry holds in a project, file or branch that the successor misses."""
        if is_narrower(successor, old):
            return True
        if successor.scope == "global" or successor.kind == "episode":
            return False
        if successor.branch in (None, old.branch):
            return False
        if self.is_unmerged(successor):
            return True
        checkout = self._work.place.checkout
        return bool(checkout and checkout.branch == successor.branch and self.on_side_branch())

    def is_replaced(self, entry: Entry) -> bool:
        """Whether a branch that applies here has retired an entry that is still active."""
        return bool(self.retirement(entry) or self.replacement(entry))

    def retirement(self, entry: Entry) -> Retirement | None:
        retirements = entry.retirements if entry.status == "active" else ()
        applying = (
            one
            for one in retirements
            if not self.is_unmerged(entry._replace(branch=one.branch, commit=one.commit, at=one.at))
        )
        return next(applying, None)

    def side_branch_for(self, entry: Entry) -> str | None:
        """The branch that a change must keep to, since the entry holds elsewhere too."""
        checkout = self._work.place.checkout
        is_here = entry.scope == "project" and entry.project == self._work.project_id
        if not (checkout and is_here and entry.status == "active") or entry.kind in EVENTS:
            return None
        # What a branch alone has is changed outright, and so is what was kept without being asked.
        is_unseen = entry.origin in UNASKED and not entry.verified
        if is_unseen or entry.branch == checkout.branch or self.is_unmerged(entry):
            return None
        return checkout.branch if self.on_side_branch() else None

    def replacement(self, entry: Entry) -> Entry | None:
        return next((new for new in self.successors(entry) if self._takes_over(new, entry)), None)

    def _takes_over(self, successor: Entry, old: Entry) -> bool:
        """Whether a successor has the old entry's place here, whatever the file."""
        if old.scope == "global" and not self._applies_here(successor):
            return False
        return not (self.is_unmerged(successor) or (successor.paths and not old.paths))

    def successors(self, entry: Entry) -> list[Entry]:
        """What has taken an active entry's place somewhere. It names the last, its history all."""
        if entry.status != "active" or not entry.superseded_by:
            return []
        # A version that names none, such as a restored one, has annulled those before it.
        named = (version.superseded_by or "" for version in self._versions(entry))
        ids = list(dict.fromkeys(takewhile(bool, named)))
        found = self._work.tx.entries.find(EntryFilter(ids=ids, statuses=None, as_of=self._as_of))
        return [successor for successor in found if successor.status != "retracted"]

    def as_here(self, entry: Entry) -> Entry:
        """An entry that an unmerged branch has saved anew, in the words that it still has here."""
        if not (entry.external_id or entry.kind == "map") or not self.is_unmerged(entry):
            return entry
        held = (version for version in self._versions(entry) if not self.is_unmerged(version))
        return next((with_words_of(version, entry) for version in held), entry)

    def _versions(self, entry: Entry) -> Iterator[Entry]:
        """The newest first."""
        for version in reversed(self._work.tx.versions.history(entry.id)):
            if not (self._as_of and version.since and version.since > self._as_of):
                yield version.entry

    def conflicts(self, entry: Entry) -> list[Entry]:
        """The active entries that were found to disagree with it when either was saved."""
        return self._open(entry, entry.conflicts_with)

    def unjudged(self, entry: Entry) -> list[Entry]:
        """Its conflicts and its look-alikes. To check one entry of a pair is no ruling on it."""
        return self._open(entry, (*entry.conflicts_with, *entry.look_alikes))

    def _open(self, entry: Entry, ids: Sequence[str]) -> list[Entry]:
        if not ids or entry.status != "active":
            return []
        self.read_pairs([entry])
        others = [other for one in dict.fromkeys(ids) if (other := self._paired[one])]
        # A global entry may be paired in many projects, and each is to know only of its own pair.
        if entry.scope == "global" and self._work.project_id:
            others = [other for other in others if self._applies_here(other)]
        return [other for other in others if self.may_conflict(entry, other)]

    def read_pairs(self, entries: Sequence[Entry]) -> None:
        """Fetch, in one query, the active entries that these are paired with."""
        ids = {one for entry in entries for one in (*entry.conflicts_with, *entry.look_alikes)}
        if unread := list(ids - self._paired.keys()):
            found = self._work.tx.entries.find(EntryFilter(ids=unread, as_of=self._as_of))
            self._paired |= dict.fromkeys(unread) | {entry.id: entry for entry in found}

    def _applies_here(self, entry: Entry) -> bool:
        places = (self._work.project_id, *self._work.place.parents)
        return entry.scope == "global" or entry.project in places

    def may_conflict(self, one: Entry, other: Entry) -> bool:
        """Not if one replaces the other, nor if both were found to hold."""
        if one.id in other.holds_with or other.id in one.holds_with:
            return False
        if any(b.id in (s.id for s in self.successors(a)) for a, b in ((one, other), (other, one))):
            return False
        return not (self.is_replaced(one) or self.is_replaced(other))

    def checked(self, row: Retrieved) -> Retrieved:
        """The row with its entry's age, sources and branch judged."""
        entry = row.entry
        if entry.status != "active":
            return row._replace(unmerged=self.is_unmerged(entry))
        if retirement := self.retirement(entry):
            return row._replace(entry=entry._replace(status=retirement.status))
        replacement = self.replacement(entry)
        return row._replace(
            stale=self.staleness(entry),
            unmerged=self.is_unmerged(entry),
            replaced_by=replacement.id if replacement else None,
            narrower=[*row.narrower, *(new.id for new in self.successors(entry) if new.paths)],
            sources=[
                CheckedSource(
                    source.reference,
                    finding.state == "unchecked" and "://" not in source.reference,
                    finding.path,
                )
                for source, finding in self.findings(entry)
            ],
        )
