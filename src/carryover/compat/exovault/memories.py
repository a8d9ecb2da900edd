"""Entries as ExoVault's memories."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from carryover.compat.rows import cautions, own_fields
from carryover.model.dialects import EXOVAULT_KINDS
from carryover.model.records import Entry, Kind
from carryover.model.replies import Reply, clipped, compact, instant, size_of
from carryover.model.retrieved import Retrieved

SYSTEM = "exovault"

MemoryType = Literal["fact", "skill", "preference", "constraint", "task", "episodic", "correction"]

# A memory is saved as the first kind of its type.
KINDS: dict[str, tuple[Kind, ...]] = {name: (kind,) for name, kind in EXOVAULT_KINDS.items()}
KINDS["fact"] += ("decision", "map", "debt")
TYPES = {kind: memory_type for memory_type, kinds in KINDS.items() for kind in kinds}

# The fields that Carryover has no place for but an entry's metadata.
KEPT_FIELDS = (
    "agentType", "modelId", "agentRunId", "sourceMessageId", "relatedMemoryIds", "sourceNoteIds",
    "supersededById", "expiresAt",
)  # fmt: skip
_FIELD_CHARS = 4_000


def memory_id(entry_id: str) -> str:
    return str(UUID(entry_id))


def brief(row: Retrieved, room: int) -> Reply:
    """`contentChars` is there when the content is only the start."""
    entry, content = row.entry, clipped(row.entry.content, room)
    return compact(
        memoryId=memory_id(entry.id),
        memoryType=TYPES[entry.kind],
        summary=entry.title,
        content=content,
        contentChars=len(entry.content) if content != entry.content else None,
        importance=entry.importance,
        createdAt=instant(entry.at),
        agentId=entry.by,
        origin=entry.origin if entry.origin != "own" else None,
        isArchived=entry.status != "active",
        possiblyStale=row.stale and row.stale.next_step,
        newerMemoryId=row.newer and memory_id(row.newer[0]),
        warning="; ".join(cautions(row)),
    )


def details(entry: Entry, vault: str | None) -> Reply:
    kept = own_fields(entry, SYSTEM)
    fields = compact(
        confidence=entry.confidence,
        entities=list(entry.entities),
        writeReason=entry.rationale,
        vaultId=vault,
        externalWriteId=entry.external_id,
        metadata={name: value for name, value in entry.metadata.items() if name != SYSTEM},
        **{name: kept.get(name) for name in KEPT_FIELDS},
    )
    too_long = [name for name, value in fields.items() if size_of(value) > _FIELD_CHARS]
    return compact(**fields | dict.fromkeys(too_long), leftOut=too_long)


def has_expired(entry: Entry, now: datetime) -> bool:
    expires = own_fields(entry, SYSTEM).get("expiresAt")
    # Both are in UTC and written alike, so they compare as text.
    return isinstance(expires, str) and expires <= now.isoformat()
