"""What becomes of a branch's entries when it is merged, or abandoned.

A merge is recorded while git can still show it. The commits of a squashed branch are pruned in
time, and other machines never had them.
"""

from carryover.entries.context import Context, Work
from carryover.entries.save import change, supersede
from carryover.entries.trust import Trust, with_words_of
from carryover.git.checkout import TRUNKS
from carryover.model.filters import EntryFilter
from carryover.model.records import EVENTS, KNOWLEDGE, Entry

_RECENT_ENTRIES = 300
_GIT_SECONDS = 0.5


def settle_merged(context: Context, project: str | None) -> None:
    """After a session on a trunk, look at the project's latest entries."""
    with context.read(project) as work:
        merged = merged_entries(work, _RECENT_ENTRIES, _GIT_SECONDS)
    if merged:
        with context.write(project) as work:
            settle(work, merged)


def merged_entries(work: Work, limit: int, git_seconds: float) -> list[Entry]:
    """What side branches saved or retired, once merged into the trunk that is checked out."""
    checkout = work.place.checkout
    if not checkout or checkout.branch not in TRUNKS or not work.project_id:
        return []
    where = EntryFilter(
        project=work.project_id, scope="project", statuses=["active", "superseded"], kinds=KNOWLEDGE
    )
    entries, trust = work.tx.entries.find(where, "changed", limit), Trust(work, None, git_seconds)
    return [e for e in entries if trust.retirement(e) or _is_merged_from_a_side(trust, e)]


def _is_merged_from_a_side(trust: Trust, entry: Entry) -> bool:
    return entry.branch not in (None, *TRUNKS) and not trust.is_unmerged(entry)


def settle(work: Work, merged: list[Entry]) -> None:
    """Give the entries to the trunk, and retire what they had replaced on their branch."""
    checkout = work.place.checkout
    if not checkout or checkout.branch not in TRUNKS:
        return
    trust = Trust(work)
    for entry in filter(None, (work.tx.entries.get(found.id) for found in merged)):
        if retirement := trust.retirement(entry):
            retired = entry._replace(status=retirement.status, retirements=())
            change(work, retired, retirement.status, f"on {retirement.branch}")
            continue
        on_trunk = entry._replace(branch=checkout.branch, commit=checkout.commit)
        change(work, on_trunk, "merged", f"from {entry.branch}")
        for old in work.tx.entries.find(EntryFilter(ids=entry.supersedes)):
            is_replaced = entry.id in (new.id for new in trust.successors(old))
            if is_replaced and not trust.still_holds_elsewhere(old, on_trunk):
                supersede(work, old, on_trunk)


def retract_branch(work: Work, branch: str, note: str | None) -> list[Entry]:
    """Retract what was learned on a branch, and release what that had replaced."""
    learned = EntryFilter(project=work.project_id, scope="project", branch=branch, statuses=None)
    retracted, trust = _unretire(work, branch, note), Trust(work)
    for entry in work.tx.entries.find(learned, "written"):
        for old in work.tx.entries.find(EntryFilter(ids=entry.supersedes)):
            if old.superseded_by == entry.id:
                others = (new.id for new in trust.successors(old) if new.branch != branch)
                released = old._replace(superseded_by=next(others, None))
                change(work, released, "restored", note)
        # What was said and done on the branch did happen.
        if entry.status == "active" and entry.kind not in EVENTS:
            retracted.append(_take_back(work, entry, note))
    return retracted


def _unretire(work: Work, branch: str, note: str | None) -> list[Entry]:
    own = work.tx.entries.stream(EntryFilter(project=work.project_id, kinds=KNOWLEDGE))
    released = []
    for entry in [entry for entry in own if entry.retirements]:
        others = tuple(one for one in entry.retirements if one.branch != branch)
        if others != entry.retirements:
            released.append(change(work, entry._replace(retirements=others), "restored", note))
    return released


def _take_back(work: Work, entry: Entry, note: str | None) -> Entry:
    """A map or keyed entry that the branch only saved anew returns to its earlier words."""
    versions = (version.entry for version in reversed(work.tx.versions.history(entry.id)))
    earlier = next((version for version in versions if version.branch != entry.branch), None)
    if earlier and earlier.status == "active":
        return change(work, with_words_of(earlier, entry), "restored", note)
    return change(work, entry._replace(status="retracted"), "retracted", note)
