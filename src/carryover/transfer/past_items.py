"""A past session as the items of an import: what capture would have kept, with its dates."""

from collections.abc import Iterator
from datetime import datetime
from hashlib import blake2b

from carryover.conversations.cursors import Thread
from carryover.conversations.digest import Digest, Turn
from carryover.conversations.events import Checkpointed, Event
from carryover.conversations.exchanges import Exchange, Exchanges
from carryover.conversations.fixes import Failure
from carryover.conversations.handoff import Handoff
from carryover.conversations.off import OffRecords, Span, times_off
from carryover.conversations.retention import days_kept
from carryover.conversations.transcripts import batches
from carryover.entries.context import Context, Work
from carryover.model.errors import TooLarge
from carryover.model.records import Entry, Scope
from carryover.remote.served import served
from carryover.transfer.items import Item, Skipped
from carryover.transfer.known import keyed_id
from carryover.transfer.past_sessions import PastSession

# In the episode's metadata. It is stored last, so it shows how much of the file is in the store.
BYTES_READ = "transcript_bytes"


def exchanges_of(
    context: Context, session: PastSession, off: list[Span]
) -> Iterator[tuple[list[Exchange], int]]:
    """A batch at a time, with its count of unreadable lines. `context` is in its folder."""
    exchanges = Exchanges(context.config, Thread(), ())
    found = batches(session.path, was_off=OffRecords(context, session.path, off))
    return ((exchanges.of(batch.events), batch.unreadable) for batch in found)


def items_of(context: Context, session: PastSession) -> Iterator[Item | Skipped]:
    context, where = context._replace(folder=session.folder), str(session.path)
    try:
        exchanges, unreadable = _read(context, session)
        items = _digested(context, session, exchanges, str(session.folder))
    except (OSError, TooLarge) as error:
        yield Skipped(where, f"{error.strerror}." if isinstance(error, OSError) else str(error))
        return
    if unreadable:
        yield Skipped(where, f"{unreadable:,} of its lines are too long or not JSON.")
    yield from items


def _read(context: Context, session: PastSession) -> tuple[list[Exchange], int]:
    """To its end before anything is stored, since any part may be rewound later."""
    kept, unreadable = list[Exchange](), 0
    for exchanges, lines in exchanges_of(context, session, _enter(context, str(session.folder))):
        unreadable += lines
        for exchange in exchanges:
            del kept[len(kept) - exchange.rewinds :]
            events: list[Event] = [e for e in exchange.events if not isinstance(e, Checkpointed)]
            if exchange.opens or not kept:
                kept.append(exchange._replace(events=events))
            else:
                kept[-1].events.extend(events)
    return kept, unreadable


@served()
def _enter(context: Context, project: str) -> list[Span]:
    # A write, because the ids of turns follow from a project that must be stored.
    with context.write(project) as work:
        return times_off(work)


@served(seconds=300)
def _digested(
    context: Context, session: PastSession, exchanges: list[Exchange], project: str
) -> list[Item]:
    with context.read(project) as work:
        return _SessionItems(session, project, days_kept(context.config) > 0).of(work, exchanges)


class _SessionItems:
    def __init__(self, session: PastSession, project: str, keeps_turns: bool) -> None:
        self._session, self._project, self._keeps_turns = session, project, keeps_turns
        self._turns = 0
        self._at: datetime | None = None
        # The ids of the turns that the handoff may quote.
        self._quoted: dict[str, str] = {}

    def of(self, work: Work, exchanges: list[Exchange]) -> list[Item]:
        handoff, items, fixes = Handoff(), list[Item](), dict[Failure, datetime | None]()
        for exchange in exchanges:
            digest = Digest(work, exchange, handoff, work.now)
            items += (item for turn in digest.turns for item in self._turn(work, turn))
            handoff, self._at = digest.handoff, digest.last_said or self._at
            fixes = {f: at for f, at in fixes.items() if f.heading not in digest.fixes.seen}
            fixes |= dict.fromkeys(digest.fixes.fixed, self._at)
        items += (self._item(Entry("", f.with_fix, "error", at=at)) for f, at in fixes.items())
        return [*items, self._episode(handoff)] if handoff.text else items

    def _turn(self, work: Work, turn: Turn) -> Iterator[Item]:
        said, key = turn.entry, self._key(turn.entry)
        source = (keyed_id(work, key),) if self._keeps_turns else ()
        if source:
            self._quoted[source[0] if said.by == "user" else "answer"] = source[0]
            yield self._item(said._replace(external_id=key))
        for text, kind, scope, quote in turn.statements:
            entry = Entry("", text, kind, by=said.by, at=said.at, derived_from=source, quote=quote)
            yield self._item(entry, scope)

    def _key(self, said: Entry) -> str:
        """The same for a turn that a forked session has copied."""
        self._turns += 1
        place = said.at.isoformat() if said.at else (self._session.alias, self._turns)
        said_there = ascii((place, said.by, said.content)).encode()
        return f"turn:{blake2b(said_there, digest_size=8).hexdigest()}"

    def _episode(self, handoff: Handoff) -> Item:
        episode = handoff.written_in(Entry("", "", at=self._at, branch=handoff.branch or None))
        episode = episode._replace(
            external_id=self._session.key,
            metadata={**episode.metadata, BYTES_READ: self._session.size},
            derived_from=tuple(self._quoted.values()),
        )
        return self._item(episode)

    def _item(self, entry: Entry, scope: Scope | None = None) -> Item:
        where = str(self._session.path)
        return Item(entry, where, self._project, scope, session=self._session.alias)
