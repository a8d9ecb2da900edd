"""The issues of Beads, in `.beads/issues.jsonl`: each is a goal, and a closed one is done."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from carryover.transfer.fields import memory_of
from carryover.transfer.files import number_in, objects_of, text_in
from carryover.transfer.items import AnyItem, Skipped
from carryover.transfer.source import Format, Source

# Any other, such as blocked or deferred, is still open.
_STATUSES = {"closed": "done", "tombstone": "retracted"}
_DETAILS = ("description", "design", "acceptance_criteria", "notes", "close_reason")
_KEPT = ("status", "issue_type", "assignee", "external_ref", "dependencies")


def fits(source: Source) -> bool:
    return _file(source.path).parent.name == ".beads" or "issue_type" in source.first


def read(source: Source) -> Iterator[AnyItem]:
    for found in objects_of(_file(source.path)):
        if isinstance(found, Skipped):
            yield found
        else:
            where, issue = found
            closed = source.dates.optional(issue.get("closed_at"), where)
            yield from memory_of(_fields(issue), where, source.dates, retired=closed)


FORMAT = Format(read, fits, takes_folders=True)


def _file(path: Path) -> Path:
    return path / "issues.jsonl" if path.is_dir() else path


def _fields(issue: Mapping[str, Any]) -> dict[str, Any]:
    key, priority = text_in(issue.get("id")), number_in(issue.get("priority"))
    return {
        "content": issue.get("title"),
        "kind": "goal",
        "status": _STATUSES.get(text_in(issue.get("status")).lower(), "active"),
        "topic": "issues",
        "rationale": "\n\n".join(filter(None, (text_in(issue.get(name)) for name in _DETAILS))),
        "tags": issue.get("labels"),
        "entities": [key],
        # Its priorities run from 0, the highest, to 4.
        "importance": None if priority is None else 5 - priority,
        "at": issue.get("created_at"),
        "due": issue.get("due_at"),
        "by": issue.get("created_by"),
        "external_id": key and f"beads:{key}",
        "others": {"beads": {name: issue[name] for name in _KEPT if issue.get(name)}},
    }
