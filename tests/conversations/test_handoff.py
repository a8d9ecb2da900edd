from datetime import UTC, datetime

import pytest

from tests.support.git import git, new_repository
from tests.support.transcripts import CodexTranscript

TASK = "Add a coupon field to the checkout form"


def test_a_handoff_has_what_a_colleague_needs_on_lines_of_its_own(talk, stop, memory, project):
    new_repository(project)
    git(project, "switch", "-c", "coupons")
    stop(talk.user("Rename the basket to cart").edit("cart.ts").answer("Renamed."))
    talk.user(TASK).todos(Field="completed", Validation="in_progress", Manual="pending")
    talk.edit("form.tsx").answer("The field is in.").user("thanks").user("also trim the spaces")
    stop(talk.run("pnpm test", "Error: no such coupon", 1).answer("One test fails."))
    first, *rest = memory.wake().partition("## Last session\n")[2].splitlines()[:-1]
    assert first.startswith(f"- Request: {TASK} (")
    assert [line.removeprefix("  ") for line in rest] == [
        "Then: also trim the spaces",
        "Earlier: Rename the basket to cart",
        "Done: Field",
        "To do: Validation; Manual",
        "Still failing: `pnpm test` failed with: Error: no such coupon",
        "Last answer: One test fails.",
        "Branch: coupons",
        "Files: form.tsx, cart.ts",
    ]


@pytest.mark.parametrize(
    "later",
    [
        "commit and push it to a new branch called coupons",
        "Did the browser tests pass?",
        "yes, in blue",
    ],
)
def test_a_step_of_the_task_is_no_new_task(later, claude, stop, texts):
    stop(claude.user(TASK).answer("Added.").user(later).edit("form.css").answer("Done."))
    assert texts("episode")[0].startswith(f"Request: {TASK}\nThen: {later}")


def test_a_terse_request_comes_with_what_it_answers(claude, stop, texts):
    claude.user("What is wrong with the cart?").answer("1. Rounding. 2. Stale totals.")
    stop(claude.user("Fix issue 12").answer("Fixed."))
    assert texts("episode")[0].startswith("Request: Fix issue 12\nIn reply to: 1. Rounding.")


def test_tasks_that_are_made_and_updated_one_by_one_are_followed(claude, stop, texts):
    claude.user(TASK)
    for number, subject in enumerate(["Field", "Manual", "Animation"], 1):
        claude.tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully")
    stop(claude)
    claude.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    stop(claude.tool("TaskUpdate", {"taskId": "3", "status": "deleted"}))
    assert "Done: Field\nTo do: Manual\n" in texts("episode")[0]


def test_the_longest_handoff_fits_in_a_briefing(claude, stop, memory):
    for number in range(30):
        claude.user(f"Add part {number} of the shop " * 200).edit(f"{'deep/' * 40}{number}.py")
        claude.answer("a " * 900)
    for step in range(4):
        claude.user(f"also step {step} " * 30).answer("b " * 900)
    claude.todos(**{f"{n} {'c' * 200}": ("pending", "completed")[n % 2] for n in range(40)})
    stop(claude.run(f"make {'x' * 300}", "Error: " + "y " * 300, 1))
    assert "Request: Add part 29" in memory.wake()
    assert "Still failing" in memory.wake()


def test_the_last_answer_may_come_from_the_hook(claude, stop, texts):
    stop(claude.user(TASK), last_assistant_message="Done <private>by hand</private>")
    assert texts("episode") == [f"Request: {TASK}\nLast answer: Done […]"]


def test_a_checkpoint_replaces_the_handoff_until_there_is_new_work(talk, stop, open_memory, texts):
    memory = open_memory(clock=lambda: datetime.now(UTC))
    stop(talk.user(TASK).answer("Started."))
    talk.user("Finish it and wrap up")
    memory.checkpoint("Coupons are in.", session=f"{talk.client}:{talk.session}")
    stop(talk.answer("Saved."))
    stop(talk.user("thanks!").answer("Any time."))
    assert texts("episode") == ["Coupons are in."]
    stop(talk.user("Add gift cards too").answer("On it."))
    assert "Request: Add gift cards" in memory.wake()


def test_a_checkpoint_from_a_server_that_cannot_name_the_session_does_too(
    talk, stop, memory, texts
):
    stop(talk.user(TASK).answer("Started."))
    memory.checkpoint("Coupons are in.")
    stop(talk.user("Finish it and wrap up").call("checkpoint").answer("Saved."))
    assert texts("episode") == ["Coupons are in."]


def test_the_task_survives_a_continue_small_talk_and_a_passing_question(
    another, stop, memory, user_home, project
):
    stop(another().user(TASK).todos(Manual="pending").edit("form.tsx"))
    stop(CodexTranscript(user_home, project).user("continue").edit("api.ts").answer("Halfway."))
    stop(another().user("hi").answer("Hello!"))
    stop(another().user("What is the capital of Peru?").answer("Lima."))
    last, _, others = memory.wake().partition("## Other recent sessions")
    for text in (f"Request: {TASK}", "To do: Manual", "Halfway.", "Files: api.ts, form.tsx"):
        assert text in last
    assert "Peru" in others
    assert "Hello" not in last + others


def test_the_sessions_before_the_last_have_a_line_each(another, stop, memory):
    for number in range(5):
        stop(another().user(f"Add the feature number {number}").answer(f"Answer {number}."))
    briefing = memory.wake()
    assert [f"number {n}" in briefing for n in range(5)] == [False, True, True, True, True]
    assert [f"Answer {n}" in briefing for n in range(5)] == [False] * 4 + [True]


def test_a_compacted_session_is_briefed_with_its_own_task_first(claude, another, fire):
    fire(claude.user(TASK).answer("Started."))
    fire(another().user("Migrate the mailer to SES").answer("Migrated."))
    briefing = fire(claude, "SessionStart", source="compact")
    assert f"## This session so far\n- Request: {TASK}" in briefing
    assert briefing.index(TASK) < briefing.index("mailer")


def test_forgetting_a_turn_erases_the_handoff_that_quotes_it(claude, stop, memory, stored):
    stop(claude.user("Look into zorbflux").answer("Looking."))
    memory.forget(stored("turn")[0].id)
    stop(claude.user(TASK))
    assert "zorbflux" not in memory.wake()
    assert TASK in memory.wake()
