"""`session_start`."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Choice, Name, Query, Several
from carryover.compat.declaring import CamelArguments
from carryover.compat.exovault.memories import KINDS, TYPES, MemoryType, brief, has_expired
from carryover.compat.exovault.search import SearchArguments, search
from carryover.compat.exovault.vaults import VaultId, in_vault, vault_id
from carryover.compat.looking import listed
from carryover.entries.context import Context, Work
from carryover.model.filters import EntryFilter, Order
from carryover.model.limits import REPLY_CHARS
from carryover.model.records import Entry, Role
from carryover.model.replies import Reply, clipped, compact, instant, size_of

_Mode = Literal["default", "full", "minimal", "none"]
_Document = Literal["soul", "instructions", "skills", "checks"]
_Count = Annotated[int, Field(ge=0, le=50), NUMBER]
_Chars = Annotated[int, Field(ge=1_000), NUMBER]

# How many summaries, and how many memories of each other type.
_MODES: dict[_Mode, tuple[int, int]] = {
    "default": (3, 5), "full": (5, 10), "minimal": (1, 3), "none": (0, 0),
}  # fmt: skip
_DOCUMENTS: dict[_Document, Role] = {"soul": "persona", "instructions": "doctrine"}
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
        ["soul"], description="soul (default) is the persona; instructions, the project's doctrine."
    )
    max_response_chars: _Chars = Field(16_000, description="Default 16,000; at most 24,000 count.")


def start(context: Context, given: StartArguments) -> Reply:
    room = min(given.max_response_chars, REPLY_CHARS)
    with in_vault(context, given.vault_id).read() as work:
        sections = _sections(work, given)
        latest = work.tx.entries.find(work.applying._replace(kinds=list(TYPES)), limit=_LATEST_READ)
        reply = {
            "sessionContext": sections,
            "vaults": _vaults(work),
            "recentAgents": _agents(latest),
            "documents": _documents(work, given.include_documents, room // 6),
            "pendingMessages": [],
            "changesSinceLastSession": _changes(work, given.agent_id),
            "isFirstConnection": not latest,
        }
    if given.query:
        asked = {"query": given.query, "vaultId": given.vault_id, "topK": _QUERY_RESULTS}
        found = search(context, SearchArguments.read(asked | {"compact": given.summary_only}))
        reply["queryResults"] = found["memories"]
    lists = [*sections.values(), *(value for value in reply.values() if isinstance(value, list))]
    while size_of(reply) > room and any(lists):
        max(filter(None, lists), key=size_of).pop()
        reply["truncated"] = "Raise maxResponseChars, or use search_memories, for the rest."
    return reply


def _sections(work: Work, given: StartArguments) -> dict[str, list[Reply]]:
    room = _SUMMARY_CHARS if given.summary_only else _CONTENT_CHARS
    summaries, others = _MODES[given.mode]

    def rows(count: int | None, order: Order, *types: MemoryType) -> list[Reply]:
        def keep(entry: Entry) -> bool:
            matters = order != "important" or entry.importance >= _IMPORTANT
            return matters and not has_expired(work, entry)

        kinds = [kind for memory_type in types for kind in KINDS[memory_type]]
        where = work.applying._replace(kinds=kinds, roles=[None, "handoff", "bullet"])
        usual = summaries if "episodic" in types else others
        entries = listed(work, where, order, keep, usual if count is None else count)
        return [brief(work, entry, room) for entry in entries]

    return {
        "recentSessions": rows(given.max_episodic, "newest", "episodic"),
        "importantFacts": rows(given.max_facts, "important", "fact", "preference", "correction"),
        "activeTasks": rows(given.max_tasks, "due", "task"),
        "constraints": rows(given.max_constraints, "important", "constraint"),
    }


def _vaults(work: Work) -> list[Reply]:
    """The caller's own first. An isolated project's name stays hidden from the others."""
    sizes = work.tx.entries.count_by("project", EntryFilter())
    visible = [p for p in work.tx.projects.all() if p.mode == "on" or p.id == work.project_id]
    return [
        {"vaultId": vault_id(project), "name": project.name, "memories": sizes.get(project.id, 0)}
        for project in sorted(visible, key=lambda project: project.id != work.project_id)
    ]


def _agents(latest: list[Entry]) -> list[Reply]:
    last_seen: dict[str, Reply] = {}
    for entry in latest:
        if entry.by:
            last_seen.setdefault(entry.by, compact(agentId=entry.by, lastSeenAt=instant(entry.at)))
    return list(last_seen.values())[:_AGENTS_SHOWN]


def _documents(work: Work, wanted: list[_Document], room: int) -> dict[str, str]:
    texts = {
        name: "\n\n".join(e.content for e in work.tx.entries.find(where, "written"))
        for name, role in _DOCUMENTS.items()
        if name in wanted and (where := work.applying._replace(roles=[role]))
    }
    return {name: _shortened(text, room) for name, text in texts.items() if text}


def _shortened(text: str, room: int) -> str:
    start = clipped(text, room)
    return text if start == text else f"{start}… (cut: raise maxResponseChars)"


def _changes(work: Work, agent: str | None) -> Reply:
    """What was saved since this agent's last checkpoint, or anyone's if it gave no name."""
    episodes = work.applying._replace(kinds=["episode"])
    last = listed(work, episodes, "newest", lambda entry: not agent or entry.by == agent, 1)
    since = last[0].at if last else None
    new = work.applying._replace(kinds=list(TYPES), since=since and since + timedelta.resolution)
    return compact(since=instant(since), newMemories=work.tx.entries.count(new))
