"""The turns of a project that no run has read, and the notice that a run is due."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from carryover.briefing.progress import atoms_are_due, due_at, project_key
from carryover.clients.distillers import distiller_for
from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.store.records.state import Personal

_SECTION = Personal("distilled turns")
# How many of a session's turns, or of the latest ones, are looked through for a count.
_LOOKED_AT = 300


class Bookmark(NamedTuple):
    """How far runs have read. They take the newest session first, so it has gaps."""

    # Turns up to this log number have been read,
    through: int
    # but in these sessions only up to a number of their own.
    behind: Mapping[str, int]


def bookmark_of(work: Work) -> Bookmark:
    stored = work.tx.state.get(_SECTION, project_key(work))
    return Bookmark(*stored) if stored else Bookmark(0, {})


def save_bookmark(work: Work, bookmark: Bookmark) -> None:
    work.tx.state.put(_SECTION, project_key(work), bookmark)


def turns(work: Work, session: str | None = None, after: int = 0) -> EntryFilter:
    """The project's own. A teammate's conversation is not the user's to send anywhere."""
    return work.applying._replace(
        kinds=["turn"],
        origins=["own", "captured", "import"],
        with_global=False,
        session=session,
        changed_after=after,
    )


def unread_sessions(work: Work) -> dict[str, int]:
    """Each session that has unread turns, with the log number after which they begin."""
    through, behind = bookmark_of(work)
    later = work.tx.entries.count_by("session", turns(work, after=through))
    return {session: through for session in later if session} | dict(behind)


def unread_prompts(work: Work) -> Iterator[Entry]:
    """Some of the user's, and light enough for a hook, whatever the size of the store."""
    return (turn for turn in _some_unread(work) if turn.by == "user" and turn.session)


def client_of(work: Work, session: str | None) -> str | None:
    stored = work.tx.sessions.get(session) if session else None
    return stored.client if stored else None


def due_notice(work: Work) -> str | None:
    """What a background run will see to needs nobody's attention."""
    if work.place.mode == "off":
        return None
    config = work.context.config
    prompts = list(islice(unread_prompts(work), due_at(config)))
    is_due = len(prompts) == due_at(config) and not all(
        distiller_for(config, client_of(work, session)) for session in {p.session for p in prompts}
    )
    if is_due or atoms_are_due(work):
        return "Distilling is due: at a pause in the work, call consolidate with action begin."
    return None


def _some_unread(work: Work) -> Iterator[Entry]:
    through, behind = bookmark_of(work)
    yield from work.tx.entries.latest(turns(work, after=through), _LOOKED_AT)
    for session, after in behind.items():
        earlier = turns(work, session, after)._replace(changed_through=through)
        yield from work.tx.entries.find(earlier, "written", _LOOKED_AT)
