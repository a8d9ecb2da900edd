import json
from uuid import UUID, uuid4

import pytest

from tests.support.server import ToolFailed

EXAMPLE = {
    "sessionSummary": "Refactored the authentication module to support OAuth2. Decided to use PKCE "
    "flow for public clients. Next step: implement token refresh logic.",
    "memories": [
        {
            "content": "Authentication module now supports OAuth2 with PKCE flow for public "
            "clients.",
            "memoryType": "fact",
            "importance": 4,
            "entities": ["auth-module", "OAuth2", "PKCE"],
        }
    ],
    "dedup": True,
}


def checkpoint(agent, *memories, summary="Worked on the shop.", **options):
    return agent("context_checkpoint", sessionSummary=summary, memories=memories, **options)


def found(agent, query=None, **options):
    return agent("search_memories", query=query, **options)["memories"]


def test_context_checkpoint_declares_the_published_arguments(agent):
    required = {"sessionSummary", "memories"}
    optional = {"vaultId", "agentId", "modelId", "agentRunId", "dedup"}
    assert agent.arguments_of("context_checkpoint") == (required | optional, required)
    memory = agent.tools["context_checkpoint"].input_schema["properties"]["memories"]["items"]
    assert set(memory["properties"]) == {
        "content", "memoryType", "summary", "importance", "confidence", "entities", "writeReason",
        "relatedMemoryIds", "sourceNoteIds", "supersededById",
    }  # fmt: skip


def test_the_published_example_is_saved_for_the_next_session(agent, connect):
    reply = agent("context_checkpoint", **EXAMPLE)
    counts = [reply[name] for name in ("total", "saved", "created", "skipped", "failed")]
    assert (counts, "1 of 1" in reply["message"]) == ([1, 1, 1, 0, 0], True)

    later = connect()("session_start")["sessionContext"]
    [episode], [fact] = later["recentSessions"], later["importantFacts"]
    assert (episode["memoryType"], episode["content"]) == ("episodic", EXAMPLE["sessionSummary"])
    assert UUID(episode["memoryId"]) == UUID(reply["episodicMemoryId"])
    assert (fact["memoryId"], fact["importance"]) == (reply["results"][0]["memoryId"], 4)


def test_every_field_of_a_memory_can_be_read_again(agent):
    old = agent("write_memory", content="Refunds take a week.")["memoryId"]
    other = agent("write_memory", content="Payments go through Adyen.")["memoryId"]
    memory = {
        "content": "Refunds settle overnight.",
        "memoryType": "correction",
        "summary": "Refund timing",
        "importance": 5,
        "confidence": 2,
        "entities": ["refunds", "Adyen"],
        "writeReason": "The finance team corrected it.",
        "relatedMemoryIds": [{"memoryId": other, "relationType": "refines"}],
        "sourceNoteIds": [str(uuid4())],
        "supersededById": old,
    }
    author = {"agentId": "coder", "modelId": "m-1", "agentRunId": "run-1"}
    [result] = checkpoint(agent, memory, **author)["results"]

    read, linked = found(agent, "refunds")
    assert (linked["memoryId"], linked["relationType"]) == (other, "refines")
    assert read.items() >= (memory | author | {"memoryId": result["memoryId"]}).items()
    assert result["supersededMemoryId"] == old
    archived = [row for row in found(agent, "refunds", includeArchived=True) if "isArchived" in row]
    assert [row["memoryId"] for row in archived] == [old]
    assert agent("inspect", view="graph", entries=[other])["links"][0]["type"] == "refines"
    [episode] = found(agent, "shop", memoryType="episodic")
    assert episode.items() >= author.items()


@pytest.mark.parametrize(
    "memory_type", ["fact", "skill", "preference", "constraint", "task", "episodic", "correction"]
)
def test_each_type_comes_back_as_itself(agent, memory_type):
    checkpoint(agent, {"content": "Quokkas matter.", "memoryType": memory_type})
    assert [row["memoryType"] for row in found(agent, "quokkas")] == [memory_type]


def test_a_run_is_saved_once_from_any_connection(agent, connect):
    first = checkpoint(agent, "The cache is Redis.", agentRunId="run-1")
    again = checkpoint(connect(), summary="Something else.", agentRunId="run-1")
    assert again | {"durationMs": 0} == first | {"durationMs": 0}
    assert agent("inspect", view="status")["entries"] == 2
    assert checkpoint(agent, agentRunId="run-2")["episodicMemoryId"] != first["episodicMemoryId"]


def test_dedup_skips_a_repeat_but_never_a_changed_number(agent):
    first = checkpoint(agent, "The pool size is 20.")
    reply = checkpoint(agent, "The pool size is 20.", "The pool size is 200.")
    repeat, changed = reply["results"]
    assert (reply["created"], reply["skipped"]) == (1, 1)
    assert (repeat["dedupAction"], repeat["memoryId"]) == ("skip", first["results"][0]["memoryId"])
    assert changed["similarMemoryIds"] == [repeat["memoryId"]]
    assert checkpoint(agent, "The pool size is 20.", dedup=False)["created"] == 1


