"""`recall` also searches what was said."""

import json

import pytest

WISH = "Please keep the invoice numbers free of gaps, since the auditors count them."
QUESTION = "Why must invoice numbers have no gaps?"
FILLER = "The build is green and nothing else has changed. " * 30


def say(memory, content, by="user", **options):
    return memory.learn(content, kind="turn", by=by, **options)["entry_id"]


def test_what_was_only_said_is_an_answer_with_who_and_when(memory, cli):
    assert "said" not in memory.recall(QUESTION)
    turn = say(memory, WISH, at="2025-03-04")
    say(memory, "Is the office open on Friday?", at="2025-01-01")
    reply = memory.recall(QUESTION)
    assert reply["said"] == [
        {"entry_id": turn, "content": WISH, "by": "user", "added": "2025-03-04", "match": "strong"}
    ]
    assert (reply["results"], "no_answer" in reply) == ([], False)
    assert "unchecked" in reply["hint"]
    assert "auditors" in cli("recall", QUESTION).stdout


def test_an_unrelated_question_has_no_answer_and_no_excerpts(memory):
    say(memory, WISH)
    reply = memory.recall("Which font does the logo use?")
    assert (reply["no_answer"], "said" in reply) == (True, False)


def test_the_agents_many_words_do_not_drown_the_users(memory):
    turn = say(memory, WISH)
    for number in range(60):
        say(memory, f"Invoice numbers must have no gaps, and step {number} is why.", "assistant")
    said = memory.recall(QUESTION)["said"]
    assert said[0]["entry_id"] == turn
    assert [row["by"] for row in said[1:]] == ["assistant"] * 5


def test_a_long_turn_is_cut_to_whole_words_around_the_match(memory):
    say(memory, f"{FILLER}{WISH} {FILLER}", "assistant")
    [row] = memory.recall(QUESTION)["said"]
    assert WISH in row["content"]
    assert len(row["content"]) <= 500 < row["content_chars"]
    assert set(row["content"].split()) <= {*FILLER.split(), *WISH.split()}


@pytest.mark.parametrize("options", [{"kind": "turn"}, {"since": "2025-04-01"}])
def test_filters_hold_for_what_was_said(memory, options):
    say(memory, WISH, at="2025-03-04")
    assert "said" not in memory.recall(QUESTION, **options)


def test_other_projects_talk_comes_only_when_asked_for(memory):
    say(memory, WISH, project="name:other")
    say(memory, f"At home: {WISH}", scope="global", project="name:other")
    assert "said" not in memory.recall(QUESTION)
    assert json.dumps(memory.recall(QUESTION, scope="all")["said"]).count("auditors") == 2
