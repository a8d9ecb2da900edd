"""A memory as ExoVault's callers send it, and as `learn` takes it."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from carryover.arguments.base import from_json
from carryover.arguments.learn import LearnArguments
from carryover.arguments.types import Choice, Name, Note, Rating, Several, Text
from carryover.compat.declaring import CamelArguments
from carryover.compat.exovault.memories import KEPT_FIELDS, KINDS, SYSTEM, MemoryType
from carryover.compat.looking import own_fields
from carryover.entries.context import Work
from carryover.entries.links import retype
from carryover.entries.references import entry_with_id
from carryover.model.records import Entry
from carryover.model.replies import compact


def _as_relation(value: Any) -> Any:
    value = from_json(value)
    return {"memoryId": value} if isinstance(value, str) else value


class Relation(CamelArguments):
    memory_id: Name
    relation_type: Name | None = Field(None, description="Such as refines or contradicts.")


class NewMemory(CamelArguments):
    content: Text = Field(description="One statement that makes sense alone.")
    memory_type: Choice[MemoryType] = Field("fact", description="Default fact.")
    summary: Name | None = Field(None, description="A heading, up to 500 characters.")
    importance: Rating | None = Field(None, description="Default 3.")
    confidence: Rating | None = Field(None, description="Default 3.")
    entities: Several[Name] = Field([], description="The people, products and parts it is about.")
    write_reason: Note | None = Field(None, description="Why it is worth keeping.")
    related_memory_ids: Several[Annotated[Relation, BeforeValidator(_as_relation)]] = Field(
        [], description="Memories to link it to."
    )
    source_note_ids: Several[Name] = Field([], description="UUIDs of the notes that it came from.")
    superseded_by_id: Name | None = Field(
        None, description="The UUID of the older memory that this one replaces."
    )


def kept_fields(*arguments: CamelArguments) -> dict[str, Any]:
    """The metadata that holds what these arguments say and an entry has no field for."""
    sent = (each.model_dump(by_alias=True, exclude_none=True) for each in arguments)
    kept = compact(**{n: v for fields in sent for n, v in fields.items() if n in KEPT_FIELDS})
    return compact(**{SYSTEM: kept})


def unknown_ids(work: Work, entry: Entry) -> list[str]:
    """An id from before the move to Carryover must not cost the memory that cites it."""
    cited = [*_relations(entry), own_fields(entry, SYSTEM).get("supersededById")]
    return [each for each in cited if isinstance(each, str) and not entry_with_id(work, each)]


def as_learned(work: Work, memory: NewMemory, more: Mapping[str, Any]) -> LearnArguments:
    related = (entry_with_id(work, each.memory_id) for each in memory.related_memory_ids)
    replaced = entry_with_id(work, memory.superseded_by_id)
    return LearnArguments.read(
        {
            "content": memory.content,
            "kind": KINDS[memory.memory_type][0],
            # A vault holds its preferences too.
            "scope": "project",
            "title": memory.summary,
            "importance": memory.importance,
            "confidence": memory.confidence,
            "entities": memory.entities,
            "rationale": memory.write_reason,
            "related": [entry.id for entry in related if entry],
            "supersedes": replaced and replaced.id,
            **more,
        }
    )


def name_links(work: Work, entry: Entry) -> None:
    """Give the links that saving made the types that the caller asked for."""
    for related, link_type in _relations(entry).items():
        if link_type and (other := entry_with_id(work, related)):
            retype(work, entry.id, other.id, link_type)


def _relations(entry: Entry) -> dict[str, str]:
    """The type of each relation, by the related memory's id."""
    kept = own_fields(entry, SYSTEM).get("relatedMemoryIds")
    relations = [each for each in kept if isinstance(each, Mapping)] if type(kept) is list else []
    return {str(each.get("memoryId")): str(each.get("relationType", "")) for each in relations}
