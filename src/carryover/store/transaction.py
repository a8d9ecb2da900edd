"""Everything that can be read or changed in one transaction, grouped by what it is about."""

from collections.abc import Callable, Hashable
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from carryover.model.filters import EntryFilter
from carryover.store.engine import Analyzer, KeywordIndex, VectorIndex
from carryover.store.loaded.indexes import Indexes
from carryover.store.records.access import Access, Log, Viewer
from carryover.store.records.entries import Entries
from carryover.store.records.filtered import Filtered
from carryover.store.records.keys import Keys
from carryover.store.records.links import Links
from carryover.store.records.projects import Projects
from carryover.store.records.sessions import Sessions
from carryover.store.records.state import State
from carryover.store.records.texts import Texts
from carryover.store.records.topics import Topics

if TYPE_CHECKING:
    from carryover.store.records.erasure import Erasure
    from carryover.store.records.versions import Versions

_Result = TypeVar("_Result")


class Transaction:
    """Confined to one workspace, and to what its viewer may see. All text is redacted on entry.

    It starts out viewed from no project, so everything in an isolated project is hidden.
    """

    def __init__(self, access: Access, indexes: Indexes, analyze: Analyzer) -> None:
        self._access, self._indexes, self._analyze = access, indexes, analyze
        self.log = Log(access)
        self.state = State(access)
        self.keys = Keys(access)
        self.projects = Projects(access)
        self.sessions = Sessions(access)
        self.links = Links(access)
        self.topics = Topics(access)
        self.entries = Entries(access)

    # Each is made on first use, since a call goes through several views and uses only the last.
    @cached_property
    def keywords(self) -> KeywordIndex:
        return self._indexes.keywords(self._access)

    @cached_property
    def vectors(self) -> VectorIndex:
        return self._indexes.vectors(self._access)

    @cached_property
    def texts(self) -> Texts:
        return Texts(self._access, self.keywords, self._analyze)

    # These two are imported on first use, which spares a hook that only searches.
    @cached_property
    def versions(self) -> "Versions":
        from carryover.store.records.versions import Versions

        return Versions(self._access, self.texts)

    @cached_property
    def erasure(self) -> "Erasure":
        from carryover.store.records.erasure import Erasure

        return Erasure(self._access, self.texts, self.keywords, self.vectors)

    def passing(self, where: EntryFilter) -> Filtered:
        """For a search. It is not to be kept past a change."""
        return self._indexes.passing(self._access, where)

    def once(self, key: Hashable, work_out: Callable[[], _Result]) -> _Result:
        """For what several searches of one call would each work out alike."""
        return self._access.once(key, work_out)

    def seen_from(self, viewer: Viewer) -> "Transaction":
        """The same transaction, from within a project or with `EVERYWHERE` past all isolation."""
        return Transaction(self._access.seen_from(viewer), self._indexes, self._analyze)

    def for_person(self, person: str | None) -> "Transaction":
        """The same transaction, as one person's. With None it has everyone's records, as stored."""
        return Transaction(self._access.for_person(person), self._indexes, self._analyze)

    @property
    def person(self) -> str | None:
        return self._access.person

    @property
    def now(self) -> datetime:
        """The time that this write stamps on its changes."""
        return self._access.stamp.at

    @property
    def redacted(self) -> list[str]:
        """The kinds of credential that this transaction has taken out so far."""
        return self._access.scrubber.kinds

    def note_redacted(self, kinds: list[str]) -> None:
        """For credentials that were taken out before their text reached this transaction."""
        self._access.scrubber.note(kinds)

    def attribute_to(self, session: str) -> None:
        """Record the changes from here on as this session's."""
        self._access.session = session
