"""Topics' own details and links, which travel in a personal space.

They keep no history, so where both sides changed one, the device that syncs second has its way.
"""

from hashlib import sha256
from typing import Any

from carryover.entries.membership import Space
from carryover.model.codec import pack
from carryover.model.ids import new_id
from carryover.model.records import Link, Topic
from carryover.spaces.format import LinkOp, TopicName, TopicOp
from carryover.spaces.ledger import Key, Ledger, Standing
from carryover.spaces.places import KeptOut, Places
from carryover.store.transaction import Transaction
from carryover.text.scrubber import Scrubber

_TOPIC_FIELDS = ("name", "summary", "domain", "tags", "scene_heat")
_LINK_FIELDS = ("type", "strength", "touched", "note")


class Details:
    def __init__(self, tx: Transaction, space: Space) -> None:
        self._tx, self._ledger, self._places = tx, Ledger(tx, space), Places(tx, space)
        # Hides whatever belongs to a project that is isolated or off.
        self._open = tx.seen_from(None)

    def describe(self, key: Key) -> dict[str, Any] | None:
        """The operation that tells the space of a topic or link, if it is news."""
        known = self._ledger.standing(key) or Standing()
        record, fields = self._topic_news(key) if key.subject == "topic" else self._link_news(key)
        is_told = known.file and known.digest == self._digest(record)
        if not fields or is_told or not (record or known.depth):
            return None
        return {"version": new_id(), "follows": known.version, "depth": known.depth + 1} | fields

    def take_topic(self, op: TopicOp, file: str) -> None:
        bound = self._ledger.local_topic(op.id)
        if bound and not self._tx.topics.get(bound):
            return
        try:
            named = TopicName(id=op.id, name=op.name, is_global=op.project is None)
            mine = self._tx.topics.get(self._places.find(op.project, named).topic or "")
        except KeptOut:
            return
        assert mine
        said = {name: getattr(op, name) for name in _TOPIC_FIELDS}
        theirs = Scrubber().record(mine._replace(**said))
        key = Key("topic", mine.id)
        is_first = self._ledger.standing(key) is None
        if self._advance(key, op, file, mine, theirs):
            if is_first:
                unsaid = {name: getattr(mine, name) for name, value in said.items() if not value}
                theirs = theirs._replace(**unsaid)
            self._save_topic(mine, theirs)

    def take_link(self, op: LinkOp, file: str) -> None:
        ends = (op.id, op.target)
        if op.between == "topics":
            ends = (
                self._ledger.local_topic(op.id) or "",
                self._ledger.local_topic(op.target) or "",
            )
        if not all(ends) or ends[0] == ends[1] or self._between(ends) != op.between:
            return
        mine, theirs = self._tx.links.between(*ends), None
        if op.type:
            touched = op.touched or self._tx.now
            theirs = Scrubber().record(
                Link(*ends, op.between, op.type, op.strength, touched, op.note)
            )
        if self._advance(Key("link", ":".join(ends)), op, file, mine, theirs) and mine != theirs:
            if mine and (theirs or mine[:2] == ends):
                self._tx.links.delete(mine)
            if theirs:
                self._tx.links.save(theirs)

    def _advance(
        self,
        key: Key,
        op: TopicOp | LinkOp,
        file: str,
        mine: Topic | Link | None,
        theirs: Topic | Link | None,
    ) -> bool:
        """Note a version, and say whether it is to replace what is here."""
        known = self._ledger.standing(key)
        if known and not known.is_before(op):
            if known.version == op.version:
                self._ledger.record(key, known.at(op, file))
            return False
        self._ledger.record(key, Standing(digest=self._digest(theirs)).at(op, file))
        return known is None or known.digest == self._digest(mine)

    def _save_topic(self, mine: Topic, theirs: Topic) -> None:
        holder = self._tx.topics.named_in(theirs.project, theirs.name)
        if holder and holder.id != theirs.id:
            theirs = theirs._replace(name=mine.name)
        if theirs != mine:
            self._tx.topics.save(theirs)
        if theirs.name != mine.name:
            self._tx.texts.reindex(mine.id)

    def _topic_news(self, key: Key) -> tuple[Topic | None, dict[str, Any]]:
        topic = self._open.topics.get(key.id)
        if topic is None:
            return None, {}
        named = {"op": "topic", "id": self._ledger.topic_in_space(topic.id) or topic.id}
        project = self._places.name_project(topic.project)
        return topic, named | {"project": project} | _said(topic)

    def _link_news(self, key: Key) -> tuple[Link | None, dict[str, Any]]:
        source, _, target = key.id.partition(":")
        between = self._between((source, target))
        if between is None:
            return None, {}
        link = self._open.links.between(source, target)
        link = link if link and link.source == source else None
        ends = [self._ledger.topic_in_space(end) or end for end in (source, target)]
        named = {"op": "link", "id": ends[0], "target": ends[1], "between": between}
        return link, named | _said(link)

    def _between(self, ends: tuple[str, str]) -> str | None:
        """What two ids are, if both are here and may be in the space."""
        if all(map(self._open.topics.get, ends)):
            return "topics"
        entries = map(self._open.entries.get, ends)
        return "entries" if all(entry and entry.kind != "turn" for entry in entries) else None

    def _digest(self, record: Topic | Link | None) -> str:
        return sha256(repr([self._tx.erasure.salt(), _said(record)]).encode()).hexdigest()[:16]


def _said(record: Topic | Link | None) -> dict[str, Any]:
    fields = _TOPIC_FIELDS if isinstance(record, Topic) else _LINK_FIELDS
    packed = pack(record) if record else {}
    return {name: packed[name] for name in fields if packed.get(name)}
