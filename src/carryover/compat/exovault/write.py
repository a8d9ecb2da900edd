"""`write_memory` and `context_checkpoint`."""

import time
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from carryover.arguments.base import from_json
from carryover.arguments.checkpoint import as_object
from carryover.arguments.types import (
    Choice,
    Many,
    Name,
    Note,
    Object,
    Rating,
    Several,
    Text,
    When,
    moment,
)
from carryover.compat.declare import BOOLEAN, INTEGER, STRING, CamelArguments, array_of, object_of
from carryover.compat.exovault.memories import (
    KEPT_FIELDS,
    KINDS,
    SYSTEM,
    TYPES,
    MemoryType,
    memory_id,
)
from carryover.compat.exovault.vaults import VaultId, in_vault, vault_id
from carryover.compat.rows import own_fields
from carryover.memory import Memory
from carryover.model.changes import Save, Tie
from carryover.model.errors import InvalidInput
from carryover.model.filters import EntryFilter
from carryover.model.ids import new_id
from carryover.model.limits import CHECKPOINT_MEMORIES
from carryover.model.records import Entry, Scope
from carryover.model.replies import Reply, clipped, compact

# So that a full checkpoint's results fit in one reply.
_IDS_LISTED, _ID_CHARS = 3, 40
_RESULT = object_of(
    {"index": INTEGER, "status": STRING, "created": BOOLEAN},
    memoryId=STRING,
    memoryType=STRING,
    dedupAction=STRING,
    supersededMemoryId=STRING,
    similarMemoryIds=array_of(STRING),
    unknownMemoryIds=array_of(STRING),
    redacted=array_of(STRING),
)
_COUNTS = dict.fromkeys(("total", "saved", "created", "skipped", "failed", "durationMs"), INTEGER)
CHECKPOINT_SCHEMA = object_of(
    {"message": STRING, **_COUNTS, "results": array_of(_RESULT)},
    episodicMemoryId=STRING,
    vaultId=STRING,
    redacted=array_of(STRING),
)


def _as_relation(value: Any) -> Any:
    value = from_json(value)
    return {"memoryId": value} if isinstance(value, str) else value


class Relation(CamelArguments):
    memory_id: Name
    relation_type: Name | None = Field(None, description="Such as refines or contradicts.")


class Citations(CamelArguments):
    related_memory_ids: Several[Annotated[Relation, BeforeValidator(_as_relation)]] = Field(
        [], description="Memories to link it to."
    )
    source_note_ids: Several[Name] = Field([], description="UUIDs of the notes that it came from.")
    superseded_by_id: Name | None = Field(
        None, description="The UUID of the older memory that this one replaces."
    )

    def cited(self) -> list[str]:
        related = [each.memory_id for each in self.related_memory_ids]
        return [*related, self.superseded_by_id] if self.superseded_by_id else related


class NewMemory(Citations):
    content: Text = Field(description="One statement that makes sense alone.")
    memory_type: Choice[MemoryType] = Field("fact", description="Default fact.")
    summary: Name | None = Field(None, description="A heading, up to 500 characters.")
    importance: Rating | None = Field(None, description="Default 3.")
    confidence: Rating | None = Field(None, description="Default 3.")
    entities: Several[Name] = Field([], description="The people, products and parts it is about.")
    write_reason: Note | None = Field(None, description="Why it is worth keeping.")


class _Author(CamelArguments):
    vault_id: VaultId = None
    agent_id: Name | None = Field(None, description="Which agent you are.")
    model_id: Name | None = Field(None, description="Which model you are.")


class WriteArguments(_Author, NewMemory):
    """Save one memory for later sessions, at once and without any credentials. Returns memoryId
    and created. To correct a memory, pass its id as supersededById. To save several at the end of
    a session, use context_checkpoint.
    """

    dedup: bool = Field(False, description="True skips a repeat of a saved memory.")
    agent_type: Name | None = Field(None, description="What sort of agent you are.")
    agent_run_id: Name | None = Field(None, description="The run that this belongs to.")
    source_message_id: Name | None = Field(None, description="The message that it came from.")
    external_write_id: Name | None = Field(None, description="Your key. The same again updates.")
    expires_at: When | None = Field(None, description="From this time it is left out of replies.")
    metadata: Object | None = Field(None, description="Any JSON object, kept with it.")


class CheckpointArguments(_Author):
    """Close a session: save its summary as an episodic memory, and up to 50 other memories, all
    or nothing. Make it your last call of a session. A repeat with the same agentRunId stores
    nothing. Returns the number saved, episodicMemoryId and a result per memory.
    """

    session_summary: Text = Field(
        description="What was discussed, decided and left open, in plain words, not tool counts."
    )
    memories: Many[Annotated[NewMemory, BeforeValidator(as_object)]] = Field(
        max_length=CHECKPOINT_MEMORIES, description="Up to 50 not yet saved. May be empty."
    )
    agent_run_id: Name | None = Field(None, description="Your key for this call, for safe retries.")
    dedup: bool = Field(True, description="Default true: skip repeats of saved memories.")


