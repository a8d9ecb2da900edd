"""`session_start`."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Choice, Name, Query, Several
from carryover.compat.declare import CamelArguments
from carryover.compat.exovault.memories import KINDS, TYPES, MemoryType, brief, has_expired
from carryover.compat.exovault.search import SearchArguments, search
from carryover.compat.exovault.vaults import VaultId, in_vault, vault_id
from carryover.memory import Memory
from carryover.model.filters import EntryFilter, Order
from carryover.model.limits import REPLY_CHARS
from carryover.model.records import Entry
from carryover.model.replies import Reply, clipped, compact, instant, size_of, trim
from carryover.text.tiers import is_vouched
from carryover.text.warnings import warnings_on

_Mode = Literal["default", "full", "minimal", "none"]
_Document = Literal["soul", "instructions", "skills", "checks"]
_Count = Annotated[int, Field(ge=0, le=50), NUMBER]
_Chars = Annotated[int, Field(ge=1_000), NUMBER]

# How many summaries, and how many memories of each other type.
_MODES: dict[_Mode, tuple[int, int]] = {
    "default": (3, 5), "full": (5, 10), "minimal": (1, 3), "none": (0, 0),
}  # fmt: skip
_DOCUMENTS: dict[_Document, Reply] = {
    "soul": {"roles": ["persona"]},
    "instructions": {"roles": ["doctrine"]},
    "skills": {"roles": [None], "kinds": ["pattern"]},
    "checks": {"roles": [None], "kinds": ["constraint"]},
}
_TRUNCATED = {"truncated": "Raise maxResponseChars, or use search_memories, for the rest."}
_IMPORTANT = 3
_SUMMARY_CHARS = 400
_CONTENT_CHARS = 2_000
_QUERY_RESULTS = 5
_LATEST_READ = 200
_AGENTS_SHOWN = 10


class StartArguments(CamelArguments):
    """Get what a new session should know: call it first. Returns sessionContext (recent sessions,
    important facts, active tasks, constraints), the vaults, and the user's persona as the soul
    document. Changes nothing. For a particular subject, use search_memories.
    """

    effects = Effects(read_only=True)

    vault_id: VaultId = None
    query: Query | None = Field(None, description="Also search for this.")
    agent_id: Name | None = Field(None, description="Which agent you are.")
    summary_only: bool = Field(True, description="Default true: only the start of long memories.")
    mode: Choice[_Mode] = Field("default", description="How many memories of each type.")
    max_episodic: _Count | None = Field(None, description="Overrides the mode's count.")
    max_facts: _Count | None = Field(None, description="Likewise.")
    max_tasks: _Count | None = Field(None, description="Likewise.")
    max_constraints: _Count | None = Field(None, description="Likewise.")
    include_documents: Several[Choice[_Document]] = Field(
        ["soul"],
        description="soul (default) is the persona, instructions the project's doctrine, skills "
        "its skill memories, and checks its constraints.",
    )
    max_response_chars: _Chars = Field(16_000, description="Default 16,000; at most 24,000 count.")


def start(memory: Memory, given: StartArguments) -> Reply:
    there, room = in_vault(memory, given.vault_id), min(given.max_response_chars, REPLY_CHARS)
    records = there.records
    here = records.caller().applying._replace(kinds=list(TYPES), roles=[None, "handoff", "bullet"])
    latest = records.entries(here, limit=_LATEST_READ)
    sizes = records.count_by("project", EntryFilter())
    documents = {name: _document(there, here, name, room // 6) for name in given.include_documents}
    reply = {
        "sessionContext": _sections(there, here, given),
        "vaults": [
            {"vaultId": vault_id(each), "name": each.name, "memories": sizes.get(each.id, 0)}
            for each in records.projects()
        ],
        "recentAgents": _agents(latest),
        "documents": compact(**{str(name): text for name, text in documents.items()}),
        "pendingMessages": [],
        "changesSinceLastSession": _changes(there, here, given.agent_id),
        "isFirstConnection": not latest,
    }
    if given.query:
        asked = {"query": given.query, "vaultId": given.vault_id, "topK": _QUERY_RESULTS}
        found = search(memory, SearchArguments.read(asked | {"compact": given.summary_only}))
        reply["queryResults"] = found["memories"]
    return reply | _TRUNCATED if trim(reply, room - size_of(_TRUNCATED)) else reply


def _sections(memory: Memory, here: EntryFilter, given: StartArguments) -> dict[str, list[Reply]]:
    room, now = _SUMMARY_CHARS if given.summary_only else _CONTENT_CHARS, memory.now()
    summaries, others = _MODES[given.mode]

    def rows(count: int | None, order: Order, *types: MemoryType) -> list[Reply]:
        def keep(entry: Entry) -> bool:
            matters = order != "important" or entry.importance >= _IMPORTANT
            return matters and not has_expired(entry, now)

        kinds = [kind for memory_type in types for kind in KINDS[memory_type]]
        where = here._replace(kinds=kinds)
        usual = summaries if "episodic" in types else others
        found = memory.records.listed(where, order, usual if count is None else count, keep)
        return [brief(row, room) for row in found]

    return {
        "recentSessions": rows(given.max_episodic, "newest", "episodic"),
        "importantFacts": rows(given.max_facts, "important", "fact", "preference", "correction"),
        "activeTasks": rows(given.max_tasks, "due", "task"),
        "constraints": rows(given.max_constraints, "important", "constraint"),
    }


def _agents(latest: list[Entry]) -> list[Reply]:
    last_seen: dict[str, Reply] = {}
    for entry in latest:
        if entry.by:
            last_seen.setdefault(entry.by, compact(agentId=entry.by, lastSeenAt=instant(entry.at)))
    return list(last_seen.values())[:_AGENTS_SHOWN]


def _document(memory: Memory, here: EntryFilter, name: _Document, room: int) -> str:
    """A teammate's entry is no part of what the user's agent is to follow."""
    where, now = here._replace(**_DOCUMENTS[name]), memory.now()
    rows = memory.records.listed(
        where,
        "written",
        _LATEST_READ,
        lambda e: is_vouched(e) and not has_expired(e, now),
    )
    text = "\n\n".join(
        " ".join([row.entry.content, *(f"({warning})" for warning in warnings_on(row))])
        for row in rows
    )
    start = clipped(text, room)
    return text if start == text else f"{start}… (cut: raise maxResponseChars)"


def _changes(memory: Memory, here: EntryFilter, agent: str | None) -> Reply:
    """What was saved since this agent's last checkpoint, or anyone's if it gave no name."""
    episodes = here._replace(kinds=["episode"])
    last = memory.records.listed(episodes, "newest", 1, lambda e: not agent or e.by == agent)
    since = last[0].entry.at if last else None
    new = here._replace(since=since and since + timedelta.resolution)
    return compact(since=instant(since), newMemories=memory.records.count(new))
