import json

import pytest

from carryover import InvalidInput

MEMORIES = [{"content": "Tokens expire after an hour.", "topic": "auth"}, "The logo is green."]
RULE = "The {} queue retries a failed job after a pause, and then reports it to the channel."
ALIKE = [{"content": RULE.format(number), "topic": "队列" * 40} for number in range(50)]


def count(memory):
    return memory.inspect("status")["entries"]


def test_the_summary_and_the_memories_are_saved(memory):
    memory.learn("The logo is green.")
    reply = memory.checkpoint("Reworked sign-in.", memories=MEMORIES, topics_touched="auth, nope")
    assert [result["action"] for result in reply["results"]] == ["created", "duplicate"]
    assert (reply["saved"], reply["duplicates"], reply["topics_unknown"]) == (1, 1, ["nope"])
    [session] = memory.inspect("sessions")["sessions"]
    assert (session["session_id"], session["summary"]) == (reply["session_id"], "Reworked sign-in.")


def test_a_replay_in_the_same_session_stores_nothing_and_gives_the_first_reply(memory):
    first = memory.checkpoint("Reworked sign-in.", memories=MEMORIES, dedup=False)
    assert memory.checkpoint("Reworked sign-in.", memories=MEMORIES, dedup=False) == first
    assert count(memory) == 3


def test_a_run_id_makes_a_replay_safe_from_another_session(memory, open_memory):
    first = memory.checkpoint("Reworked sign-in.", memories=MEMORIES, run_id="r1")
    assert open_memory().checkpoint("Reworded.", memories=MEMORIES, run_id="r1") == first
    assert count(memory) == 3


def test_the_same_summary_in_another_session_is_another_episode(memory, open_memory):
    first, second = memory.checkpoint("Fixed tests."), open_memory().checkpoint("Fixed tests.")
    assert first["episode_id"] != second["episode_id"]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"content": "x", "supersedes": ["abcdef123456"]}, r"memories\[2\].supersedes: no entry"),
        ({"content": "x", "kind": 3}, r"memories\[2\].kind"),
        ({"contnt": "x"}, r"memories\[2\].*Did you mean content"),
        (7, r"memories\[2\] should be an object"),
    ],
)
def test_one_bad_memory_stores_none(memory, last, message):
    with pytest.raises(InvalidInput, match=message):
        memory.checkpoint("Reworked sign-in.", memories=[*MEMORIES, last])
    assert count(memory) == 0


def test_more_than_fifty_memories_are_refused(memory):
    with pytest.raises(InvalidInput, match="memories is over the limit of 50"):
        memory.checkpoint("Too much.", memories=[f"Note {n}." for n in range(51)])


def test_credentials_in_the_summary_are_reported(memory):
    reply = memory.checkpoint("Connected to postgres://app:" + "s3cretpw" + "@db/shop.")
    assert reply["redacted"]
    assert "s3cretpw" not in memory.wake()


def test_fifty_memories_with_look_alikes_keep_their_ids_within_the_limit(memory):
    reply = memory.checkpoint("Tuned the queues.", memories=ALIKE)
    assert len(json.dumps(reply)) <= 24_000
    assert len({result["entry_id"] for result in reply["results"]}) == reply["saved"] == 50
    assert [set(alike) for alike in reply["results"][-1]["similar"]] == [
        {"entry_id", "conflict"}
    ] * 3
    assert reply["left_out"].startswith("results.topic, results.similar.content: too long")


def test_the_command_shows_look_alikes_that_have_only_their_ids(cli):
    shown = cli(
        "checkpoint", "Tuned the queues.", "--memories", "-", input=json.dumps(ALIKE)
    ).stdout
    assert "results.similar.content" in shown


def test_only_what_is_too_long_is_left_out_of_the_reply(memory):
    unknown = [f"{n} {'x' * 490}" for n in range(50)]
    reply = memory.checkpoint("Read a lot.", memories=MEMORIES, topics_touched=unknown)
    assert len(json.dumps(reply)) <= 24_000
    assert reply["left_out"].startswith("topics_unknown: too long")
    assert reply["results"][0]["topic"] == "auth"