def write(memory: Memory, given: WriteArguments) -> Reply:
    there = in_vault(memory, given.vault_id)
    known = there.records.with_ids(given.cited())
    expires = moment("expiresAt", given.expires_at, memory.now())
    given = given.model_copy(update={"expires_at": expires and expires.isoformat()})
    fields = _fields(given, known, given) | compact(external_id=given.external_write_id)
    fields["metadata"] = {**(given.metadata or {}), **fields["metadata"]}
    save = Save(
        Entry("", **fields),
        folds_into=(lambda _: True) if given.dedup else None,
        related=_relations(given, known),
    )
    written = there.records.write([save])
    [(entry, action, _, similar)] = written.stored
    return (
        _outcome(entry, action, [other for other, _ in similar], written.redacted)
        | compact(unknownMemoryIds=[each for each in given.cited() if each not in known])
        | {"idempotent": bool(given.external_write_id) and action != "created"}
        | _vault(there)
    )


def context_checkpoint(memory: Memory, given: CheckpointArguments) -> Reply:
    started, there = time.perf_counter(), in_vault(memory, given.vault_id)
    records, caller = there.records, there.records.caller()
    known = records.with_ids(each for new in given.memories for each in new.cited())
    earlier = records.with_text(given.session_summary, EntryFilter(kinds=["episode"]))
    # With no run id, `dedup` keeps the very same call from storing its summary twice.
    call = sha256((caller.conversation + given.model_dump_json()).encode()).hexdigest()
    # A vault holds its preferences too.
    scope: Scope = "project" if caller.project else "global"
    done = there.checkpoint(
        given.session_summary,
        memories=[
            _fields(new, known, given) | {"related": list(_relations(new, known))}
            for new in given.memories
        ],
        scope=scope,
        run_id=given.agent_run_id or (call if given.dedup else new_id()),
        dedup=given.dedup,
        by=given.agent_id,
        metadata=_kept(given),
    )
    episode = records.with_ids([done["episode_id"]]).get(done["episode_id"])
    is_repeat = not given.agent_run_id and episode in earlier
    results = _results(there, done.get("results", []), is_repeat)
    saved = sum(result["status"] == "created" for result in results)
    return {
        "message": f"Checkpoint saved: the summary, and {saved} of {len(results)} memories.",
        **compact(episodicMemoryId=episode and memory_id(episode.id)),
        **_vault(there),
        "total": len(results),
        "saved": saved,
        "created": saved,
        "skipped": len(results) - saved,
        "failed": 0,
        "durationMs": round((time.perf_counter() - started) * 1000),
        "results": results,
    } | compact(redacted=done.get("redacted"))


def _fields(new: NewMemory, known: Mapping[str, Entry], author: _Author) -> dict[str, Any]:
    """Under the names that an entry and `learn` share."""
    replaced = known.get(new.superseded_by_id or "")
    return {"content": new.content, "metadata": _kept(author, new)} | compact(
        kind=KINDS[new.memory_type][0],
        title=new.summary,
        importance=new.importance,
        confidence=new.confidence,
        entities=tuple(dict.fromkeys(new.entities)),
        rationale=new.write_reason,
        supersedes=replaced and (replaced.id,),
        by=author.agent_id,
    )


def _kept(*arguments: CamelArguments) -> dict[str, Any]:
    """The metadata that holds what these arguments say and an entry has no field for."""
    sent = (each.model_dump(by_alias=True, exclude_none=True) for each in arguments)
    kept = compact(**{n: v for fields in sent for n, v in fields.items() if n in KEPT_FIELDS})
    return compact(**{SYSTEM: kept})


def _relations(new: Citations, known: Mapping[str, Entry]) -> dict[str, str]:
    """An id from before the move to Carryover must not cost the memory that cites it."""
    related = (each for each in new.related_memory_ids if each.memory_id in known)
    return {known[each.memory_id].id: each.relation_type or "related" for each in related}


def _results(memory: Memory, results: Iterable[Mapping[str, Any]], is_repeat: bool) -> list[Reply]:
    """Goes by what is stored: a replay gets the first call's results, whatever came with it."""
    records, rows, ties = memory.records, [], []
    for index, result in enumerate(results):
        named = (result, result.get("may_replace"), *result.get("similar", ()))
        ids = [each["entry_id"] for each in named if each]
        entries = records.with_ids(ids)
        action = "duplicate" if is_repeat else result["action"]
        row = {"index": index, "status": "skipped" if action == "duplicate" else "created"}
        if (entry := entries.pop(ids[0], None)) is None:
            rows.append(row | {"created": False})
            continue
        new = _citations_of(entry)
        known = records.with_ids(new.cited())
        ties += [Tie(entry.id, *relation) for relation in _relations(new, known).items()]
        unknown = [clipped(each, _ID_CHARS) for each in new.cited() if each not in known]
        row |= _outcome(entry, action, entries.values(), result.get("redacted", []))
        rows.append(row | compact(unknownMemoryIds=unknown[:_IDS_LISTED]))
    if ties:
        records.write(ties)
    return rows


def _citations_of(entry: Entry) -> Citations:
    """An imported entry may hold anything under these names."""
    kept = own_fields(entry, SYSTEM)
    try:
        return Citations.read({n: kept.get(n) for n in ("relatedMemoryIds", "supersededById")})
    except InvalidInput:
        return Citations.read({})


def _outcome(entry: Entry, action: str, similar: Iterable[Entry], redacted: list[str]) -> Reply:
    return {"created": action == "created"} | compact(
        memoryId=memory_id(entry.id),
        memoryType=TYPES[entry.kind],
        dedupAction="skip" if action == "duplicate" else None,
        supersededMemoryId=entry.supersedes and memory_id(entry.supersedes[-1]),
        similarMemoryIds=[memory_id(other.id) for other in similar],
        redacted=redacted,
    )


def _vault(memory: Memory) -> Reply:
    project = memory.records.caller().project
    return {"vaultId": vault_id(project)} if project else {}
