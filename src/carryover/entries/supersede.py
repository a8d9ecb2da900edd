"""Replacing entries, and retracting what a branch taught."""

from datetime import datetime

from carryover.entries.context import Work
from carryover.entries.trust import Trust, with_words_of
from carryover.model.filters import EntryFilter
from carryover.model.records import EVENTS, Entry


def supersede(
    work: Work,
    old: Entry,
    successor: Entry,
    note: str | None = None,
    since: datetime | None = None,
) -> Entry:
    """Retire an entry in favour of another.

    What a side branch replaces still holds elsewhere. It stays active and only names its successor,
    and `Trust.is_replaced` hides it wherever that branch is merged.
    """
    replaced = old._replace(superseded_by=successor.id)
    if only_on_its_branch(work, old, successor):
        return work.tx.versions.revise(replaced, "superseded on a branch", note, since)
    return work.tx.versions.revise(
        replaced._replace(status="superseded"), "superseded", note, since
    )


def retract_branch(work: Work, branch: str, note: str | None) -> list[Entry]:
    """Retract what was learned on a branch, and release what that had replaced."""
    learned = EntryFilter(project=work.project_id, scope="project", branch=branch, statuses=None)
    retracted, trust = [], Trust(work)
    for entry in work.tx.entries.find(learned, "written"):
        for old in work.tx.entries.find(EntryFilter(ids=entry.supersedes)):
            if old.superseded_by == entry.id:
                others = (new.id for new in trust.successors(old) if new.branch != branch)
                released = old._replace(superseded_by=next(others, None))
                work.tx.versions.revise(released, "restored", note)
        # What was said and done on the branch did happen.
        if entry.status == "active" and entry.kind not in EVENTS:
            retracted.append(_take_back(work, entry, note))
    return retracted


def _take_back(work: Work, entry: Entry, note: str | None) -> Entry:
    """A map or keyed entry that the branch only saved anew returns to its earlier words."""
    versions = (version.entry for version in reversed(work.tx.versions.history(entry.id)))
    earlier = next((version for version in versions if version.branch != entry.branch), None)
    if earlier and earlier.status == "active":
        return work.tx.versions.revise(with_words_of(earlier, entry), "restored", note)
    return work.tx.versions.revise(entry._replace(status="retracted"), "retracted", note)


def only_on_its_branch(work: Work, old: Entry, successor: Entry) -> bool:
    """Whether the old entry still holds somewhere that the successor has not reached."""
    if successor.scope == "global" or successor.kind == "episode":
        return False
    if successor.branch in (None, old.branch):
        return False
    trust = Trust(work)
    if trust.is_unmerged(successor):
        return True
    checkout = work.place.checkout
    return bool(checkout and checkout.branch == successor.branch and trust.on_side_branch())
