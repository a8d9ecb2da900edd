"""Correcting an entry. Each edit is a new version, and returns the entry as it then is."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from carryover.entries.conflicts import neighbours, similar_among
from carryover.entries.context import Work
from carryover.entries.duplicates import is_folded
from carryover.entries.globs import from_root
from carryover.entries.look_alikes import look_alikes_among, weighed_words
from carryover.entries.membership import author_in
from carryover.entries.references import may_change
from carryover.entries.save import Draft, change, new_entry, save, supersede, take_pin
from carryover.entries.sources import cite_all
from carryover.entries.topic_edits import keep_newest_map
from carryover.entries.topics import topic_for
from carryover.entries.trust import Trust
from carryover.git.sources import branched
from carryover.model.errors import InvalidInput
from carryover.model.ids import short_id
from carryover.model.records import EVENTS, Entry, Retirement, Scope, Source
from carryover.text.sameness import restates

_INHERITED = (
    "title", "rationale", "tags", "entities", "domain", "channel", "importance", "confidence",
    "shelf_life", "due", "paths",
)  # fmt: skip


def verify(
    work: Work, entry: Entry, note: str | None = None, sources: Sequence[Source] | None = None
) -> Entry:
    """It was checked, and still holds."""
    require_active(entry)
    checkout = work.place.checkout
    side = checkout.branch if checkout and entry.sources and Trust(work).on_side_branch() else None
    cited = _sources_now(work, entry, side) if sources is None else tuple(sources)
    return change(work, entry._replace(verified=work.now, sources=cited), "verified", note)


def both_hold(work: Work, entries: Sequence[Entry], note: str | None = None) -> None:
    """Rule, for each pair among these entries, that neither replaces the other."""
    ids = {entry.id for entry in entries}
    current = [entry for entry in map(work.tx.entries.get, ids) if entry]
    paired = {e.id: ids.intersection((*e.conflicts_with, *e.look_alikes)) for e in current}
    for entry_id, others in paired.items():
        if others and (entry := work.tx.entries.get(entry_id)) and may_change(work, entry):
            ruled = entry._replace(
                conflicts_with=tuple(one for one in entry.conflicts_with if one not in others),
                look_alikes=tuple(one for one in entry.look_alikes if one not in others),
                holds_with=(*entry.holds_with, *sorted(others - {*entry.holds_with})),
            )
            change(work, ruled, "undisputed", note)


def edit(
    work: Work,
    entry: Entry,
    fields: Mapping[str, Any],
    topic: str | None = None,
    note: str | None = None,
) -> Entry:
    """Set some of its fields, its content among them.

    Other branches must still find the old words, so on a side branch new words are a new entry.
    """
    edited = entry._replace(**fields)
    if fields.keys() & {"paths", "guard"}:
        edited = from_root(work, edited)
    if topic:
        edited = _placed(work, edited, topic, None)
    if edited.content != entry.content:
        # Whoever rewrites an entry vouches for it as it now stands.
        near = neighbours(work, edited)
        similar = similar_among(edited, near)
        edited = edited._replace(
            verified=work.now,
            sources=edited.sources if "sources" in fields else _sources_now(work, entry),
            by=author_in(work.tx, entry.origin) or entry.by,
            conflicts_with=tuple(other.entry_id for other in similar if other.conflict),
            look_alikes=tuple(
                other.id
                for other in look_alikes_among(edited, weighed_words(work, edited.content), near)
            ),
        )
        if Trust(work).side_branch_for(entry):
            return _reworded_on_branch(work, entry, edited, note)
    return _with_one_map(work, change(work, edited, "edited", note))


def _reworded_on_branch(work: Work, entry: Entry, edited: Entry, note: str | None) -> Entry:
    here = new_entry(work, edited.content, edited.kind)
    edited = edited._replace(branch=here.branch, commit=here.commit, at=here.at)
    if entry.external_id or entry.kind == "map":
        # These stay one entry, of which each branch is shown its own version.
        return change(work, edited, "edited", note)
    successor = edited._replace(
        id=here.id, supersedes=(entry.id,), superseded_by=None, import_run=None, retirements=()
    )
    return save(work, Draft(successor, entry.topic, dedup=False, note=note), search=False).entry


def retire(
    work: Work,
    entry: Entry,
    status: Literal["superseded", "retracted", "done"],
    note: str | None = None,
) -> Entry:
    """With no successor. On a side branch, the others keep the entry until that is merged."""
    checkout, trust = work.place.checkout, Trust(work)
    if checkout and status != "done" and (branch := trust.side_branch_for(entry)):
        if trust.retirement(entry):
            return entry
        retirements = (*entry.retirements, Retirement(status, branch, checkout.commit, work.now))
        return change(work, entry._replace(retirements=retirements), f"{status} on a branch", note)
    return change(work, entry._replace(status=status), status, note)


def finish(work: Work, entry: Entry, note: str | None = None) -> Entry:
    if entry.kind not in ("goal", "debt", "error"):
        raise InvalidInput(
            f"entries: {short_id(entry.id)} is a {entry.kind}, and only a goal, debt or error can "
            "be done. Use supersede or retract."
        )
    if entry.status != "done":
        require_active(entry)
    return retire(work, entry, "done", note)


def replace(
    work: Work, entries: Sequence[Entry], successor: Entry, note: str | None = None
) -> list[Entry]:
    """Supersede entries with one that is saved already, and return them."""
    ids = [entry.id for entry in entries]
    if successor.id in ids or successor.status != "active":
        raise InvalidInput("to must be an active entry other than those that it supersedes.")
    replaces = tuple(dict.fromkeys([*successor.supersedes, *ids]))
    successor = change(work, successor._replace(supersedes=replaces), "amended")
    successor = take_pin(work, successor, ids)
    # Saving a new successor has retired them already.
    return [
        entry if entry.superseded_by == successor.id else supersede(work, entry, successor, note)
        for entry in filter(None, map(work.tx.entries.get, ids))
    ]


def successor_of(work: Work, entry: Entry, content: str) -> Entry:
    """An unsaved entry with new words, and otherwise as the old one is. It cites the same places.

    A guard stays behind: it might forbid just what the new words ask for.
    """
    new = new_entry(work, content, entry.kind, entry.scope)._replace(
        **{name: getattr(entry, name) for name in _INHERITED}, sources=_sources_now(work, entry)
    )
    if entry.project == work.project_id:
        return new
    if entry.scope == "project":
        return new._replace(project=entry.project, scope="project", branch=None, commit=None)
    # A promoted lesson belongs to no project, whichever one it is brought up to date from.
    return new if entry.project else new._replace(project=None)


def restore(work: Work, entry: Entry, note: str | None = None) -> Entry:
    """What has taken its place stays too, and the two wait for a ruling."""
    active = entry._replace(status="active", superseded_by=None, retirements=())
    if active != entry and not (entry.role or entry.kind in (*EVENTS, "map")):
        similar = similar_among(active, neighbours(work, active))
        opposed = [other.entry_id for other in similar if other.conflict]
        successor = latest_successor(work, entry)
        if successor and not (is_folded(entry) or restates(entry.content, successor.content)):
            opposed.append(successor.id)
            _reopen(work, entry, successor)
            active = active._replace(holds_with=_without(entry.holds_with, successor))
        active = active._replace(
            conflicts_with=(*dict.fromkeys((*entry.conflicts_with, *opposed)),)
        )
    return _with_one_map(work, change(work, active, "restored", note))


def latest_successor(work: Work, entry: Entry) -> Entry | None:
    """The active entry at the end of the line of those that replaced it."""
    passed = {entry.id}
    while successor := entry.superseded_by and work.tx.entries.get(entry.superseded_by):
        if successor.id in passed:
            break
        if successor.status == "active":
            return successor
        passed.add((entry := successor).id)
    return None


def branch_kept_to(work: Work, before: Entry) -> str | None:
    """The side branch that a change just made to an entry keeps to, if it does."""
    after, branch = work.tx.entries.get(before.id), Trust(work).side_branch_for(before)
    if not (after and branch and after.status == "active"):
        return None
    successor = latest_successor(work, after) if after != before else None
    is_replaced = successor is not None and successor.branch == branch
    is_retired = len(after.retirements) > len(before.retirements)
    return branch if is_replaced or is_retired or after.branch != before.branch else None


def pin(work: Work, entry: Entry, pinned: bool = True, note: str | None = None) -> Entry:
    if pinned:
        require_active(entry)
    return change(work, entry._replace(pinned=pinned), "pinned" if pinned else "unpinned", note)


def move(
    work: Work,
    entry: Entry,
    topic: str | None,
    scope: Scope | None = None,
    note: str | None = None,
    action: str = "moved",
) -> Entry:
    """To another topic, or between this project and the global memory."""
    return _with_one_map(work, change(work, _placed(work, entry, topic, scope), action, note))


def require_active(entry: Entry) -> None:
    if entry.status != "active":
        raise InvalidInput(f"entries: {short_id(entry.id)} is {entry.status}. Restore it first.")


def _placed(work: Work, entry: Entry, topic: str | None, scope: Scope | None) -> Entry:
    if scope == "global" and work.place.mode == "isolated":
        raise InvalidInput("scope: this project is isolated, so nothing of it can be global.")
    if scope == "project" and entry.scope == "global":
        if work.project_id is None:
            raise InvalidInput("scope: there is no project here to move it to. Give project.")
        entry = entry._replace(project=work.project_id)
    # What is given to every project must stay when its first one is isolated. But an import and
    # a team know their entries by the project.
    is_known_there = entry.external_id or entry.origin.startswith("team:")
    if scope == "global" and entry.scope == "project" and not is_known_there:
        entry = entry._replace(project=None)
    entry = entry._replace(scope=scope or entry.scope)
    current = work.tx.topics.get(entry.topic) if entry.topic else None
    target = topic_for(work, entry, topic or (current.name if current else None))
    return entry._replace(topic=target.id if target else None)


def _reopen(work: Work, entry: Entry, successor: Entry) -> None:
    """A ruling that both hold was overturned when one of them replaced the other."""
    if may_change(work, successor):
        change(
            work, successor._replace(holds_with=_without(successor.holds_with, entry)), "amended"
        )


def _without(ids: tuple[str, ...], entry: Entry) -> tuple[str, ...]:
    return tuple(one for one in ids if one != entry.id)


def _with_one_map(work: Work, entry: Entry) -> Entry:
    if entry.kind == "map" and entry.topic and entry.status == "active":
        keep_newest_map(work, entry.topic, preferred=entry.id)
    return entry


def _sources_now(work: Work, entry: Entry, branch: str | None = None) -> tuple[Source, ...]:
    """Changed lines are cited as they now read, on `branch` alone if there is one.

    Text that only moved keeps its fingerprint.
    """
    site, sources = work.place.site, list(entry.sources)
    for place, (source, finding) in enumerate(Trust(work).findings(entry)):
        if site and finding.state in ("changed", "gone"):
            [new] = cite_all(work, [site.files(0).as_edited(source)])
            sources[place] = branched(new, branch, source) if branch and new.fingerprint else new
    return tuple(sources)
