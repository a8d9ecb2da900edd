from datetime import datetime

import pytest

from carryover import InvalidInput, NotFound

TOKEN = "ghp_" + "a1B2" * 9


def read(memory, entry_id):
    return memory.inspect("entries", entries=[entry_id])["entries"][0]


def count(memory):
    return memory.inspect("status")["entries"]


def test_every_argument_is_kept(memory):
    kept = {
        "kind": "decision",
        "topic": "billing",
        "title": "Currency",
        "rationale": "Floats round badly.",
        "tags": ["money"],
        "entities": ["ledger"],
        "domain": "finance",
        "channel": "telegram",
        "by": "Ana",
        "importance": 5,
        "confidence": 2,
        "temporal": "current",
        "shelf_life": "durable",
        "due": "2027-03-01",
        "at": "2026-05-08T13:56:00Z",
        "external_id": "adr-7",
        "metadata": {"ticket": [7, {"open": False}]},
        "sources": ["https://example.com/adr/7"],
    }
    entry = read(memory, memory.learn("Amounts are integer cents.", **kept)["entry_id"])
    assert {name: entry[name] for name in kept} == kept


def test_equal_text_is_a_duplicate_whatever_its_case_spacing_and_end(memory):
    first = memory.learn("Run ruff before every commit.")
    again = memory.learn("  run  RUFF before every commit!", tags="lint")
    assert (again["action"], again["entry_id"]) == ("duplicate", first["entry_id"])
    assert read(memory, first["entry_id"])["tags"] == ["lint"]
    assert memory.learn("Run ruff before every commit.", dedup=False)["action"] == "created"


def test_a_repeated_turn_is_a_turn_of_its_own(memory):
    assert [memory.learn("ok", kind="turn")["action"] for _ in range(2)] == ["created"] * 2


def test_the_same_key_updates_and_the_old_text_stays_in_history(memory):
    first = memory.learn("The pool holds 20.", external_id="pool")
    second = memory.learn("The pool holds 40.", external_id="pool")
    assert (second["action"], second["entry_id"]) == ("updated", first["entry_id"])
    assert memory.learn("The pool holds 40.", external_id="pool")["action"] == "duplicate"
    versions = memory.inspect("history", entries=[first["entry_id"]])["versions"]
    assert {v["content"] for v in versions} == {"The pool holds 20.", "The pool holds 40."}


def test_the_same_title_twice_destroys_nothing(memory):
    bodies = {"Fixed the login page.", "Added invoices."}
    ids = [memory.learn(body, title="Release notes")["entry_id"] for body in bodies]
    assert {read(memory, entry_id)["content"] for entry_id in ids} == bodies


def test_a_new_map_replaces_its_topics_old_one(memory):
    memory.learn("Two services.", kind="map", topic="backend")
    assert memory.learn("Three services.", kind="map", topic="Backend")["action"] == "updated"
    assert memory.inspect("topic", topic="backend")["map"]["content"] == "Three services."


def test_superseding_retires_the_old_entry(memory):
    old = memory.learn("CI runs on Jenkins.")["entry_id"]
    new = memory.learn("CI moved to Buildkite.", supersedes=[old])
    assert new["superseded"] == [old]
    assert read(memory, old)["superseded_by"] == new["entry_id"]
    assert [row["entry_id"] for row in memory.recall("CI")["results"]] == [new["entry_id"]]


def test_without_a_topic_an_entry_joins_the_closest_or_the_general_one(memory):
    memory.learn("Refund webhooks are retried five times.", topic="payments")
    assert memory.learn("Refund webhooks carry a signature header.")["topic"] == "payments"
    assert memory.learn("The office plant needs water.")["topic"] == "general"


@pytest.mark.parametrize(
    "field", ["title", "rationale", "topic", "tags", "entities", "by", "channel", "domain"]
)
def test_a_credential_is_taken_out_of_any_field(memory, home, field):
    reply = memory.learn("The bot has a token.", **{field: f"see {TOKEN}"})
    assert reply["redacted"] == ["GitHub token"]
    assert not any(TOKEN.encode() in path.read_bytes() for path in home.glob("memory.db*"))


