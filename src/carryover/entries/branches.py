"""Recording that a branch has been merged, while git can still show it.

The commits of a squashed branch are pruned in time, and other machines never had them.
"""

from carryover.entries.context import Context, Work
from carryover.entries.supersede import only_on_its_branch, supersede
from carryover.entries.trust import Trust
from carryover.git.branches import TRUNKS
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE, Entry

_RECENT_ENTRIES = 300
_GIT_SECONDS = 0.5


def settle_merged(context: Context, project: str | None) -> None:
    """After a session on a trunk, look at the project's latest entries."""
    with context.read(project) as work:
        merged = merged_entries(work, Trust(work, git_seconds=_GIT_SECONDS), _RECENT_ENTRIES)
    if merged:
        with context.write(project) as work:
            settle(work, merged)


def merged_entries(work: Work, trust: Trust, limit: int) -> list[Entry]:
    """The entries of side branches that are merged into the trunk that is checked out."""
    checkout = work.place.checkout
    if not checkout or checkout.branch not in TRUNKS or not work.project_id:
        return []
    where = EntryFilter(
        project=work.project_id, scope="project", statuses=["active", "superseded"], kinds=KNOWLEDGE
    )
    entries = work.tx.entries.latest(where, limit)
    return [e for e in entries if e.branch not in (None, *TRUNKS) and not trust.is_unmerged(e)]


def settle(work: Work, merged: list[Entry]) -> None:
    """Give the entries to the trunk, and retire what they had replaced on their branch."""
    checkout = work.place.checkout
    if not checkout or checkout.branch not in TRUNKS:
        return
    trust = Trust(work)
    for entry in filter(None, (work.tx.entries.get(found.id) for found in merged)):
        on_trunk = entry._replace(branch=checkout.branch, commit=checkout.commit)
        work.tx.versions.revise(on_trunk, "merged", f"from {entry.branch}")
        for old in work.tx.entries.find(EntryFilter(ids=entry.supersedes)):
            is_replaced = entry.id in (new.id for new in trust.successors(old))
            if is_replaced and not only_on_its_branch(work, old, on_trunk):
                supersede(work, old, on_trunk)
