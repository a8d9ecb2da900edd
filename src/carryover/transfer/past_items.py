"""A past session as the items of an import: what capture would have kept, with its dates."""

from collections.abc import Iterator
from datetime import datetime
from hashlib import blake2b
from pathlib import Path

from carryover.conversations.digest import Digest, Turn
from carryover.conversations.events import Checkpointed, Said
from carryover.conversations.fixes import Failure
from carryover.conversations.handoff import Handoff
from carryover.conversations.retention import days_kept
from carryover.conversations.transcripts import batches
from carryover.entries.context import Context
from carryover.model.codec import pack
from carryover.model.records import Entry, Scope
from carryover.transfer.items import Item, Skipped
from carryover.transfer.known import keyed_id
from carryover.transfer.past_sessions import PastSession

# In the episode's metadata. It is stored last, so it shows how much of the file is in the store.
BYTES_READ = "transcript_bytes"


class Replay:
    def __init__(self, context: Context, session: PastSession) -> None:
        self._context, self._session = context, session
        self._project = str(session.folder)
        self._keeps_turns = days_kept(context.config) > 0
        self._turns = 0
        self._at: datetime | None = None
        # The ids of the turns that the handoff may quote.
        self._quoted: dict[str, str] = {}

    def items(self) -> Iterator[Item | Skipped]:
        try:
            yield from self._items(self._session.path)
        except OSError as error:
            yield Skipped(str(self._session.path), f"{error.strerror}.")

    def _items(self, path: Path) -> Iterator[Item | Skipped]:
        handoff, skipped = Handoff(), 0
        fixes: dict[Failure, datetime | None] = {}
        with path.open("rb") as file:
            for batch in batches(file):
                events = [event for event in batch.events if not isinstance(event, Checkpointed)]
                # A write, because the ids of turns follow from a project that must be stored.
                with self._context.write(self._project) as work:
                    digest = Digest(events, handoff, work.place.root, work.tx.erasure)
                    keys = [self._key(turn.said) for turn in digest.turns]
                    ids = [keyed_id(work, key) for key in keys]
                for turn, key, turn_id in zip(digest.turns, keys, ids, strict=True):
                    yield from self._turn(turn, key, turn_id)
                fixes = {f: at for f, at in fixes.items() if f.heading not in digest.fixes.seen}
                fixes |= dict.fromkeys(digest.fixes.fixed, self._at)
                handoff, skipped = digest.handoff, skipped + batch.skipped
        if skipped:
            yield Skipped(str(path), f"{skipped:,} of its lines are too long or not JSON.")
        yield from (
            self._item(Entry("", fix.with_fix, "error", at=at)) for fix, at in fixes.items()
        )
        if handoff.text:
            yield self._episode(handoff)

    def _key(self, said: Said) -> str:
        """The same for a turn that a forked session has copied."""
        self._turns += 1
        place = said.at.isoformat() if said.at else (self._session.alias, self._turns)
        said_there = ascii((place, said.by, said.text)).encode()
        return f"turn:{blake2b(said_there, digest_size=8).hexdigest()}"

    def _turn(self, turn: Turn, key: str, turn_id: str) -> Iterator[Item]:
        by, text, at = turn.said
        self._at = at or self._at
        source = (turn_id,) if self._keeps_turns else ()
        if source:
            self._quoted[turn_id if by == "user" else by] = turn_id
            yield self._item(Entry("", text, "turn", by=by, at=at, external_id=key))
        for content, kind, scope in turn.statements:
            yield self._item(Entry("", content, kind, by=by, at=at, derived_from=source), scope)

    def _episode(self, handoff: Handoff) -> Item:
        episode = Entry("", handoff.text, "episode", role="handoff", at=self._at)._replace(
            external_id=self._session.key,
            metadata={"handoff": pack(handoff), BYTES_READ: self._session.size},
            derived_from=tuple(self._quoted.values()),
        )
        return self._item(episode)

    def _item(self, entry: Entry, scope: Scope | None = None) -> Item:
        where = str(self._session.path)
        return Item(entry, where, self._project, scope, session=self._session.alias)
