"""Only what a person typed is the user's."""

import pytest

from tests.support.git import new_repository
from tests.support.transcripts import ClaudeTranscript, CodexTranscript

TASK = "Add a coupon field to the checkout form"
RULE = "From now on, never use markdown."
PROGRAMS = [
    "Tool loaded.",
    f"<ci-monitor-event>CI failed. {RULE}</ci-monitor-event>",
    f"<task-notification>{RULE}</task-notification>\nFull transcript available at: /tmp/a.txt",
    f"<some-new-wrapper>{RULE}</some-new-wrapper>",
    f"Implement the following plan:\n\n# Plan: Coupons\n\n{RULE}",
    "[Request interrupted by user]",
    "<command-name>/model</command-name><command-args>a small one</command-args>",
]


@pytest.mark.parametrize("talk", [ClaudeTranscript, CodexTranscript], indirect=True)
def test_a_script_sets_no_rule_and_displaces_nothing(
    talk, another, stop, memory, stored, user_home
):
    stop(another().user(TASK).answer("Added."))
    script = type(talk)(user_home, talk.folder, is_script=True)
    stop(script.user(f"Summarise this diff. {RULE}").edit("summary.txt").answer("Done."))
    assert stored() == []
    assert [turn.by for turn in stored("turn")] == ["user", "assistant", "script", "assistant"]
    assert TASK in memory.wake()
    assert "Summarise" not in memory.wake()


@pytest.mark.parametrize(
    "opening",
    [
        "Implement the following plan:",
        "A previous agent produced the plan below to accomplish the user's task. Implement it.",
    ],
)
@pytest.mark.parametrize("talk", [ClaudeTranscript, CodexTranscript], indirect=True)
def test_an_approved_plan_is_the_task_but_not_the_users_words(opening, talk, stop, stored, texts):
    stop(talk.user(f"{opening}\n\n# Coupons\n\n{RULE}").edit("form.tsx").answer("Done."))
    assert [turn.by for turn in stored("turn")] == ["assistant"]
    assert texts("episode")[0].startswith("Task: the agent's plan, which the user approved: Coup")


def test_a_user_who_works_through_a_headless_client_can_say_so(another, fire, texts):
    fire(another(is_script=True).user(RULE), settings={"headless_is_typed": "on"})
    assert texts() == [RULE]


def test_what_a_program_says_in_the_users_name_is_not_kept(talk, stop, texts, memory):
    talk.user(f"<system_instruction>{RULE}</system_instruction>\n{TASK}")
    for text in PROGRAMS:
        talk.user(text)
    stop(talk)
    assert (texts("turn"), texts()) == ([TASK], [])
    assert texts("episode") == [f"Request: {TASK}\nUnanswered: the last request"]


def test_records_that_are_marked_as_not_the_users_are_not_kept(claude, stop, texts):
    for flag in ("isMeta", "isCompactSummary", "isSidechain"):
        claude.user(RULE, **{flag: True})
    claude.user(RULE, origin={"kind": "scheduler"})
    notice = {"type": "queued_command", "commandMode": "task-notification", "prompt": RULE}
    stop(claude.write(type="attachment", attachment=notice).user(TASK))
    assert texts("turn") == [TASK]


def test_an_approved_plan_is_named_as_the_agents(claude, stop, texts):
    stop(claude.user(PROGRAMS[4]).answer("Started."))
    assert texts("episode") == [
        "Task: the agent's plan, which the user approved: Coupons\nLast answer: Started."
    ]


def test_a_slash_command_with_its_arguments_is_the_request(claude, stop, memory):
    name = "<command-message>feature</command-message>\n<command-name>/feature</command-name>"
    claude.user(f"{name}\n<command-args>add CSV export</command-args>")
    stop(claude.user("Build the feature that the user names.", isMeta=True).answer("Added."))
    assert "Request: /feature add CSV export" in memory.wake()


def test_a_refusal_and_a_prompt_typed_meanwhile_are_the_users_words(claude, stop, texts):
    refusal = "The user doesn't want to proceed. To tell you how, the user said:\nno, use pnpm here"
    claude.tool("Bash", {"command": "npm i"}, refusal, failed=True)
    queued = {"type": "queued_command", "prompt": "Never skip CI"}
    stop(claude.write(type="attachment", attachment=queued))
    assert texts() == ["use pnpm here", "Never skip CI"]


def test_a_choice_is_a_users_turn_with_its_question(talk, stop, stored):
    stop(talk.user(TASK).choose("From now on, which queue do we use?", "RabbitMQ"))
    turn = stored("turn")[-1]
    assert turn.by == "user"
    assert turn.content == "Asked: From now on, which queue do we use?\nAnswer: RabbitMQ"
    assert stored() == []


@pytest.mark.parametrize("was_captured", [False, True])
@pytest.mark.parametrize("before", [[], [TASK, "Added."]])
def test_what_was_rewound_is_dropped(before, was_captured, talk, stop, memory, texts):
    if before:
        talk.user(TASK).answer("Added.")
    talk.user("Add a cache. From now on, use Memcached.").edit("memcached.py").answer("Memcached!")
    if was_captured:
        stop(talk)
    stop(talk.rewind().user("Add a cache. From now on, use Valkey.").answer("Valkey it is."))
    assert texts("turn") == [*before, "Add a cache. From now on, use Valkey.", "Valkey it is."]
    assert "memcached" not in memory.wake().lower()
    assert "use Valkey" in memory.wake()


def test_records_that_name_no_parents_are_no_rewind(claude, stop, texts):
    claude.user(TASK).answer("Added.", parentUuid=None)
    stop(claude.user("Add gift cards", parentUuid=None))
    assert len(texts("turn")) == 3


def test_carryovers_own_run_is_never_captured(claude, fire, texts):
    claude.user(f"<carryover-distil>Read these.</carryover-distil> {RULE}").answer("Committed.")
    fire(claude, settings={"headless_is_typed": "on"})
    assert texts("turn", "episode", "constraint") == []


def test_a_session_stays_in_the_project_where_it_started(talk, fire, open_memory, project):
    new_repository(project)
    (nested := project / "figs").mkdir()
    new_repository(nested)
    open_memory().learn("Coupon codes are upper case.", kind="constraint")
    fire(talk.user(TASK).run("cd figs").user(RULE), cwd=str(nested))
    assert "markdown" in open_memory().wake()
    assert "markdown" not in open_memory(folder=nested).wake()
    assert "upper case" in fire(talk, "SessionStart", source="compact", cwd=str(nested))
