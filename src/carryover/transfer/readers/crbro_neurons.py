"""One of crbro's neurons, as a topic and its entries."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from carryover.model.dialects import crbro_id, rating_of
from carryover.model.records import Topic
from carryover.transfer.fields import memory_of
from carryover.transfer.files import list_in, mapping_in, number_in, text_in
from carryover.transfer.items import AnyItem, Item, TopicItem
from carryover.transfer.times import Dates

_LISTS = {
    "facts": "fact", "decisions": "decision", "patterns": "pattern", "preferences": "preference",
    "errors": "error", "debts": "debt", "map": "map",
}  # fmt: skip
# What crbro keeps beside the lists, by entry id, and what a fact calls the same thing.
_BESIDE = {
    "entry_dates": "added", "entry_source": "source", "entry_verified": "verified",
    "entry_verification": "verification",
}  # fmt: skip
_MOST_COUNTED = 2**31


def key_of(*parts: object) -> str:
    return f"crbro:{sha256(ascii(parts).encode()).hexdigest()[:16]}"


class Neuron:
    def __init__(
        self, key: str, record: Mapping[str, Any], project: str, where: str, dates: Dates
    ) -> None:
        self._key, self._record, self._project = key, record, project
        self._where, self._dates = where, dates
        self.name = text_in(record.get("name")) or key
        facts = (fact for fact in list_in(record.get("facts")) if isinstance(fact, dict))
        self._facts = {
            text_in(fact.get("id")) or crbro_id(text_in(fact.get("text"))): fact for fact in facts
        }

    def items(self) -> Iterator[AnyItem]:
        yield TopicItem(self._topic(), self._project)
        for name, kind in _LISTS.items():
            for number, given in enumerate(list_in(self._record.get(name))):
                line = self._completed(given if isinstance(given, dict) else {"text": given})
                if kind != "map" or line.get("text"):
                    yield from self._entry(kind, line, f"{self._where}, {name}[{number}]")

    def _topic(self) -> Topic:
        record = self._record
        own = {"id": self._key, "type": text_in(record.get("type"))}
        own_fields = {**own, "archived": bool(record.get("archived"))}
        domain = text_in(record.get("domain"))
        return Topic(
            "",
            self.name,
            self._dates.optional(record.get("created"), self._where) or self._dates.now,
            domain=None if domain in ("", "general") else domain,
            summary=text_in(record.get("summary")) or None,
            tags=tuple(filter(None, map(text_in, list_in(record.get("tags"))))),
            touches=_count(record.get("access_count")),
            touched=self._dates.optional(record.get("last_accessed"), self._where),
            metadata={"crbro": {name: value for name, value in own_fields.items() if value}},
        )

    def _completed(self, line: Mapping[str, Any]) -> dict[str, Any]:
        entry_id = crbro_id(text_in(line.get("text")), tidied=True)
        beside = {to: mapping_in(self._record.get(of)).get(entry_id) for of, to in _BESIDE.items()}
        status = mapping_in(mapping_in(self._record.get("entry_status")).get(entry_id))
        return {**beside, **status, **line}

    def _key_of(self, kind: str, line: Mapping[str, Any]) -> str:
        """The same decision can be taken twice. A map is one entry, whatever it says."""
        said = None if kind == "map" else (text_in(line.get("text")), line.get("date"))
        return key_of(self._key, kind, said)

    def _entry(self, kind: str, line: Mapping[str, Any], where: str) -> Iterator[AnyItem]:
        source, confidence = text_in(line.get("source")), number_in(line.get("confidence"))
        author = source.removeprefix("team:") if source.startswith("team:") else line.get("by")
        kept = {name: line.get(name) for name in ("source", "reference", "verification")}
        own = {k: v for k, v in (kept | {"confidence": confidence}).items() if v is not None}
        reference = mapping_in(line.get("reference"))
        cited = reference.get("value") if reference.get("kind") in ("file", "url") else None
        metadata = {"crbro": own, "unvouched": bool(author)}
        fields = {
            "content": line.get("text"),
            "kind": kind,
            "topic": self.name,
            "at": line.get("date") or line.get("updated") or line.get("added"),
            "by": author,
            "tags": line.get("keys"),
            "sources": cited and [cited],
            "confidence": None if confidence is None else rating_of(confidence),
            "verified": _verified(line),
            "external_id": self._key_of(kind, line),
            "metadata": {name: value for name, value in metadata.items() if value},
            **{name: line.get(name) for name in ("rationale", "status", "shelf_life", "temporal")},
        }
        successor = self._facts.get(text_in(line.get("superseded_by")))
        for item in memory_of(
            fields,
            where,
            self._dates,
            project=self._project,
            scope="global" if kind == "preference" else None,
            retired=self._dates.optional(line.get("revised"), where),
            successor=successor and self._key_of("fact", successor),
            note=text_in(line.get("revision_note") or line.get("note")) or None,
        ):
            if isinstance(item, Item):
                confirmations = _count(line.get("confirmations"))
                # crbro puts the user's own protocols in every briefing, as pinning does here.
                is_own = not (author or source in ("miner", "team") or self._record.get("archived"))
                is_protocol = self._record.get("type") == "protocol"
                pinned = is_own and is_protocol and item.entry.status == "active"
                entry = item.entry._replace(confirmations=confirmations, pinned=pinned)
                item = item._replace(entry=entry)
            yield item


def _verified(line: Mapping[str, Any]) -> str | None:
    """A change to what a fact cites voids the checks made before it."""
    verified = text_in(line.get("verified"))
    return verified if verified > text_in(line.get("verification_invalidated_at")) else None


def _count(value: object) -> int:
    return int(min(max(number_in(value) or 0, 0), _MOST_COUNTED))
