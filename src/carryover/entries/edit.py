"""What each action of `revise` makes of an entry. Nothing here writes it."""

from typing import Any

from carryover.arguments.revise import ReviseArguments
from carryover.arguments.types import deadline
from carryover.entries.compare import look_alikes, neighbours
from carryover.entries.context import Work
from carryover.entries.sources import cite_all
from carryover.entries.topics import topic_for
from carryover.entries.trust import Trust
from carryover.git.sources import as_edited, branched
from carryover.model.errors import InvalidInput
from carryover.model.ids import short_id
from carryover.model.records import Entry, Source
from carryover.spaces.membership import author_in

DETAILS = (
    "kind", "title", "rationale", "tags", "domain", "importance", "confidence", "due",
    "shelf_life", "temporal", "sources",
)  # fmt: skip


def verified(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    require_active(entry)
    checkout = work.place.checkout
    side = checkout.branch if checkout and entry.sources and Trust(work).on_side_branch() else None
    return entry._replace(verified=work.now, sources=_sources_now(work, given, entry, side))


def edited(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    entry = entry._replace(**details(work, given))
    if given.topic:
        entry = moved(work, given, entry)
    if not given.content or given.content == entry.content:
        return entry
    # Whoever rewrites an entry vouches for it as it now stands.
    sources = _sources_now(work, given, entry)
    entry = entry._replace(content=given.content, verified=work.now, sources=sources)
    entry = entry._replace(by=author_in(work.tx, entry.origin) or entry.by)
    rivals = [
        alike.entry_id for alike in look_alikes(entry, neighbours(work, entry)) if alike.conflict
    ]
    return entry._replace(conflicts_with=tuple(rivals))


def retracted(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    return entry._replace(status="retracted")


def restored(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    return entry._replace(status="active", superseded_by=None)


def done(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    if entry.kind not in ("goal", "debt", "error"):
        raise InvalidInput(
            f"entries: {short_id(entry.id)} is a {entry.kind}, and only a goal, debt or error can "
            "be done. Use supersede or retract."
        )
    if entry.status != "done":
        require_active(entry)
    return entry._replace(status="done")


def pinned(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    require_active(entry)
    return entry._replace(pinned=True)


def unpinned(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    return entry._replace(pinned=False)


def moved(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    if given.scope == "global" and work.place.mode == "isolated":
        raise InvalidInput("scope: this project is isolated, so nothing of it can be global.")
    if given.scope == "project" and entry.scope == "global":
        if work.project_id is None:
            raise InvalidInput("scope: there is no project here to move it to. Give project.")
        entry = entry._replace(project=work.project_id)
    entry = entry._replace(scope=given.scope or entry.scope)
    current = work.tx.topics.get(entry.topic) if entry.topic else None
    topic = topic_for(work, entry, given.topic or given.to or (current.name if current else None))
    return entry._replace(topic=topic.id if topic else None)


def details(work: Work, given: ReviseArguments) -> dict[str, Any]:
    """The fields of an entry that the arguments set. An empty string clears one."""
    values = {
        name: value or None for name in DETAILS if (value := getattr(given, name)) is not None
    }
    if given.tags is not None:
        values["tags"] = tuple(dict.fromkeys(given.tags))
    if given.due is not None:
        values["due"] = deadline(given.due, work.now)
    if given.sources is not None:
        values["sources"] = cite_all(work, given.sources)
    return values


def require_active(entry: Entry) -> None:
    if entry.status != "active":
        raise InvalidInput(f"entries: {short_id(entry.id)} is {entry.status}. Restore it first.")


def _sources_now(
    work: Work, given: ReviseArguments, entry: Entry, branch: str | None = None
) -> tuple[Source, ...]:
    """Changed lines are cited as they now read, on `branch` alone if there is one.

    Text that only moved keeps its fingerprint.
    """
    if given.sources is not None:
        return cite_all(work, given.sources)
    root, sources = work.place.root, list(entry.sources)
    for place, (source, finding) in enumerate(Trust(work).findings(entry)):
        if root and finding.state in ("changed", "gone"):
            [new] = cite_all(work, [as_edited(source, root)])
            sources[place] = branched(new, branch, source) if branch and new.fingerprint else new
    return tuple(sources)
