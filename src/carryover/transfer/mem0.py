"""mem0's JSON: what `get_all` returns, from the library or from the hosted service."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from carryover.transfer.fields import memory_of
from carryover.transfer.files import list_in, objects_of, text_in
from carryover.transfer.graph import relation
from carryover.transfer.items import NO_PROJECT, AnyItem, Skipped
from carryover.transfer.times import Dates

_LISTS = ("results", "memories", "relations")
_TAKEN = ("id", "memory", "hash", "score", "created_at", "metadata", "categories", "state")


def is_mem0(first: Mapping[str, Any]) -> bool:
    return "memory" in first or any(isinstance(first.get(name), list) for name in _LISTS[:2])


def read(path: Path, dates: Dates) -> Iterator[AnyItem]:
    for found in objects_of(path, _LISTS):
        if isinstance(found, Skipped):
            yield found
            continue
        where, record = found
        source = text_in(record.get("source"))
        target = text_in(record.get("target") or record.get("destination"))
        if source and target and "memory" not in record:
            yield from relation(source, target, text_in(record.get("relationship")), where, dates)
        else:
            yield from memory_of(_fields(record), where, dates, project=NO_PROJECT)


def _fields(record: Mapping[str, Any]) -> dict[str, Any]:
    categories = list_in(record.get("categories"))
    # The MCP server that mem0 publishes calls the text `content`.
    text = "memory" if "memory" in record else "content"
    own = {k: v for k, v in record.items() if k not in (*_TAKEN, text) and v is not None}
    return {
        "content": record.get(text),
        "topic": categories[0] if categories else None,
        "tags": categories,
        "at": record.get("created_at"),
        "by": record.get("actor_id") or record.get("user_id") or record.get("agent_id"),
        "session": record.get("run_id"),
        "status": record.get("state"),
        "external_id": f"mem0:{record['id']}" if record.get("id") else None,
        "metadata": record.get("metadata"),
        "others": {"mem0": own} if own else {},
    }
