import pytest

from carryover import InvalidInput

MEMORIES = [{"content": "Tokens expire after an hour.", "topic": "auth"}, "The logo is green."]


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
