"""mem0's JSON: what `get_all` returns, from the library or from the hosted service."""

from collections.abc import Iterator, Mapping
from typing import Any

from carryover.transfer.fields import memory_of, plain_name
from carryover.transfer.files import list_in, number_in, objects_of, text_in
from carryover.transfer.items import NO_PROJECT, AnyItem, Notice, Skipped
from carryover.transfer.readers.server_memory import relation
from carryover.transfer.source import Format, Source

_LISTS = ("results", "memories", "relations")
_TAKEN = ("id", "memory", "hash", "score", "created_at", "metadata", "categories", "state")
_STATES = {"merged": "superseded", "expired": "superseded", "paused": "superseded"}


def fits(source: Source) -> bool:
    first = source.first
    is_listed = any(isinstance(first.get(name), list) for name in _LISTS[:2])
    return "content" not in first and ("memory" in first or is_listed)


def read(source: Source) -> Iterator[AnyItem]:
    dates, rows = source.dates, 0
    for found in objects_of(source.path, _LISTS):
        if isinstance(found, Skipped):
            yield found
            continue
        # Its JavaScript client writes `createdAt` for `created_at`.
        where, record = found[0], {plain_name(name): value for name, value in found[1].items()}
        one = text_in(record.get("source"))
        other = text_in(record.get("target") or record.get("destination"))
        if one and other and "memory" not in record:
            yield from relation(one, other, text_in(record.get("relationship")), where, dates)
        else:
            rows += 1
            successor = _key(record.get("replaced_by"))
            yield from memory_of(
                _fields(record), where, dates, project=NO_PROJECT, successor=successor
            )
    count = int(number_in(source.first.get("count") or source.first.get("total")) or 0)
    if count > rows or (source.first.get("next") and not count):
        held = f"{rows:,} of {count:,} memories" if count else "only some of the memories"
        yield Notice(source.path.name, f"It is one page, with {held}. Import the other pages too.")


FORMAT = Format(read, fits)


def _key(memory_id: object) -> str | None:
    return f"mem0:{text_in(memory_id)}" if text_in(memory_id) else None


def _fields(record: Mapping[str, Any]) -> dict[str, Any]:
    categories = list_in(record.get("categories"))
    # The MCP server that mem0 publishes calls the text `content`.
    text = "memory" if "memory" in record else "content"
    own = {k: v for k, v in record.items() if k not in (*_TAKEN, text) and v is not None}
    state = plain_name(record.get("lifecycle_state") or record.get("state") or "")
    return {
        "content": record.get(text),
        "topic": categories[0] if categories else None,
        "tags": categories,
        "at": record.get("created_at"),
        "by": record.get("actor_id") or record.get("user_id") or record.get("agent_id"),
        "session": record.get("run_id"),
        "status": "superseded" if record.get("replaced_by") else _STATES.get(state, state),
        "external_id": _key(record.get("id")),
        "metadata": record.get("metadata"),
        "others": {"mem0": own} if own else {},
    }
