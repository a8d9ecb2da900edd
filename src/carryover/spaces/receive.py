"""Taking a space's operations on entries into the store. Taking one twice changes nothing."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from carryover.entries.context import Work
from carryover.entries.erase import Erasure, discard, erase
from carryover.entries.membership import Space
from carryover.entries.purge import owe_purge
from carryover.entries.save import change, copy
from carryover.model.ids import new_id, short_id
from carryover.model.people import WORDING
from carryover.model.records import Entry, Session, Tombstone, Version
from carryover.spaces import merge
from carryover.spaces.format import EntryOp, RemoveOp
from carryover.spaces.ledger import Key, Ledger, Standing, rank
from carryover.spaces.merge import differ, taking
from carryover.spaces.places import Filing, KeptOut, Places
from carryover.text.scrubber import Scrubber


class Arrival(NamedTuple):
    op: EntryOp | RemoveOp
    file: str


class Tally:
    """What a sync has brought so far."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.authors: set[str] = set()
        self.topics: set[str] = set()
        self.conflicts: list[list[str]] = []
        self.redacted: list[str] = []


class Receiver:
    """Works within one transaction, which sees past isolation."""

    def __init__(self, work: Work, space: Space, tally: Tally, arriving: set[str]) -> None:
        self._work, self._tx, self._space = work, work.tx, space
        self._tally, self._arriving = tally, arriving
        self._ledger, self._places = Ledger(work.tx, space), Places(work.tx, space)
        self._fields = merge.compared(space)

    def take(self, arrivals: Sequence[Arrival]) -> None:
        """All that has arrived for one entry."""
        once = {arrival.op.version: arrival for arrival in arrivals}
        arrivals = sorted(once.values(), key=lambda arrival: rank(arrival.op))
        last, key = arrivals[-1], Key("entry", arrivals[-1].op.id)
        known = self._ledger.standing(key)
        if known and known.forgotten:
            return
        standing = known or Standing()
        if standing.is_before(last.op) or last.op.version == standing.version:
            standing = standing.at(last.op, last.file)
        if isinstance(last.op, EntryOp) and last.op.split_from:
            standing = standing._replace(split_from=last.op.split_from)
        try:
            if self._is_forgotten(key, known, standing):
                self._ledger.wait([key])
            else:
                self._apply(arrivals, known or Standing())
        except KeptOut:
            return
        self._ledger.record(key, standing)

    def forget(self, entry_id: str, file: str) -> None:
        key, entry = Key("entry", entry_id), self._tx.entries.get(entry_id)
        known = self._ledger.standing(key)
        if entry is None:
            self._bury(entry_id)
        elif self._may_erase(entry, known):
            erasure = Erasure([entry_id], with_words=self._space.personal)
            owe_purge(self._tx, erase(self._tx, erasure))
            self._tally.counts["forgotten"] += 1
        self._ledger.record(key, Standing(file=file, forgotten=True))

    def _may_erase(self, entry: Entry, known: Standing | None) -> bool:
        """A teammate can't erase what the user never sent, or has since taken back."""
        if self._space.personal or entry.origin == self._space.origin:
            return True
        return bool(known) and entry.topic in self._places.space.shared

    def _is_forgotten(self, key: Key, known: Standing | None, standing: Standing) -> bool:
        """Whether it was forgotten here, which the space must then be told."""
        if self._tx.erasure.is_forgotten(key.id):
            if known or self._is_ours(standing.file) or self._space.personal:
                return True
            # Forgotten while not a member, which was no decision for the team.
            raise KeptOut
        if known or not standing.split_from:
            return False
        # Whoever forgets an entry means its conflict copies too, unless they have seen them.
        parent = self._ledger.standing(Key("entry", standing.split_from[-1]))
        is_untold = parent is not None and not parent.forgotten
        if is_untold and self._tx.erasure.is_forgotten(standing.split_from[-1]):
            self._bury(key.id)
            return True
        return False

    def _is_ours(self, file: str | None) -> bool:
        return f"/{self._space.device}/" in (file or "")

    def _bury(self, entry_id: str) -> None:
        if not self._tx.erasure.is_forgotten(entry_id):
            self._tx.erasure.add_tombstone(Tombstone(entry_id, self._tx.erasure.salt(), ""))

    def _apply(self, arrivals: Sequence[Arrival], known: Standing) -> None:
        ops = [arrival.op for arrival in arrivals]
        last = ops[-1]
        history = {version.id: version.entry for version in self._tx.versions.history(last.id)}
        mine = next(reversed(history.values()), None)
        named = {known.version, *(op.version for op in ops), *(op.follows for op in ops)}
        base = _latest_of(history, named)
        if mine and not self._concerns(mine, base):
            raise KeptOut
        own = (op for op, file in arrivals if self._is_ours(file))
        if any(known.is_before(op) and op.version not in history for op in own):
            base = _latest_of(history, named | {self._restored_version(last.id)})
        is_changed = mine and (base is None or differ(mine, base, self._fields))
        if known.is_before(last) and last.version not in history:
            if isinstance(last, EntryOp):
                news = [op for op in ops if known.is_before(op) and op.version not in history]
                self._update([op for op in news if isinstance(op, EntryOp)], base, mine)
            elif mine and not is_changed:
                discard(self._tx, [last.id])
                self._tally.counts["pulled"] += 1
        elif not (known.depth or self._space.personal) and isinstance(last, EntryOp):
            # It came another way, or before the space was left: only its topic is news.
            self._places.find(last.project, last.topic)
        if is_changed:
            self._ledger.wait([Key("entry", last.id)])
        self._keep_overtaken(ops, known, history)

    def _restored_version(self, entry_id: str) -> str | None:
        """What this device sent after a backup follows from the version that the backup held."""
        version = self._tx.versions.at_change(entry_id, self._ledger.restored_through() or 0)
        return version.id if version else None

    def _concerns(self, mine: Entry, base: Entry | None) -> bool:
        """Knowing the id of a private entry gives a teammate no say over it."""
        is_in_space = self._space.personal or base or mine.topic in self._places.space.shared
        return bool(is_in_space) and self._places.is_open(mine.project)

    def _update(self, ops: list[EntryOp], base: Entry | None, mine: Entry | None) -> None:
        if mine is None:
            ops = self._unforgotten(ops)
        filing = self._places.find(ops[-1].project, ops[-1].topic)
        theirs = mine and taking(mine, base or mine, self._fields)
        for op in ops:
            theirs = self._append(op, filing, theirs)
        assert theirs
        self._count(ops[-1], mine, theirs)
        if mine:
            self._reconcile(base, mine, theirs)
        elif ops[-1].split_from:
            self._follow_retraction(theirs, ops[-1].split_from[-1])
        if self._space.personal:
            self._furnish(theirs, mine)

    def _unforgotten(self, ops: list[EntryOp]) -> list[EntryOp]:
        """A text that was forgotten here doesn't come back under another id."""

        def is_welcome(op: EntryOp) -> bool:
            content = Scrubber().text(op.entry.content)
            return op.again or not self._tx.erasure.is_forgotten(content=content)

        if not is_welcome(ops[-1]):
            raise KeptOut
        return [*filter(is_welcome, ops[:-1]), ops[-1]]

    def _append(self, op: EntryOp, filing: Filing, before: Entry | None) -> Entry:
        entry = merge.stated(self._space, op, before or Entry(op.id, ""))
        if self._space.personal:
            entry = entry._replace(project=filing.project, topic=filing.topic)
        elif before is None or before.topic != filing.topic:
            entry = entry._replace(project=filing.project, topic=filing.topic, scope="project")
        if entry.project is None:
            entry = entry._replace(scope="global")
        entry = merge.attributed(self._space, entry, before, op.entry.by or op.by)
        now = self._tx.now
        action, since = ("synced", max(now, entry.at or now)) if before else ("created", entry.at)
        version = Version(op.version, entry, action, now, since, op.follows, op.by, note=op.note)
        return copy(self._work, version)

    def _reconcile(self, base: Entry | None, mine: Entry, theirs: Entry) -> None:
        """Put what was changed here, and not yet sent, back on top of their version."""
        result = merge.merged(base, mine, theirs, self._fields) if base else theirs
        if differ(result, theirs, ("topic",)):
            result = taking(result, mine, ("project", "scope"))
        if merge.reworded_apart(base, mine, theirs):
            result = taking(result, theirs, (*WORDING, "verified", "sources", "quote"))
            split = self._split(new_id(), mine._replace(status=result.status))
            result = result._replace(conflicts_with=(*result.conflicts_with, split.id))
        change(self._work, result, "merged")

    def _keep_overtaken(
        self, ops: Sequence[EntryOp | RemoveOp], known: Standing, history: dict[str, Entry]
    ) -> None:
        """Two versions of one depth mean that a device wrote without seeing the other's line.

        Every device picks the same winner, and keeps the other under the same new id.
        """
        by_version = {op.version: op for op in ops}
        points = {rank(op) for op in ops} | (
            {(known.depth, known.version)} if known.depth else set()
        )
        depths = Counter(depth for depth, _ in points)
        followed = {known.follows, *(op.follows for op in ops)}
        for depth, version in sorted(points)[:-1]:
            copy_id = new_id(sha256(f"{ops[0].id} {version}".encode()).digest()[:16])
            if depths[depth] == 1 or version in followed or self._is_accounted_for(copy_id):
                continue
            winner, loser = self._tx.entries.get(ops[0].id), history.get(version)
            if winner and isinstance(op := by_version.get(version), EntryOp):
                loser = Scrubber().record(merge.stated(self._space, op, winner))
                loser = merge.attributed(self._space, loser, winner, op.entry.by or op.by)
            if winner and loser and differ(winner, loser, WORDING):
                self._split(copy_id, loser._replace(status=winner.status))

    def _is_accounted_for(self, entry_id: str) -> bool:
        is_known = entry_id in self._arriving or self._ledger.standing(Key("entry", entry_id))
        return bool(is_known or self._tx.entries.get(entry_id))

    def _split(self, copy_id: str, loser: Entry) -> Entry:
        """Keep a wording as an entry of its own. Unverified, so that the conflict shows."""
        split = loser._replace(
            id=copy_id,
            conflicts_with=(loser.id,),
            at=self._tx.now,
            verified=None,
            external_id=None,
            origin="own" if loser.origin == "captured" and loser.verified else loser.origin,
        )
        parent = self._ledger.standing(Key("entry", loser.id)) or Standing()
        self._ledger.record(
            Key("entry", copy_id), Standing(split_from=(*parent.split_from, loser.id))
        )
        self._tally.conflicts.append([short_id(loser.id), short_id(copy_id)])
        note, now = f"edited at the same time as {short_id(loser.id)}", self._tx.now
        return copy(self._work, Version(new_id(), split, "created", now, now, note=note))

    def _follow_retraction(self, split: Entry, parent_id: str) -> None:
        """Retracting an entry also means the conflict copies that one hadn't yet seen."""
        parent = self._ledger.standing(Key("entry", parent_id))
        history = self._tx.versions.history(parent_id)
        told = next((v.entry for v in history if parent and v.id == parent.version), None)
        is_untold = told and told.status != "retracted" and history[-1].entry.status == "retracted"
        if is_untold and split.status == "active":
            change(self._work, split._replace(status="retracted"), "retracted")

    def _furnish(self, entry: Entry, before: Entry | None) -> None:
        """Give an entry the session that it names, and drop the topic that it has left empty."""
        if entry.session and not self._tx.sessions.get(entry.session):
            session = Session(entry.session, entry.at, entry.project, channel=entry.channel)
            self._tx.sessions.save(session._replace(branch=entry.branch))
        if before and before.topic and before.topic != entry.topic:
            erase(self._tx, Erasure(topic=before.topic))

    def _count(self, op: EntryOp, before: Entry | None, entry: Entry) -> None:
        self._tally.counts["pulled"] += 1
        self._tally.counts["new"] += before is None
        was_active = before is not None and before.status == "active"
        self._tally.counts["retired"] += was_active and entry.status != "active"
        self._tally.authors.update([Scrubber().text(op.by)] if op.by else [])
        self._tally.topics.update([entry.topic] if entry.topic else [])


def _latest_of(history: dict[str, Entry], versions: set[str | None]) -> Entry | None:
    return next((entry for at, entry in reversed(history.items()) if at in versions), None)
