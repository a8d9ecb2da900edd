"""Storing the exchanges of a live conversation."""

from datetime import datetime
from functools import cached_property

from carryover.conversations.digest import Digest, Turn
from carryover.conversations.exchanges import Exchange
from carryover.conversations.handoff import Handoff, handoff_in
from carryover.conversations.retention import days_kept
from carryover.conversations.statements import Statement
from carryover.entries.context import Work
from carryover.entries.duplicates import with_same_text
from carryover.entries.save import Draft, change, confirm, new_entry, save
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.records import KNOWLEDGE, Entry, Kind, Scope

CAPTURED = "captured"

# How many of a session's fixes are looked through.
_RECENT = 50


class Keeper:
    """For one transaction. It counts what it stores."""

    def __init__(
        self, work: Work, after: int, seen_until: datetime | None, written: datetime | None
    ) -> None:
        """`after` is where the log stood at the last capture.

        `written` is given for a session that is over, whose branch may not be checked out now.
        """
        self._work, self._tx = work, work.tx
        self._after, self._seen_until, self._written = after, seen_until, written
        self.turns = self.entries = 0

    @cached_property
    def _session(self) -> str:
        """It is begun only when there is something to keep."""
        return self._work.session().id

    @property
    def _own(self) -> EntryFilter:
        return EntryFilter(session=self._session)

    def keep(self, exchange: Exchange) -> None:
        held = self._tx.entries.first(self._own._replace(roles=["handoff"]))
        before = handoff_in(held)
        digest = Digest(self._work, exchange, before, self._seen_until)
        self._date(min(filter(None, (turn.entry.at for turn in digest.turns)), default=None))
        stored = [turn for one in digest.turns if (turn := self._keep_turn(one))]
        self._keep_fixes(digest)
        if self._is_summarised(digest):
            return
        if digest.checkpointed and held and not digest.handoff.is_news:
            # The server couldn't tell that its checkpoint was this session's.
            change(self._work, held._replace(status="superseded"), "superseded")
        elif digest.handoff.is_news and digest.handoff != before:
            quoted = [turn for turn in stored if turn.by == "user"] + stored[-1:]
            self._hand_off(digest.handoff, held, [turn.id for turn in quoted])

    def rewind(self, number: int) -> None:
        """Take back what the conversation has added since the log stood at a number."""
        from carryover.entries.erase import discard

        since = EVERY_ENTRY._replace(session=self._session, changed_after=number)
        gone = []
        for entry in self._tx.entries.find(since._replace(origins=[CAPTURED]), "written"):
            then = self._tx.versions.at_change(entry.id, number)
            if then is None:
                gone += [entry, *self._tx.entries.derived_from(entry.id)]
            elif entry.role == "handoff":
                change(self._work, then.entry, "updated")
        # An older handoff cites those turns too.
        old = (e.id for e in gone if e.role and self._tx.versions.at_change(e.id, number))
        kept = {*old, *(entry.id for entry in gone if entry.pinned or entry.verified)}
        discard(self._tx, [entry.id for entry in gone if entry.id not in kept])

    def _date(self, said: datetime | None) -> None:
        """A session began with its first words, which may be captured much later."""
        session = self._tx.sessions.get(self._session) if said else None
        if said and session and (session.started is None or said < session.started):
            self._tx.sessions.save(session._replace(started=said))

    def _keep_turn(self, turn: Turn) -> Entry | None:
        said, stored = turn.entry, None
        at = said.at or self._work.now
        if days_kept(self._work.context.config):
            entry = self._entry(said.content, "turn")
            entry = entry._replace(by=said.by, at=at, metadata=said.metadata)
            stored = save(self._work, Draft(entry), search=False).entry
            self.turns += 1
        for statement in turn.statements:
            self._keep_statement(statement, at, (stored.id,) if stored else ())
        return stored

    def _keep_statement(self, said: Statement, at: datetime, source: tuple[str, ...]) -> None:
        entry = self._entry(said.text, said.kind, said.scope)
        # How the user wants things done doesn't wait for a branch to be merged.
        entry = entry._replace(branch=None, commit=None)
        entry = entry._replace(by="user", at=at, quote=said.quote, derived_from=source)
        same = self._same(entry)
        if active := next((other for other in same if other.status == "active"), None):
            confirm(self._work, active, self._session, at)
        elif not any(other.status == "retracted" for other in same):
            self._learn(entry)

    def _keep_fixes(self, digest: Digest) -> None:
        fixes = self._own._replace(kinds=["error"], origins=[CAPTURED])
        for fix in self._tx.entries.find(fixes, limit=_RECENT) if digest.fixes.seen else ():
            came_back = fix.content.partition("\n")[0] in digest.fixes.seen
            if came_back and not (fix.verified or fix.pinned):
                retracted = fix._replace(status="retracted")
                change(self._work, retracted, "retracted", "The error came back.")
        for failure in digest.fixes.fixed:
            if not self._same(entry := self._entry(failure.with_fix, "error")):
                self._learn(entry)

    def _same(self, entry: Entry) -> list[Entry]:
        where = self._work.applying._replace(kinds=KNOWLEDGE, statuses=None, with_withheld=True)
        return with_same_text(self._work, entry.content, where)

    def _learn(self, entry: Entry) -> None:
        if not self._tx.erasure.is_forgotten(content=entry.content):
            self.entries += save(self._work, Draft(entry)).action == "created"

    def _is_summarised(self, digest: Digest) -> bool:
        """Whether the agent's own summary is newer than the last prompt."""
        own = self._own._replace(kinds=["episode"], origins=["own"], changed_after=self._after)
        summary = None if digest.checkpointed else self._tx.entries.first(own)
        return bool(summary and summary.at and (digest.prompted or summary.at) <= summary.at)

    def _hand_off(self, handoff: Handoff, held: Entry | None, sources: list[str]) -> None:
        """It names its sources so that it goes when one of them is forgotten."""
        if not handoff.task and (earlier := self._continued(handoff)):
            known = handoff_in(earlier)
            handoff = handoff.after(known if known.task else known.asked(earlier.content))
            sources.append(earlier.id)
        entry = self._entry("", "episode")
        if handoff.branch and (self._written or not entry.branch):
            entry = entry._replace(branch=handoff.branch, commit=None)
        entry = handoff._replace(branch=entry.branch or "").written_in(entry)
        at = min(self._written or self._work.now, self._work.now)
        entry = entry._replace(at=at, derived_from=tuple(dict.fromkeys(sources)))
        if not entry.content or self._tx.erasure.is_forgotten(content=entry.content):
            return
        if held:
            change(self._work, entry._replace(id=held.id, pinned=held.pinned), "updated")
        else:
            save(self._work, Draft(entry), search=False)

    def _continued(self, handoff: Handoff) -> Entry | None:
        """The summary whose task this is: the project's last, or else the session's own."""
        summaries = self._work.applying._replace(kinds=["episode"], with_global=False)
        where = summaries if handoff.continues else summaries._replace(session=self._session)
        latest = self._tx.entries.find(where._replace(roles=[None, "handoff"]), limit=_RECENT)
        others = [e for e in latest if not (e.role and e.session == self._session)]
        checkout = self._work.place.checkout
        branch = checkout.branch if checkout else None
        return min(others, key=lambda e: (e.importance < 3, e.branch != branch), default=None)

    def _entry(self, content: str, kind: Kind, scope: Scope | None = None) -> Entry:
        entry = new_entry(self._work, content, kind, scope)
        return entry._replace(origin=CAPTURED, session=self._session)
