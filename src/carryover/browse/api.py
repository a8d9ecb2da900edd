"""`Memory.browse`."""

from collections.abc import Callable, Mapping, Sequence

from carryover.arguments.types import moment
from carryover.browse import review, undo
from carryover.browse.cards import Page
from carryover.browse.entries import EntryDetails, Loss, entry_details, loss_of
from carryover.browse.overview import Overview, overview
from carryover.browse.search import Filters, Listing, listing
from carryover.browse.sessions import SessionCard, SessionDetails, session_details, sessions_page
from carryover.browse.topics import TopicCard, TopicDetails, topic_details, topics_page
from carryover.entries.context import Context
from carryover.entries.promotion import promote
from carryover.entries.references import find_entry, find_topic
from carryover.injection.why import why
from carryover.model.limits import PAGE_ROWS
from carryover.model.records import Project
from carryover.model.replies import Reply


class Browse:
    """The memory as a person looks through it. Outside any project, that is all of them."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def projects(self) -> tuple[list[Project], Project | None]:
        """Every project, and the one in view if anything is stored for it."""
        with self._context.read() as work:
            return work.tx.projects.all(), work.place.stored

    def overview(self) -> Overview:
        """The briefing, the hot topics, the open goals and what was saved lately."""
        with self._context.read() as work:
            return overview(work)

    def entries(
        self, filters: Mapping[str, str | None], limit: int = PAGE_ROWS, offset: int = 0
    ) -> Listing:
        """By `query`, `kind`, `status`, `topic`, `since` and `as_of`. With no query, the latest."""
        with self._context.read() as work:
            return listing(work, Filters.read(filters), limit, offset)

    def project_of(self, entry: str) -> str | None:
        """The id of an entry's own project, which alone can judge its sources and its branch."""
        with self._context.read() as work:
            return find_entry(work, entry, "entry").project

    def entry(self, entry: str, as_of: str | None = None) -> EntryDetails:
        """All that is known of an entry, now or on a day."""
        with self._context.read() as work:
            then = moment("as_of", as_of, work.now, end_of_day=True)
            return entry_details(work, find_entry(work, entry, "entry"), then)

    def loss(self, entry: str) -> Loss:
        """What forgetting an entry would erase."""
        with self._context.read() as work:
            return loss_of(work, find_entry(work, entry, "entry"))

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

    def queue(self) -> review.Queue:
        """The entries that wait for a person's judgement."""
        with self._context.read() as work:
            return review.review_queue(work)

    def promotions(self) -> list[review.Promotion]:
        """Lessons that several projects have, and that could be global."""
        with self._context.read() as work:
            return review.promotions(work)

    def promote(self, entries: Sequence[str], topic: str) -> None:
        """Make one global entry of a lesson's copies."""
        promote(self._context, entries, topic)

    def decline(self, entries: Sequence[str]) -> None:
        """Leave a lesson's copies as they are, until it turns up in yet another entry."""
        with self._context.write(even_if_off=True) as work:
            review.decline(work, [find_entry(work, entry, "entries") for entry in entries])

    def undoable(self, change: Callable[[], object]) -> str:
        """Make a change, and give the ticket that undoes it. One client's calls must take turns."""
        return undo.undoable(self._context, change)

    def undo(self, ticket: str) -> None:
        """Take back all of a change, or none of it. An entry that it made is retracted."""
        undo.undo(self._context, ticket)
