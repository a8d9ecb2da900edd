"""Working out from the store what a space hasn't been told."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from carryover.entries.membership import Space
from carryover.model.codec import pack
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import new_id, short_id
from carryover.model.people import WORDING, author_of
from carryover.model.records import Cursor, Entry, Topic, Version
from carryover.model.replies import Reply
from carryover.spaces import merge
from carryover.spaces.details import Details
from carryover.spaces.format import Unreadable, write_line
from carryover.spaces.ledger import Key, Ledger, Standing
from carryover.spaces.places import Places
from carryover.store.records.columns import batches
from carryover.store.transaction import Transaction
from carryover.text.scrubber import Scrubber

# A long backlog goes in several commits, so that a deadline costs only the last of them.
_CHANGES_A_ROUND = 2_000


class Outgoing(NamedTuple):
    lines: list[bytes]
    # How many of the lines are about entries.
    entries: int
    # The records whose earlier lines are to go, by their ids in the space.
    erased: set[str]
    # The records that can't go as they are, each with the reason.
    blocked: dict[Key, str]
    # Once the lines are pushed, these wait no longer and the log is sent up to the cursor.
    released: list[Key]
    cursor: Cursor
    has_more: bool


def outgoing(tx: Transaction, space: Space) -> Outgoing:
    ledger, end = Ledger(tx, space), tx.log.cursor()
    progress, waiting = ledger.progress(), ledger.waiting()
    start = progress.number if progress.epoch == end.epoch else 0
    changes = tx.log.after(start, _CHANGES_A_ROUND)
    keys = dict.fromkeys(
        [*waiting, *(Key(change.subject, change.subject_id) for change in changes)]
    )
    # Words were cut from these in place, so they go again, and their earlier lines are dropped.
    cut = {change.subject_id for change in changes if change.action == "rewritten"}
    lines, blocked, entries, ids = [], {}, 0, defaultdict[str, set[str]](set)
    for key, fields in _news(tx, space, list(keys), cut):
        try:
            lines.append(checked_line(fields))
        except Blocked as error:
            blocked[key] = str(error)
            continue
        entries += key.subject == "entry"
        ids[fields["op"]].add(fields["id"])
    has_more = len(changes) == _CHANGES_A_ROUND
    cursor = Cursor(end.epoch, changes[-1].number) if has_more else end
    erased = ids["forget"] | (cut & ids["entry"])
    if erased:
        # A topic's name, or its old summary, may give away what was in it.
        erased |= ids["topic"] | _deleted_topics(tx, ledger)
    return Outgoing(lines, entries, erased, blocked, waiting, cursor, has_more)


def _deleted_topics(tx: Transaction, ledger: Ledger) -> set[str]:
    topics = ledger.topics()
    gone = set(topics) - set(tx.topics.by_id(topics))
    return {ledger.topic_in_space(topic) or topic for topic in gone}


class Blocked(Exception):
    """Says what a record holds that keeps it home, without quoting it."""


def checked_line(fields: dict[str, Any]) -> bytes:
    """The store redacts on the way in, but by the rules of the day that a text was saved."""
    scrubber = Scrubber()
    scrubber.record(Entry("", "", metadata={"operation": _without_hashes(fields)}))
    if scrubber.kinds:
        raise Blocked(", ".join(scrubber.kinds))
    try:
        return write_line(fields)
    except Unreadable as error:
        raise Blocked(f"a line that {error}") from None


def blocked_row(key: Key, reason: str) -> Reply:
    return {f"{key.subject}_id": short_id(key.id), "holds": reason}


class Sender:
    def __init__(self, tx: Transaction, space: Space, cut: Collection[str] = ()) -> None:
        self._tx, self._space, self._cut = tx, space, cut
        self._ledger, self._places = Ledger(tx, space), Places(tx, space)

    def news(self, entry_ids: list[str]) -> Iterator[dict[str, Any]]:
        for batch in batches(entry_ids):
            found = {e.id: e for e in self._tx.entries.find(EVERY_ENTRY._replace(ids=batch))}
            topics = self._tx.topics.by_id(entry.topic for entry in found.values())
            for entry_id in batch:
                entry = found.get(entry_id)
                topic = topics.get(entry.topic or "") if entry else None
                if entry is None:
                    fields = self._departure(entry_id)
                elif self._places.lets_out(entry, topic):
                    fields = self.describe(entry, topic)
                else:
                    continue
                if fields:
                    yield fields

    def describe(self, entry: Entry, topic: Topic | None) -> dict[str, Any] | None:
        """The operation that tells the space of an entry, if it is news and may leave."""
        if merge.stays_home(self._space, entry):
            return None
        known = self._ledger.standing(Key("entry", entry.id))
        if known.forgotten if known else not self._is_worth_starting(entry):
            return None
        known = known or Standing()
        history = self._tx.versions.history(entry.id)
        base = next((version for version in history if version.id == known.version), None)
        if base is None or merge.differ(entry, base.entry, merge.compared(self._space)):
            step = (history[-1].id, known.version, known.depth + 1)
            return self._operation(history[-1], base, topic, known, step)
        if entry.id in self._cut:
            step = (new_id(), known.version, known.depth + 1)
            return self._operation(base, base, topic, known, step)
        if known.file is None:
            step = (known.version, known.follows or "", known.depth)
            return self._operation(base, base, topic, known, step)
        return None

    def _is_worth_starting(self, entry: Entry) -> bool:
        """A team has no use for what was retired before it was shared, or for another team's."""
        is_retired = entry.status in ("superseded", "retracted")
        return self._space.personal or not (is_retired or entry.origin.startswith("team:"))

    def _operation(
        self,
        version: Version,
        base: Version | None,
        topic: Topic | None,
        known: Standing,
        step: tuple[str, str, int],
    ) -> dict[str, Any]:
        entry, space = version.entry, self._space
        carried = merge.carried(space)
        said = {name: value for name, value in pack(entry).items() if name in carried}
        is_reworded = merge.differ(entry, base.entry, WORDING) if base else known.split_from
        if entry.by and not (space.personal or is_reworded):
            said["by"] = author_of(entry, space.author)
        project = entry.project if space.personal else topic and topic.project
        is_deliberate = entry.origin == "own" or bool(known.depth or known.split_from)
        return {
            "op": "entry",
            "id": entry.id,
            **dict(zip(("version", "follows", "depth"), step, strict=True)),
            "by": space.author,
            "project": self._places.name_project(project),
            "topic": topic and self._places.name_topic(topic),
            "entry": said,
            "note": base and version.note,
            "split_from": known.split_from,
            "again": is_deliberate and self._tx.erasure.is_forgotten(content=entry.content),
        }

    def _departure(self, entry_id: str) -> dict[str, Any] | None:
        """Goes even from a topic or project that is now closed: it takes out, and adds nothing."""
        known = self._ledger.standing(Key("entry", entry_id))
        if known is None or (known.forgotten and known.file):
            return None
        if self._tx.erasure.is_forgotten(entry_id):
            return {"op": "forget", "id": entry_id}
        if known.removed or not known.depth:
            return None
        step = {"version": new_id(), "follows": known.version, "depth": known.depth + 1}
        return {"op": "remove", "id": entry_id, **step, "by": self._space.author}


def _news(
    tx: Transaction, space: Space, keys: list[Key], cut: set[str]
) -> Iterator[tuple[Key, dict[str, Any]]]:
    for fields in Sender(tx, space, cut).news([key.id for key in keys if key.subject == "entry"]):
        yield Key("entry", fields["id"]), fields
    if space.personal:
        details = Details(tx, space)
        for key in keys:
            if key.subject in ("topic", "link") and (described := details.describe(key)):
                yield key, described


def _without_hashes(fields: dict[str, Any]) -> dict[str, Any]:
    """The parts of an operation that hold words."""
    entry = fields.get("entry", {})
    return fields | {
        "entry": entry | {"sources": [s["reference"] for s in entry.get("sources", ())]}
    }
