"""What every tool set reads from a record."""

from collections.abc import Mapping
from typing import Any

from carryover.model.records import Entry, Session, Topic
from carryover.model.retrieved import Retrieved
from carryover.text.warnings import warnings_on


def own_fields(record: Entry | Session | Topic, system: str) -> dict[str, Any]:
    """What a system's tools or its importer kept in a record's metadata."""
    fields = record.metadata.get(system)
    return dict(fields) if isinstance(fields, Mapping) else {}


def cautions(row: Retrieved) -> list[str]:
    """What is known against an entry, but for staleness, which has fields of its own."""
    return list(warnings_on(row._replace(stale=None)))
