"""`write_memory` and `context_checkpoint`."""

import time
from hashlib import sha256
from typing import Annotated

from pydantic import BeforeValidator, Field

from carryover.arguments import checkpoint as native
from carryover.arguments.types import Many, Name, Object, Text, When, moment
from carryover.compat.declaring import (
    BOOLEAN,
    INTEGER,
    STRING,
    CamelArguments,
    array_of,
    object_of,
)
from carryover.compat.exovault.drafts import (
    NewMemory,
    as_learned,
    kept_fields,
    name_links,
    unknown_ids,
)
from carryover.compat.exovault.memories import TYPES, memory_id
from carryover.compat.exovault.vaults import VaultId, in_vault, vault_id
from carryover.entries.context import Context, Work
from carryover.entries.drafts import draft_of
from carryover.entries.references import entry_with_id
from carryover.entries.save import save
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import new_id
from carryover.model.limits import CHECKPOINT_MEMORIES
from carryover.model.replies import Reply, clipped, compact
from carryover.text.scrubbing import Scrubber
from carryover.verbs.checkpoint import checkpoint_in_full
from carryover.verbs.learn import result_of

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
    memories: Many[Annotated[NewMemory, BeforeValidator(native.as_object)]] = Field(
        max_length=CHECKPOINT_MEMORIES, description="Up to 50 not yet saved. May be empty."
    )
    agent_run_id: Name | None = Field(None, description="Your key for this call, for safe retries.")
    dedup: bool = Field(True, description="Default true: skip repeats of saved memories.")


def write(context: Context, given: WriteArguments) -> Reply:
    context = in_vault(context, given.vault_id)
    context.searcher.prepare([Scrubber().text(given.content)])
    with context.write() as work:
        expires = moment("expiresAt", given.expires_at, work.now)
        given = given.model_copy(update={"expires_at": expires and expires.isoformat()})
        more = {
            "by": given.agent_id,
            "dedup": given.dedup,
            "external_id": given.external_write_id,
            "metadata": {**(given.metadata or {}), **kept_fields(given)},
        }
        saved = save(work, draft_of(work, as_learned(work, given, more)))
        name_links(work, saved.entry)
        reply = _outcome(work, result_of(work, saved)) | _vault(work)
    context.catch_up()
    return reply | {"idempotent": bool(given.external_write_id) and saved.action != "created"}


def context_checkpoint(context: Context, given: CheckpointArguments) -> Reply:
    started = time.perf_counter()
    context = in_vault(context, given.vault_id)
    with context.read() as work:
        arguments = _as_native(work, given)
        earlier = EVERY_ENTRY._replace(changed_through=work.tx.log.cursor().number)
    done = checkpoint_in_full(context, arguments)
    with context.write() as work:
        episode = entry_with_id(work, done["episode_id"])
        is_repeat = episode and work.tx.entries.count(earlier._replace(ids=[episode.id]))
        if is_repeat and not given.agent_run_id:
            done |= _all_skipped(done.get("results", []))
        results = [_result(work, *numbered) for numbered in enumerate(done.get("results", []))]
        ids = compact(episodicMemoryId=_uuid(work, done["episode_id"])) | _vault(work)
    saved, skipped = done["saved"], done["duplicates"]
    return {
        "message": f"Checkpoint saved: the summary, and {saved} of {saved + skipped} memories.",
        **ids,
        "total": saved + skipped,
        "saved": saved,
        "created": saved,
        "skipped": skipped,
        "failed": 0,
        "durationMs": round((time.perf_counter() - started) * 1000),
        "results": results,
    } | compact(redacted=done.get("redacted"))


def _as_native(work: Work, given: CheckpointArguments) -> native.CheckpointArguments:
    # With no run id, `dedup` keeps the very same call from storing its summary twice.
    call = sha256((work.context.conversation + given.model_dump_json()).encode()).hexdigest()
    arguments = {
        "summary": given.session_summary,
        "run_id": given.agent_run_id or (call if given.dedup else new_id()),
        "dedup": given.dedup,
        "by": given.agent_id,
        "metadata": kept_fields(given),
    }
    memories = [as_learned(work, m, {"metadata": kept_fields(given, m)}) for m in given.memories]
    return native.CheckpointArguments.read(arguments).model_copy(update={"memories": memories})


def _all_skipped(results: list[Reply]) -> Reply:
    skipped = [{"entry_id": result["entry_id"], "action": "duplicate"} for result in results]
    return {"saved": 0, "duplicates": len(skipped), "results": skipped}


def _result(work: Work, index: int, result: Reply) -> Reply:
    """Goes by what is stored: a replay gets the first call's results, whatever came with it."""
    if entry := entry_with_id(work, result["entry_id"]):
        name_links(work, entry)
    status = "skipped" if result["action"] == "duplicate" else "created"
    outcome = _outcome(work, result)
    if unknown := outcome.get("unknownMemoryIds"):
        outcome["unknownMemoryIds"] = [clipped(each, _ID_CHARS) for each in unknown[:_IDS_LISTED]]
    return {"index": index, "status": status} | outcome


def _outcome(work: Work, result: Reply) -> Reply:
    entry = entry_with_id(work, result["entry_id"])
    similar = (_uuid(work, other["entry_id"]) for other in result.get("similar", []))
    return {"created": result["action"] == "created"} | compact(
        memoryId=entry and memory_id(entry.id),
        memoryType=entry and TYPES[entry.kind],
        dedupAction="skip" if result["action"] == "duplicate" else None,
        supersededMemoryId=_uuid(work, next(iter(result.get("superseded", [])), None)),
        similarMemoryIds=list(filter(None, similar)),
        unknownMemoryIds=entry and unknown_ids(work, entry),
        redacted=result.get("redacted"),
    )


def _uuid(work: Work, entry_id: str | None) -> str | None:
    entry = entry_with_id(work, entry_id)
    return memory_id(entry.id) if entry else None


def _vault(work: Work) -> Reply:
    return {"vaultId": vault_id(work.place.project)} if work.place.project else {}
