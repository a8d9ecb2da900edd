"""ExoVault's memories: replies of `search_memories`, or their rows, saved as JSON."""

from collections.abc import Iterator, Mapping
from typing import Any

from carryover.model.dialects import EXOVAULT_KINDS
from carryover.transfer.fields import memory_of
from carryover.transfer.files import list_in, mapping_in, objects_of, text_in
from carryover.transfer.items import AnyItem, Skipped
from carryover.transfer.source import Format, Source

# The field that each of ExoVault's stands for. The rest is kept for its tools.
_FIELDS = {
    "content": "content", "summary": "title", "importance": "importance",
    "confidence": "confidence", "entities": "entities", "writeReason": "rationale",
    "agentId": "by", "createdAt": "at", "vaultId": "project", "metadata": "metadata",
}  # fmt: skip
_TAKEN = (*_FIELDS, "memoryType", "externalWriteId", "isArchived", "score")


def fits(source: Source) -> bool:
    first = source.first
    rows = (first, *list_in(first.get("memories"))[:1])
    return "searchMode" in first or any("memoryType" in mapping_in(row) for row in rows)


def read(source: Source) -> Iterator[AnyItem]:
    for found in objects_of(source.path, ("memories",)):
        if isinstance(found, Skipped):
            yield found
        else:
            yield from memory_of(_fields(found[1]), found[0], source.dates, scope="project")


FORMAT = Format(read, fits)


def _fields(memory: Mapping[str, Any]) -> dict[str, Any]:
    memory_type = text_in(memory.get("memoryType")).lower()
    key = text_in(memory.get("memoryId") or memory.get("id"))
    own = {name: v for name, v in memory.items() if name not in _TAKEN and v is not None}
    return {field: memory.get(name) for name, field in _FIELDS.items()} | {
        "kind": EXOVAULT_KINDS.get(memory_type, memory_type),
        "status": "archived" if memory.get("isArchived") is True else None,
        "external_id": memory.get("externalWriteId") or (key and f"exovault:{key}"),
        "others": {"exovault": own} if own else {},
    }
