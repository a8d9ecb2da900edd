"""`Memory.browse`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from carryover.arguments.types import moment
from carryover.browse import review, undo
from carryover.browse.cards import Card, Page, cards
from carryover.browse.entries import EntryDetails, entry_details, successor_card
from carryover.browse.loss import Loss, loss_of
from carryover.browse.overview import Overview, overview
from carryover.browse.search import Filters, Match, latest, matches, search
from carryover.browse.sessions import SessionCard, SessionDetails, session_details, sessions_page
from carryover.browse.topics import TopicCard, TopicDetails, topic_details, topics_page
from carryover.entries.context import Context
from carryover.entries.promotion import promote
from carryover.entries.references import find_entry, find_topic
from carryover.injection.why import why
from carryover.model.limits import PAGE_ROWS
from carryover.model.records import Project
from carryover.model.replies import Reply

_Result = TypeVar("_Result")


class Browse:
    """The memory as a person looks through it. Outside any project, that is all of them."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def projects(self) -> tuple[list[Project], Project | None]:
        """Every project that has something stored, and the one in view, which may have nothing."""
        with self._context.read() as work:
            return work.tx.projects.all(), work.place.project

    def overview(self) -> Overview:
        """The briefing, the rules and what was saved lately."""
        with self._context.read() as work:
            return overview(work)

    def latest(self, filters: Mapping[str, object], offset: int = 0) -> Page[Card]:
        """By `kind`, `status`, `topics`, `since` and `as_of`."""
        with self._context.read() as work:
            return latest(work, Filters.read(filters), offset)

    def search(self, filters: Mapping[str, object], limit: int = PAGE_ROWS) -> Page[Match]:
        """As `latest`, with a `query`. It is for the retired entries, which `recall` leaves out."""
        with self._context.read() as work:
            return search(work, Filters.read(filters), limit)

    def matches(
        self, rows: Sequence[Mapping[str, Any]], query: str, as_of: str | None = None
    ) -> list[Match]:
        """Rows of `recall`'s reply, each with all that is known of its entry."""
        with self._context.read() as work:
            return matches(work, rows, query, moment("as_of", as_of, work.now, end_of_day=True))

    def card(self, entry: str) -> Card:
        with self._context.read() as work:
            return cards(work, [find_entry(work, entry, "entries")])[0]

    def successor(self, entry: str) -> Card | None:
        """The active entry that has taken its place, directly or not."""
        with self._context.read() as work:
            return successor_card(work, find_entry(work, entry, "entry"))

    def project_of(self, entry: str) -> str | None:
        """The id of an entry's own project, which alone can judge its sources and its branch."""
        with self._context.read() as work:
            return find_entry(work, entry, "entry").project

    def entry(self, entry: str, as_of: str | None = None) -> EntryDetails:
        """All that is known of an entry, now or on a day."""
        with self._context.read() as work:
            then = moment("as_of", as_of, work.now, end_of_day=True)
            return entry_details(work, find_entry(work, entry, "entry"), then)

    def loss(self, entry: str | None = None, text: str | None = None) -> Loss:
        """What forgetting an entry, or some words, would do."""
        with self._context.read() as work:
            return loss_of(work, find_entry(work, entry, "entry") if entry else None, text)

    def topics(self, offset: int = 0) -> Page[TopicCard]:
        with self._context.read() as work:
            return topics_page(work, offset)

    def topic(self, topic: str, offset: int = 0) -> TopicDetails:
        with self._context.read() as work:
            return topic_details(work, find_topic(work, topic, "topic"), offset)

    def sessions(self, offset: int = 0) -> Page[SessionCard]:
        with self._context.read() as work:
            return sessions_page(work, offset)

    def session(self, session: str, offset: int = 0) -> SessionDetails:
        """`offset` pages through its turns."""
        with self._context.read() as work:
            return session_details(work, session, offset)

    def why(self, entry: str | None = None, limit: int = 5) -> Reply:
        """What hooks lately gave agents in this project or, in any project, of one entry."""
        return why(self._context, entry, limit)

    def queue(self, limit: int = PAGE_ROWS) -> review.Queue:
        """What waits for a person's judgement: how much of each kind, and the first `limit`."""
        with self._context.read() as work:
            return review.review_queue(work, limit)

    def promote(self, entries: Sequence[str], topic: str) -> None:
        """Make one global entry of a lesson's copies."""
        promote(self._context, entries, topic)

    def decline(self, entries: Sequence[str], is_declined: bool = True) -> None:
        """Leave a lesson's copies as they are, until it turns up in yet another entry."""
        with self._context.write(even_if_off=True) as work:
            copies = [find_entry(work, entry, "entries") for entry in entries]
            review.decline(work, copies, is_declined)

    def undoable(self, change: Callable[[], _Result]) -> tuple[_Result, str | None]:
        """Make a change, and give the ticket that undoes it, or None if no entry changed.

        One client's calls must take turns.
        """
        return undo.undoable(self._context, change)

    def undo(self, ticket: str) -> None:
        """Take back all of a change, or none of it. An entry that it made is retracted."""
        undo.undo(self._context, ticket)
