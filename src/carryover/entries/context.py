"""What every operation works with: the store, the clock, the caller's project and conversation.

Hooks import this, so it must stay free of anything slow to import.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from carryover.entries.places import NOWHERE, Place, locate, settle_in
from carryover.git.sites import LocalSite, Site
from carryover.model.errors import ChangedMeanwhile, ProjectOff, StoreError
from carryover.model.filters import EntryFilter, within
from carryover.model.ids import new_id
from carryover.model.people import LOCAL
from carryover.model.records import Entry, Session
from carryover.search.backlog import fill_vectors, is_behind
from carryover.search.current import CurrentSearcher
from carryover.search.searcher import Searcher
from carryover.search.text import keywords_of
from carryover.store import open_store
from carryover.store.protocol import Store
from carryover.store.records.access import EVERYWHERE
from carryover.store.transaction import Transaction
from carryover.system.config import Config

if TYPE_CHECKING:
    from carryover.remote.server import Server
    from carryover.remote.visitor import Visitor
else:
    # A quoted type in a named tuple starts Python's compiler, which costs a hook a millisecond.
    Server = Visitor = object

Clock = Callable[[], datetime]

# As many as a call can embed on the side without the caller noticing.
VECTORS_IN_PASSING = 64


def system_clock() -> datetime:
    return datetime.now(UTC)


class Context(NamedTuple):
    """One caller. `_replace` gives another that shares the store and the loaded models."""

    config: Config
    store: Store
    current: CurrentSearcher
    # None on a remote server, which can't see the caller's files and never opens a path.
    folder: Path | None
    # The alias of the caller's session, in whichever project it writes to.
    conversation: str
    clock: Clock = system_clock
    workspace: str = "default"
    # Stands in for the folder's project, where a call names none.
    project: str | None = None
    client: str | None = None
    # Whose conversations and preferences it sees and saves. With None, see `of_everyone`.
    person: str | None = LOCAL
    # Whether a key said who that is, as against someone who can open the store itself.
    has_key: bool = False
    # On a machine that has no store of its own: where `@served` functions run.
    server: Server | None = None
    # On that server: the machine's working folder.
    visitor: Visitor | None = None
    # A write is refused unless these are still just so.
    relied_on: tuple[Entry, ...] = ()

    @property
    def searcher(self) -> Searcher:
        return self.current.get()

    @property
    def site(self) -> Site | None:
        return self.visitor or (LocalSite(self.folder) if self.folder else None)

    def of_everyone(self) -> "Context":
        """For work on the store as a whole: the local user's reaches what is others' own too."""
        is_operator = self.person == LOCAL and not self.has_key
        return self._replace(person=None) if is_operator else self

    @contextmanager
    def read(self, project: str | None = None) -> Iterator["Work"]:
        with self.store.read(self.workspace) as tx:
            tx = tx.for_person(self.person)
            place = locate(tx, self.site, project or self.project)
            yield Work(self, tx.seen_from(place.project and place.project.id), place, self.clock())
        if place.stored and place.stored != place.project:
            # Note a new clone or remote now, or its next clone might not be recognised.
            with suppress(StoreError, ProjectOff), self.write(project):
                pass

    @contextmanager
    def read_to_search(self, project: str | None = None) -> Iterator["Work"]:
        """A read that first catches up on vectors, if any are waiting."""
        with self.read(project) as work:
            if not is_behind(work.tx, self.searcher.models):
                yield work
                return
        self.catch_up()
        with self.read(project) as work:
            yield work

    @contextmanager
    def write(self, project: str | None = None, *, even_if_off: bool = False) -> Iterator["Work"]:
        """`even_if_off` is for taking things out of a project, which is always allowed."""
        with self.store.write(self.workspace, self.clock, self.client) as tx:
            work = Work(self, tx.for_person(self.person), NOWHERE, tx.now)
            work = work.enter(project, even_if_off=even_if_off)
            if any(work.tx.entries.get(entry.id) != entry for entry in self.relied_on):
                raise ChangedMeanwhile("The entry has just been changed. Read it again first.")
            yield work

    @contextmanager
    def read_everywhere(self) -> Iterator["Work"]:
        """All that the person sees, isolated projects included. Never for a reply to an agent."""
        with self.store.read(self.workspace) as tx:
            everywhere = tx.for_person(self.person).seen_from(EVERYWHERE)
            yield Work(self, everywhere, NOWHERE, self.clock())

    @contextmanager
    def write_everywhere(self) -> Iterator["Work"]:
        with self.store.write(self.workspace, self.clock, self.client) as tx:
            yield Work(self, tx.for_person(self.person).seen_from(EVERYWHERE), NOWHERE, tx.now)

    def catch_up(self, limit: int | None = VECTORS_IN_PASSING) -> None:
        """Embed texts that have no vector yet. Call it outside any transaction."""
        try:
            fill_vectors(self.store, self.workspace, self.searcher.models, self.clock, limit=limit)
        except StoreError:
            # Work on the side must not fail a call whose own write has committed.
            if limit is None:
                raise


class Work(NamedTuple):
    """A transaction, as seen from one project."""

    context: Context
    tx: Transaction
    place: Place
    now: datetime

    @property
    def project_id(self) -> str | None:
        return self.place.project.id if self.place.project else None

    @property
    def applying(self) -> EntryFilter:
        """The active entries that apply here: the project's, its parents' and the global ones."""
        return within(self.project_id)._replace(parents=self.place.parents)

    def enter(self, project: str | None, *, even_if_off: bool = False) -> "Work":
        """The same write, from within a project, which is stored if it is new."""
        place = locate(self.tx, self.context.site, project or self.context.project)
        if self.context.config.stores_nothing and not even_if_off:
            raise ProjectOff("The user has set CARRYOVER_OFF or `off`, so nothing was stored.")
        if place.mode == "off":
            if not even_if_off:
                raise ProjectOff
        else:
            place = settle_in(self.tx, place)
        return self._replace(tx=self.tx.seen_from(place.project and place.project.id), place=place)

    def session(self, alias: str | None = None, started: datetime | None = None) -> Session:
        """The caller's session in this project, begun if need be. Later changes count as its."""
        alias = alias or self.context.conversation
        session = self.tx.sessions.with_alias(self.project_id, alias) or self.tx.sessions.save(
            Session(
                new_id(),
                started or self.now,
                self.project_id,
                (alias,),
                client=self.context.client,
                branch=self.place.checkout.branch if self.place.checkout else None,
            )
        )
        self.tx.attribute_to(session.id)
        return session


def open_context(config: Config, folder: Path | None, clock: Clock = system_clock) -> Context:
    """A new conversation. Nothing is opened or loaded until it is used."""
    server = None
    if config.server_url:
        from carryover.remote.server import Server
        from carryover.remote.stores import NoStore

        server = Server(config)
    store = cast(Store, NoStore(server)) if server else open_store(config, keywords_of)
    searcher, workspace = CurrentSearcher(config), config.text("workspace")
    context = Context(config, store, searcher, folder, f"local:{new_id()}", clock, workspace)
    return context._replace(person=config.person, server=server)
