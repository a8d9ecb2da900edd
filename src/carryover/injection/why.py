"""`why`: what hooks injected, with each entry's text of that time."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from carryover.entries.context import Context, Work
from carryover.injection.record import KEPT_DAYS, Injection, histories, history_of
from carryover.injection.requests import Cause, Reason, mark_of
from carryover.model.errors import InvalidArgument, NotFound
from carryover.model.ids import id_prefix, short_id
from carryover.model.people import TEAMMATE
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, day, instant
from carryover.remote.served import served
from carryover.text.quoting import preview

_CONTENT_CHARS = 300
_CAUSES: dict[Cause, str] = {
    "briefing": "Part of the briefing",
    "match": "It matched the prompt",
    "rule": "The prompt met this rule's condition",
    "fix": "It matched a failed command's error",
    "correction": "The session had been given it, and it no longer holds",
    "replacement": "It replaces what the session had been given",
    "file": "It is about a file that the agent read or edited",
    "command": "It names a command that the agent ran",
    "denied": "Its guard stopped the call",
    "asked": "The agent tried again what its guard had stopped, so you were asked",
    "passed": "The agent tried again what its guard had stopped, and the client was left to decide",
}
_ORIGINS = {
    "own": "Saved",
    "captured": "Captured from a conversation",
    "distilled": "Distilled from a conversation",
    "consolidated": "Distilled from other entries",
    "import": "Imported from",
    "team": "Shared in the space",
}


def why(context: Context, entry: str | None = None, limit: int = 10) -> Reply:
    """The latest injections in this project or, in any project, those of one entry."""
    prefix = id_prefix(entry) if entry else ""
    if prefix is None:
        raise InvalidArgument(f"{preview(entry or '', 40)!r} is not an entry's id.")
    here = None if prefix else _project_of(context)

    def narrowed(injection: Injection) -> Injection:
        if here and injection.project != here:
            return injection._replace(reasons=())
        return injection._replace(
            reasons=[reason for reason in injection.reasons if reason.entry.startswith(prefix)]
        )

    return _explain(context, _latest(context, narrowed, limit), prefix)


@served()
def _project_of(context: Context) -> str | None:
    with context.read() as work:
        return work.project_id


@served()
def _explain(context: Context, injections: list[Injection], prefix: str) -> Reply:
    with context.read() as work:
        if prefix and not injections and not work.tx.entries.with_prefix(prefix):
            raise NotFound(
                f"No entry has the id {prefix}, and no hook has injected one in the last "
                f"{KEPT_DAYS} days. `carryover why` alone lists what they have."
            )
        return {"injections": [_described(work, injection) for injection in injections]}


def injected_in(work: Work, aliases: Iterable[str]) -> list[Reply]:
    """What hooks gave the session that has these aliases, the oldest first."""
    history = (each for alias in aliases for each in history_of(work.context.config.home, alias))
    given = sorted((each for each in history if each.reasons), key=lambda each: each.at)
    return [_described(work, injection) for injection in given]


def firings_of(work: Work, entry: Entry, limit: int) -> list[Reply]:
    """The latest times that its guard fired."""

    def narrowed(injection: Injection) -> Injection:
        reasons = injection.reasons if injection.kind == "guard" else ()
        return injection._replace(reasons=[one for one in reasons if one.entry == entry.id])

    latest = _latest(work.context, narrowed, limit) if entry.guard else []
    return [_described(work, injection) for injection in latest]


def _latest(
    context: Context, narrowed: Callable[[Injection], Injection], limit: int
) -> list[Injection]:
    latest: list[Injection] = []
    for written, history in histories(context.config.home):
        if len(latest) == limit and written < latest[-1].at:
            break
        latest += [injection for injection in map(narrowed, history) if injection.reasons]
        latest = sorted(latest, key=lambda injection: injection.at, reverse=True)[:limit]
    return latest


def _described(work: Work, injection: Injection) -> Reply:
    client, _, session = injection.conversation.partition(":")
    return compact(
        at=instant(injection.at),
        client=client,
        session=session,
        occasion=injection.kind,
        subagent=injection.agent,
        characters=injection.characters,
        entries=[_row(work, reason, injection.at) for reason in injection.reasons],
    )


def _row(work: Work, reason: Reason, at: datetime) -> Reply:
    entry, entry_id = work.tx.entries.get(reason.entry), short_id(reason.entry)
    given = entry and _as_given(work, entry, reason.mark, at)
    row: dict[str, Any] = {"entry_id": entry_id, "why": _explained(reason, given)}
    row |= compact(confidence=reason.confidence and round(reason.confidence, 2))
    if not (entry and given):
        return row | {"status": "forgotten, or in an isolated project"}
    is_active = entry.status == "active"
    return row | compact(
        content=preview(given.content, _CONTENT_CHARS),
        content_now=given.content != entry.content and preview(entry.content, _CONTENT_CHARS),
        kind=entry.kind,
        status=not is_active and entry.status,
        origin=entry.origin,
        source=_source(work, entry),
        retract=is_active and f"carryover revise retract {entry_id}",
    )


def _as_given(work: Work, entry: Entry, mark: int, at: datetime) -> Entry:
    """The text comes from the entry's history, so whatever is forgotten there is gone here too."""
    if mark_of(entry.content) == mark:
        return entry
    history = work.tx.versions.history(entry.id)
    marked = [version for version in history if mark_of(version.entry.content) == mark]
    earlier = [version for version in history if version.recorded <= at]
    return (marked or earlier or history[:1])[-1].entry


def _explained(reason: Reason, entry: Entry | None) -> str:
    parts = [_CAUSES.get(reason.cause, reason.cause)]
    if reason.cause == "briefing" and entry:
        parts.append(f" ({'pinned' if entry.pinned else entry.role or entry.kind})")
    # Once words have been forgotten, the positions would point at other words.
    words = entry.content.split() if entry and mark_of(entry.content) == reason.mark else []
    matched = [words[place].strip(".,;:!?()'\"`") for place in reason.places if place < len(words)]
    ways = ["meaning"] if reason.by_meaning else []
    if matched:
        ways.append(f"the words {', '.join(matched)}")
    if ways:
        parts.append(f" by {' and by '.join(ways)}")
    return f"{''.join(parts)}."


def _source(work: Work, entry: Entry) -> str:
    family, _, name = entry.origin.partition(":")
    session = work.tx.sessions.get(entry.session) if entry.session else None
    project = work.tx.projects.get(entry.project) if entry.project else None
    parts = (
        *(["Saved"] if entry.origin == TEAMMATE else [_ORIGINS.get(family), name]),
        entry.by and f"by {entry.by}",
        f"on {day(entry.at)}" if entry.at else None,
        session and f"in session {short_id(session.id)}",
        session and session.client and f"({session.client})",
        project and f"for {'every project' if entry.scope == 'global' else project.name}",
        entry.branch and f"on the branch {entry.branch}",
    )
    return f"{' '.join(filter(None, parts))}."
