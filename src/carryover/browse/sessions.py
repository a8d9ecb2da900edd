"""Sessions: what each was told, what it saved, and what was said in it."""

from typing import NamedTuple

from carryover.browse.cards import Card, Page, cards, other_project, page_of, size_of
from carryover.entries.context import Work
from carryover.injection.record import history_of
from carryover.injection.why import injected_in
from carryover.model.errors import NotFound
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import id_prefix
from carryover.model.limits import MOST_COUNTED, PAGE_ROWS
from carryover.model.records import KNOWLEDGE, Entry, Project, Session, Topic
from carryover.model.replies import Reply

_TOPICS_SHOWN = 8


class SessionCard(NamedTuple):
    session: Session
    # Only for a session of another project than the one in view.
    project: Project | None
    summary: Entry | None
    topics: list[Topic]
    saved: int
    # The ids of the entries that hooks gave it.
    injected: set[str]

    @property
    def heading(self) -> str:
        """What it was about. A handoff's first line is the request."""
        text = self.summary.content if self.summary else ""
        is_handoff = self.summary and self.summary.role == "handoff"
        return text.partition("\n")[0].removeprefix("Request: ") if is_handoff else text


class SessionDetails(NamedTuple):
    card: SessionCard
    injections: list[Reply]
    saved: list[Card]
    turns: Page[Entry]


def sessions_page(work: Work, offset: int) -> Page[SessionCard]:
    found = work.tx.sessions.conversations(work.project_id, PAGE_ROWS + 1, offset)
    sessions, has_more = page_of(found)
    return Page([_card(work, session) for session in sessions], has_more)


def session_details(work: Work, reference: str, offset: int) -> SessionDetails:
    prefix = id_prefix(reference)
    session = work.tx.sessions.get(prefix) if prefix else None
    if session is None:
        raise NotFound("No session has this id. It may have been forgotten.")
    own = EVERY_ENTRY._replace(session=session.id)
    saved = work.tx.entries.find(own._replace(kinds=KNOWLEDGE), "written", MOST_COUNTED)
    turns = work.tx.entries.find(own._replace(kinds=["turn"]), "written", PAGE_ROWS + 1, offset)
    injections = injected_in(work, session.aliases)
    return SessionDetails(_card(work, session), injections, cards(work, saved), page_of(turns))


def _card(work: Work, session: Session) -> SessionCard:
    own = EVERY_ENTRY._replace(session=session.id)
    home = work.context.config.home
    history = (injection for alias in session.aliases for injection in history_of(home, alias))
    return SessionCard(
        session,
        other_project(work, session.project),
        work.tx.entries.first(own._replace(kinds=["episode"], statuses=["active"])),
        list(work.tx.topics.by_id(session.topics[:_TOPICS_SHOWN]).values()),
        size_of(work, own._replace(kinds=KNOWLEDGE)),
        {reason.entry for injection in history for reason in injection.reasons},
    )