def test_the_same_call_with_no_run_id_is_left_to_dedup(agent):
    first, again = (checkpoint(agent, "The pool size is 20.") for _ in range(2))
    assert (again["created"], again["skipped"]) == (0, 1)
    assert again["episodicMemoryId"] == first["episodicMemoryId"]
    for _ in range(2):
        checkpoint(agent, "The pool size is 20.", dedup=False)
    assert len(found(agent, "pool size", memoryType="fact")) == 3


def test_a_saved_search_is_imported_with_its_types_and_vault(agent, open_memory, connect, tmp_path):
    vault = str(uuid4())
    sent = {"content": "Tag releases.", "memoryType": "skill", "summary": "Tags", "importance": 5}
    checkpoint(agent, sent, vaultId=vault, agentId="cursor", modelId="m1")
    [row] = found(agent, "tag releases", memoryType="skill")
    (tmp_path / "reply.json").write_text(json.dumps({"memories": [row]}, indent=2))
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))

    elsewhere = {"home": tmp_path / "other", "database_url": ""}
    other = open_memory(**elsewhere)
    assert other.import_file(tmp_path / "reply.json")["format"] == "exovault"
    assert other.import_file(tmp_path / "rows.jsonl")["duplicates"] == 1
    [copy] = found(connect(**elsewhere), "tag releases", vaultId=vault)
    for name in (*sent, "vaultId", "agentId", "modelId", "createdAt"):
        assert copy[name] == row[name]


def test_vaults_keep_memories_apart_and_one_can_be_the_default(agent, connect):
    work, hobby = str(uuid4()), str(uuid4())
    liking = {"content": "Likes green tea.", "memoryType": "preference"}
    assert checkpoint(agent, liking, vaultId=work.upper())["vaultId"] == work
    assert checkpoint(connect(default_vault=hobby), "Grows tea plants.")["vaultId"] == hobby

    assert [row["vaultId"] for row in found(agent, "tea", vaultId=work)] == [work]
    assert [row["vaultId"] for row in found(connect(default_vault=hobby), "tea")] == [hobby]
    assert len(found(agent, "tea")) == 2
    own = checkpoint(agent)["vaultId"]
    assert {vault["vaultId"] for vault in agent("session_start")["vaults"]} == {own, work, hobby}
    assert len(found(agent, "shop", vaultId=own)) == 1


def test_fifty_memories_fit_in_one_checkpoint(agent):
    memories = [f"The limit of the queue is {number} jobs." for number in range(50)]
    assert checkpoint(agent, *memories)["created"] == 50
    assert len(found(agent, "queue limit", topK=50, compact=True)) == 50


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sessionSummary": None}, "sessionSummary is required"),
        ({"memories": None}, "memories is required"),
        ({"memories": ["x"] * 51}, "memories is over the limit of 50"),
        ({"memories": ["Fine.", {"content": "x", "importance": 6}]}, r"memories\[1\].importance"),
        ({"memories": [{"content": "x", "memoryType": "rumour"}]}, "memoryType"),
        ({"vaultId": "no-such-vault"}, "vaultId"),
    ],
)
def test_a_bad_checkpoint_names_its_cause_and_stores_nothing(agent, change, cause):
    with pytest.raises(ToolFailed, match=cause):
        agent("context_checkpoint", **EXAMPLE | change)
    assert agent("inspect", view="status")["entries"] == 0


def test_an_id_from_before_the_move_does_not_cost_the_memory(agent):
    lost = str(uuid4())
    reply = agent("write_memory", content="Tax is 21%.", relatedMemoryIds=[lost])
    assert (reply["created"], reply["unknownMemoryIds"]) == (True, [lost])


def test_write_memory_updates_by_key_and_expires(agent, clock):
    keyed = {"externalWriteId": "k", "expiresAt": clock().replace(year=clock().year + 2, day=1)}
    keyed["expiresAt"] = keyed["expiresAt"].isoformat()
    first = agent("write_memory", content="The sale is on.", **keyed)
    again = agent("write_memory", content="The sale is huge.", metadata={"a": 1}, **keyed)
    assert (first["idempotent"], again["idempotent"], again["created"]) == (False, True, False)
    [row] = found(agent, "sale")
    assert (row["memoryId"], row["metadata"]) == (first["memoryId"], {"a": 1})
    clock.advance(days=800)
    assert not found(agent, "sale")
    assert found(agent, "sale", includeArchived=True)


def test_search_goes_by_entity_and_threshold(agent):
    agent("write_memory", content="Invoices go out on Mondays.", entities=["Billing"])
    agent("write_memory", content="Billing is slow.")
    assert [row["entities"] for row in found(agent, "slow", entity="billing")] == [["Billing"]]
    assert found(agent, "invoices for zebras in winter")
    assert not found(agent, "invoices for zebras in winter", threshold=0.99)


