"""`Memory.records`."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from carryover.briefing.wake import briefing
from carryover.entries import retrieve
from carryover.entries.confirm import require_token
from carryover.entries.context import Context
from carryover.entries.drafts import prepare
from carryover.entries.duplicates import with_same_text
from carryover.entries.membership import spaces_of
from carryover.entries.promotion import repeated_lessons
from carryover.entries.references import entry_with_id, find_entry
from carryover.model.caller import Caller
from carryover.model.changes import Change, Save, Written
from carryover.model.filters import EntryFilter, Order
from carryover.model.ids import id_prefix
from carryover.model.records import Entry, Link, Project, Session, Topic, Version
from carryover.model.retrieved import Results, Retrieved
from carryover.records import integrity, ranks, write
from carryover.search.searcher import Effort
from carryover.search.text import index_terms, query_terms
from carryover.text.scrubber import Scrubber

Keep = Callable[[Entry], bool]
Rank = Callable[[list[Retrieved]], list[Retrieved]]

# How many matches beyond its limit a caller's own ranking chooses from.
_SPARE = 20
_ALL = sys.maxsize


class Records:
    """What the verbs give as replies, as the records of `carryover.model`.

    Nothing of an isolated project is seen from another. What is meant for an agent should come as
    `Retrieved` rows, which say what is known against each entry. In each method, `keep` is for a
    condition that the filter can't state.
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    def caller(self) -> Caller:
        """The conversation, and the project that it works in."""
        with self._context.read() as work:
            place = work.place
        is_stored, has_files = place.stored is not None, place.root is not None
        return Caller(self._context.conversation, place.project, place.mode, is_stored, has_files)

    def search(
        self,
        queries: Sequence[str],
        where: EntryFilter,
        limit: int,
        *,
        keep: Keep | None = None,
        rank: Rank | None = None,
        effort: Effort = "best",
    ) -> Results:
        """The best entries for a question, of which `queries` are phrasings.

        `rank` gets more matches than `limit`, and may reorder them, drop some and add others.
        Whatever it does, no entry comes before a newer one that may have replaced it.
        """
        depth = limit + _SPARE if rank else limit
        with self._context.read_to_search() as work:
            found = retrieve.search(work, queries, where, depth, effort=effort, **_given(keep))
        rows = ranks.newer_first(rank(found.rows), found.rows) if rank else found.rows
        return found._replace(rows=rows[:limit], has_more=found.has_more or len(rows) > limit)

    def with_linked(self, rows: list[Retrieved], where: EntryFilter, keep: Keep) -> list[Retrieved]:
        """The matches, and after the strong ones the entries that those are linked to."""
        with self._context.read() as work:
            return ranks.with_linked(work, rows, where, keep)

    def listed(
        self, where: EntryFilter, order: Order, limit: int, keep: Keep | None = None
    ) -> list[Retrieved]:
        """The first entries in an order, but each behind any newer one that may replace it."""
        with self._context.read() as work:
            return retrieve.listed(work, where, order, limit, **_given(keep))

    def described(self, entries: Iterable[Entry]) -> list[Retrieved]:
        """These entries, in this order, with what is known against each."""
        with self._context.read() as work:
            return retrieve.described(work, entries)

    def entry(self, reference: str) -> Retrieved:
        """The entry with this id, whatever its status."""
        with self._context.read() as work:
            return retrieve.described(work, [find_entry(work, reference, "entry")])[0]

    def entries(
        self, where: EntryFilter, order: Order = "newest", limit: int = _ALL, offset: int = 0
    ) -> list[Entry]:
        """Entries as they are stored, to be changed or paged through."""
        with self._context.read() as work:
            return work.tx.entries.find(where, order, limit, offset)

    def with_ids(self, references: Iterable[str]) -> dict[str, Entry]:
        """The entry that each id, or start of one, names. One that names none is left out."""
        with self._context.read() as work:
            return {each: entry for each in references if (entry := entry_with_id(work, each))}

    def with_text(self, text: str, where: EntryFilter) -> list[Entry]:
        """The entries that have this text, give or take case, spacing and end punctuation."""
        with self._context.read() as work:
            return with_same_text(work, Scrubber().text(text), where)

    def count(self, where: EntryFilter) -> int:
        with self._context.read() as work:
            return work.tx.entries.count(where)

    def count_by(
        self, field: Literal["kind", "topic", "project"], where: EntryFilter
    ) -> dict[Any, int]:
        with self._context.read() as work:
            return work.tx.entries.count_by(field, where)

    def history(self, entries: Iterable[Entry]) -> dict[str, list[Version]]:
        """The versions of each entry, by its id, the first one first."""
        with self._context.read() as work:
            return {entry.id: work.tx.versions.history(entry.id) for entry in entries}

    def topics(self) -> list[Topic]:
        """Of every project, the last touched first."""
        with self._context.read() as work:
            return work.tx.topics.all()

    def shared_topics(self) -> dict[str, tuple[str, ...]]:
        """By the name of each space, the ids of the topics whose entries go to it."""
        with self._context.read() as work:
            return {space.name: space.shared for space in spaces_of(work.tx)}

    def links(self) -> list[Link]:
        """Between topics and between entries, those that have faded included."""
        with self._context.read() as work:
            return work.tx.links.all()

    def sessions(self, project: str | None, limit: int) -> list[Session]:
        """The newest of a project, by its id, or with None of every project."""
        with self._context.read() as work:
            return work.tx.sessions.latest(project, limit)

    def session(self, reference: str) -> Session | None:
        """By its id, or by a name that a client gave it in the caller's project."""
        with self._context.read() as work:
            sessions = work.tx.sessions
            prefix = id_prefix(reference)
            named = sessions.with_alias(work.project_id, reference)
            return named or (sessions.get(prefix) if prefix else None)

    def projects(self) -> list[Project]:
        """The caller's own first, if it is stored. Another that is isolated or off is left out."""
        with self._context.read() as work:
            own = work.project_id
            visible = [p for p in work.tx.projects.all() if p.mode == "on" or p.id == own]
        return sorted(visible, key=lambda project: project.id != own)

    def briefing(
        self, budget: int, search_with: str, channel: str | None = None, skip: Keep | None = None
    ) -> str:
        """As `wake` gives it, for an agent whose tool for searching has another name."""
        with self._context.read() as work:
            return briefing(work, budget, channel, skip or (lambda _: False), search_with).text

    def repeated_lessons(
        self, seeds: EntryFilter, home_of: Callable[[Entry], str | None], is_own: Keep
    ) -> list[list[Entry]]:
        """The lessons among `seeds` that have copies in several homes, the best wording first."""
        with self._context.read() as work:
            return repeated_lessons(work, seeds, home_of, is_own)

    @staticmethod
    def terms(query: str, held_by: Entry | None = None, topic: str = "") -> set[str]:
        """What keyword search looks for in a query, or those of them that an entry holds."""
        terms = set(query_terms(query))
        if held_by is None:
            return terms
        texts = [held_by.content, held_by.title or "", *held_by.tags, *held_by.entities, topic]
        return terms.intersection(index_terms(" ".join(texts)))

    def token(self, changes: Sequence[Change]) -> str:
        """The `confirm` that fits these changes, while their entries stay as they are."""
        with self._context.read() as work:
            return write.token(work, changes)

    def write(self, changes: Sequence[Change], *, confirm: str | None = None) -> Written:
        """Make some changes, in order, all or none.

        An isolated project changes only what is its own: the rest is passed over, and is not among
        what this returns.
        """
        if entries := [change.entry for change in changes if isinstance(change, Save)]:
            prepare(self._context, entries)
        with self._context.write() as work:
            if confirm is not None:
                require_token(confirm, write.token(work, changes), "The confirm_token")
            written = write.apply(work, changes)
        self._context.catch_up()
        return written

    def problems(self, *, mend: bool = False) -> list[str]:
        """What is wrong with the links and the keyword index. `mend` also puts it right."""
        with self._context.write_everywhere() as work:
            return integrity.problems(work.tx, mend=mend)


def _given(keep: Keep | None) -> dict[str, Any]:
    return {"keep": keep} if keep else {}
