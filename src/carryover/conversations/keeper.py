"""Storing what a batch of a live conversation amounts to."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from carryover.conversations.digest import Digest, Turn
from carryover.conversations.events import Event, Said
from carryover.conversations.handoff import Handoff
from carryover.conversations.retention import days_kept
from carryover.entries.context import Work
from carryover.entries.save import Draft, new_entry, save
from carryover.model.codec import pack, unpack
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.records import CLAIMS, KNOWLEDGE, Entry, Kind, Scope
from carryover.text.sameness import fingerprint

CAPTURED = "captured"

_NO_HANDOFF = Handoff()
# How many of a session's entries are looked through.
_RECENT = 50


class Keeper:
    """For one transaction. It counts what it stores."""

    def __init__(self, work: Work, seen_until: datetime | None = None) -> None:
        """A turn up to `seen_until` may be stored already, by an import or from a copied file."""
        self._work, self._tx, self._seen_until = work, work.tx, seen_until
        self._session = work.session().id
        self._own = EntryFilter(session=self._session)
        # The turns that the handoff may quote: each prompt, and the last answer.
        self._quoted: dict[str, str] = {}
        self.turns = self.entries = 0

    def keep_backlog(self, events: Sequence[Event]) -> None:
        """For events from before those that the handoff was made of."""
        self._keep(self._digest(events, _NO_HANDOFF))

    def keep(
        self, events: Sequence[Event], at: datetime, after: int = 0, answer: str | None = None
    ) -> None:
        """`after` is where the log stood at the last capture.

        `answer` is the agent's last, which a client may report before its transcript has it.
        """
        held = self._tx.entries.first(self._own._replace(roles=["handoff"]))
        digest = self._digest(events, _handoff_of(held))
        self._keep(digest)
        handoff = digest.handoff
        if answer:
            handoff = self._digest([Said("assistant", answer)], handoff).handoff
        if self._summarised(digest, after):
            return
        if digest.checkpointed and held and not handoff.is_news:
            # The server couldn't tell that its checkpoint was this session's.
            self._tx.versions.revise(held._replace(status="superseded"), "superseded")
        elif handoff.is_news and handoff != _handoff_of(held):
            self._hand_off(handoff, held, at)

    def _digest(self, events: Sequence[Event], handoff: Handoff) -> Digest:
        return Digest(events, handoff, self._work.place.root, self._tx.erasure)

    def _keep(self, digest: Digest) -> None:
        for turn in digest.turns:
            self._keep_turn(turn)
        self._retract_fixes(digest.fixes.seen)
        for fix in digest.fixes.fixed:
            self._learn(self._entry(fix.with_fix, "error"))

    def _keep_turn(self, turn: Turn) -> None:
        by, text, at = turn.said
        if at and self._seen_until and at <= self._seen_until and self._has_turn(text, at):
            return
        at = at or self._work.now
        source: tuple[str, ...] = ()
        if days_kept(self._work.context.config):
            entry = self._entry(text, "turn")._replace(by=by, at=at)
            source = (self._tx.versions.create(entry).id,)
            self.turns += 1
            self._quoted[source[0] if by == "user" else by] = source[0]
        for statement in turn.statements:
            entry = self._entry(*statement)._replace(by=by, at=at, derived_from=source)
            # How the user wants things done doesn't wait for a branch to be merged.
            is_rule = entry.kind in ("preference", "constraint")
            self._learn(entry._replace(branch=None, commit=None) if is_rule else entry)

    def _has_turn(self, text: str, at: datetime) -> bool:
        same = EVERY_ENTRY._replace(fingerprint=fingerprint(text), project=self._work.project_id)
        then = same._replace(since=at, before=at + timedelta(microseconds=1))
        return self._tx.entries.count_up_to(then, 1) > 0

    def _learn(self, entry: Entry) -> None:
        """A repeat changes nothing, and doesn't bring back what was taken back."""
        same = self._work.applying._replace(
            kinds=KNOWLEDGE,
            statuses=None,
            with_withheld=True,
            fingerprint=fingerprint(entry.content),
        )
        if not (self._tx.entries.count_up_to(same, 1) or self._is_forgotten(entry.content)):
            self.entries += save(self._work, Draft(entry)).action == "created"

    def _retract_fixes(self, failed: set[str]) -> None:
        fixes = self._own._replace(kinds=["error"], origins=[CAPTURED])
        for fix in self._tx.entries.find(fixes, limit=_RECENT) if failed else ():
            if fix.content.partition("\n")[0] in failed and not (fix.verified or fix.pinned):
                retracted = fix._replace(status="retracted")
                self._tx.versions.revise(retracted, "retracted", "The error came back.")

    def _summarised(self, digest: Digest, after: int) -> bool:
        """Whether the agent's own summary is newer than the last prompt."""
        own = self._own._replace(kinds=["episode"], origins=["own"], changed_after=after)
        summary = None if digest.checkpointed else self._tx.entries.first(own)
        return bool(summary and summary.at and (digest.prompted or summary.at) <= summary.at)

    def _hand_off(self, handoff: Handoff, held: Entry | None, at: datetime) -> None:
        # It must go when anything that it quotes is taken back.
        statements = self._tx.entries.find(self._own._replace(kinds=CLAIMS), limit=_RECENT)
        sources = [*self._quoted.values(), *(s.id for s in statements if s.content in handoff.text)]
        if not handoff.requests and (earlier := self._continued(handoff)):
            known = _handoff_of(earlier)
            handoff = handoff.after(known if known.requests else known.asked(earlier.content))
            sources.append(earlier.id)
        entry = self._entry(handoff.text, "episode")._replace(
            role="handoff", at=at, metadata={"handoff": pack(handoff)}, derived_from=tuple(sources)
        )
        if held:
            self._tx.versions.revise(entry._replace(id=held.id, pinned=held.pinned), "updated")
        elif not self._is_forgotten(entry.content):
            self._tx.versions.create(entry)

    def _continued(self, handoff: Handoff) -> Entry | None:
        """The summary whose task this is: the project's last, or else the session's own."""
        summaries = self._work.applying._replace(kinds=["episode"], with_global=False)
        where = summaries if handoff.carries_on else summaries._replace(session=self._session)
        latest = self._tx.entries.find(where, limit=2)
        return next((e for e in latest if not (e.role and e.session == self._session)), None)

    def _entry(self, content: str, kind: Kind, scope: Scope | None = None) -> Entry:
        entry = new_entry(self._work, content, kind, scope)
        return entry._replace(origin=CAPTURED, session=self._session)

    def _is_forgotten(self, text: str) -> bool:
        return self._tx.erasure.is_forgotten(content=text)


def _handoff_of(entry: Entry | None) -> Handoff:
    """An entry's metadata may have been imported or edited, so it may be anything."""
    try:
        return unpack(Handoff, entry.metadata["handoff"]) if entry else _NO_HANDOFF
    except (KeyError, TypeError, AttributeError):
        return _NO_HANDOFF