def test_session_start_follows_its_mode_and_size(agent):
    assert agent("session_start")["isFirstConnection"]
    tasks = [{"content": f"Task {n}. {'More. ' * 300}", "memoryType": "task"} for n in range(12)]
    checkpoint(agent, *tasks, {"content": "Trivia.", "importance": 1}, agentId="coder")

    def tasks_in(**options):
        return len(agent("session_start", **options)["sessionContext"]["activeTasks"])

    assert [tasks_in(mode=mode) for mode in ("default", "full", "minimal", "none")] == [5, 10, 3, 0]
    assert tasks_in(maxTasks=7) == 7
    reply = agent("session_start", query="trivia")
    assert (reply["sessionContext"]["importantFacts"], len(reply["queryResults"])) == ([], 1)
    assert reply["recentAgents"][0]["agentId"] == "coder"
    assert len(agent.text("session_start", summaryOnly=False, maxResponseChars=3000)) <= 3000


def test_a_full_checkpoint_that_cites_many_unknown_ids_fits_one_reply(agent):
    lost = [str(uuid4()) for _ in range(20)]
    memories = [
        {"content": f"Room {n} is free.", "memoryType": "fact", "relatedMemoryIds": lost}
        for n in range(50)
    ]
    reply = agent("context_checkpoint", sessionSummary="Booked.", memories=memories)
    assert (reply["saved"], reply["results"][0]["unknownMemoryIds"]) == (50, lost[:3])
    assert len(json.dumps(reply, separators=(",", ":"))) <= 24_000


def contents(agent, query, **options):
    return [row["content"] for row in found(agent, query, **options)]


@pytest.mark.parametrize(("importance", "half_life", "first"), [(3, 365, 0), (3, 1, 1), (4, 1, 0)])
def test_the_half_life_weighs_age_unless_a_memory_is_important(
    agent, clock, importance, half_life, first
):
    saved = ["The monthly invoice export comes as one archive.", "Ana likes the invoice export."]
    agent("write_memory", content=saved[0], importance=importance)
    clock.advance(days=20)
    agent("write_memory", content=saved[1])
    assert contents(agent, "monthly invoice export", decayHalfLife=half_life)[0] == saved[first]


def test_diversity_trades_relevance_for_unlike_memories(agent):
    alike = ["Nightly backups fill the depot.", "Nightly backups fill the depot quickly."]
    unlike = "Auditors asked who may read our backups, and whether the nightly job is signed."
    for content in (*alike, unlike):
        agent("write_memory", content=content)
    assert sorted(contents(agent, "nightly backups depot", topK=2, diversity=1)) == sorted(alike)
    assert contents(agent, "nightly backups depot", topK=2, diversity=0.2)[1] == unlike


def test_search_follows_links_but_not_out_of_the_vault(agent):
    vault = str(uuid4())
    near = agent("write_memory", content="Disks are small.", vaultId=vault)["memoryId"]
    far = agent("write_memory", content="Budgets are tight.")["memoryId"]
    agent(
        "write_memory", content="Kafka keeps a week.", relatedMemoryIds=[near, far], vaultId=vault
    )
    reply = agent("search_memories", query="kafka", vaultId=vault)
    assert [row["memoryId"] for row in reply["memories"][1:]] == [near]
    assert (reply["graphExpansionCount"], reply["blindIndexMatchCount"]) == (1, 1)
    assert agent("search_memories", query="kafka")["graphExpansionCount"] == 2


def test_who_wrote_a_memory_and_from_what_comes_back(agent):
    author = {"agentType": "cli", "sourceMessageId": "m7", "modelId": "m", "agentRunId": "r"}
    first = agent("write_memory", content="Tax is 21%.", **author)
    assert found(agent, "tax")[0].items() >= author.items()
    assert agent("write_memory", content="Tax is 21%.", dedup=True)["memoryId"] == first["memoryId"]
    assert agent("write_memory", content="Tax is 21%.")["created"]


def test_session_start_gives_the_counts_documents_and_changes_asked_for(agent):
    memories = {"fact": "Tax is 21%.", "skill": "Tag releases.", "constraint": "Never force-push."}
    checkpoint(agent, agentId="coder")
    checkpoint(agent, *({"memoryType": t, "content": c} for t, c in memories.items()), summary="B.")
    counts = {"maxEpisodic": 1, "maxFacts": 0, "maxConstraints": 0}
    reply = agent("session_start", includeDocuments=["skills", "checks"], agentId="coder", **counts)
    assert [len(rows) for rows in reply["sessionContext"].values()] == [1, 0, 0, 0]
    assert reply["documents"] == {"skills": "Tag releases.", "checks": "Never force-push."}
    assert reply["changesSinceLastSession"]["newMemories"] == 4
    assert agent("session_start")["changesSinceLastSession"]["newMemories"] == 0