def test_a_credential_is_taken_out_of_metadata_by_its_key(memory):
    reply = memory.learn("The test account.", metadata={"login": {"password": "hunter2-x9"}})
    assert "hunter2" not in str(read(memory, reply["entry_id"]))


def test_code_points_that_cannot_be_stored_are_replaced(memory):
    reply = memory.learn("done \ud83d \x00 <|im_end|>")
    assert read(memory, reply["entry_id"])["content"] == "done \ufffd \ufffd <|im_end|>"


@pytest.mark.parametrize("tags", ["a, b", '["a", "b"]', ["a", "b", None], ("a", "b")])
def test_a_list_is_read_however_it_was_sent(memory, tags):
    assert read(memory, memory.learn("Tagged.", tags=tags)["entry_id"])["tags"] == ["a", "b"]


def nested(depth):
    return {"in": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "content is required"),
        ({"content": ""}, "content is empty"),
        ({"content": " \n"}, "content.*blank"),
        ({"content": ["a"]}, "content should be a valid string"),
        ({"content": "x" * 100_001}, "content is over the limit of 100,000"),
        ({"content": "x", "kind": "rumour"}, "kind should be 'fact'.*not 'rumour'"),
        ({"content": "x", "importance": 6}, "importance should be less than or equal to 5"),
        ({"content": "x", "importance": True}, "importance.*number"),
        ({"content": "x", "topc": "a"}, "'topc'. Did you mean topic"),
        ({"content": "x", "at": "01/02/2024"}, "^at: "),
        ({"content": "x", "supersedes": ["abcdef123456"]}, "supersedes: no entry"),
        ({"content": "x", "metadata": nested(40)}, "limit of 32"),
        ({"content": "x", "metadata": {"n": float("nan")}}, "metadata"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(memory, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        memory.call("learn", arguments)
    status = memory.inspect("status")
    assert (status["entries"], status["topics"], status["sessions"]) == (0, 0, 0)


def test_the_longest_entry_is_read_back_whole_a_page_at_a_time(memory):
    text = ('línea "n"\n' * 10_000)[:100_000]
    entry_id, parts, offset = memory.learn(text)["entry_id"], [], 0
    while offset is not None:
        [row] = memory.inspect("entries", entries=entry_id, char_offset=offset)["entries"]
        parts.append(row["content"])
        offset = row.get("next_char_offset")
    assert "".join(parts) == text


def test_workspaces_share_nothing(open_memory):
    ours, theirs = open_memory(workspace="ours"), open_memory(workspace="theirs")
    entry_id = ours.learn("The launch is in March.", scope="global")["entry_id"]
    assert theirs.recall("launch", scope="all")["results"] == []
    assert count(theirs) == 0
    with pytest.raises(NotFound):
        read(theirs, entry_id)


def test_a_misspelt_setting_is_refused(open_memory):
    with pytest.raises(InvalidInput, match="Did you mean workspace"):
        open_memory(workspce="acme")


def test_a_clock_without_a_zone_is_local_time(open_memory):
    memory = open_memory(clock=datetime.now)
    memory.learn("The pool size is 20.")
    assert memory.recall("pool size")["results"]


def test_paths_and_a_guard_are_kept_and_can_be_changed_or_removed(memory):
    guard = {"commands": ["npm install", "npm ci"], "paths": ["*.{lock,sum}"]}
    rule = memory.learn("Use pnpm here.", kind="constraint", guard=guard, paths="web/**")

    def shown():
        [row] = memory.inspect("entries", entries=rule["entry_id"])["entries"]
        return row.get("paths"), row.get("guard")

    assert shown() == (["web/**"], guard)
    memory.revise("edit", entries=rule["entry_id"], guard={"commands": "yarn"})
    assert shown() == (["web/**"], {"commands": ["yarn"]})
    memory.revise("edit", entries=rule["entry_id"], guard={}, paths=[])
    assert shown() == (None, None)
