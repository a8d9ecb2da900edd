from tests.support.transcripts import ClaudeTranscript, CodexTranscript

TASK = "Add a coupon field to the checkout form"


def test_a_session_has_one_handoff_which_the_briefing_shows(talk, stop, memory, texts):
    stop(talk.user(TASK).edit("src/form.tsx").answer("The field is in."))
    talk.user("thanks").user("Now validate the code").edit("src/rules.ts")
    stop(talk.run("pnpm test", "Error: no such coupon", 1).answer("One test fails."))
    assert texts("episode") == [
        f"Request: {TASK}\nThen: Now validate the code\n"
        "Files touched: src/form.tsx, src/rules.ts\n"
        "Still failing: `pnpm test` failed with: Error: no such coupon\n"
        "Last answer: One test fails."
    ]
    assert TASK in memory.wake()


def test_the_longest_handoff_fits_in_a_briefing(claude, stop, memory):
    for number in range(30):
        claude.user(f"Task {number} " * 200).edit(f"{'deep/' * 40}{number}.py").answer("a " * 900)
    stop(claude.run(f"make {'x' * 300}", "Error: " + "y " * 300, 1))
    assert "Request: Task 0" in memory.wake()


def test_the_last_answer_may_come_from_the_hook(claude, stop, texts):
    stop(claude.user(TASK), last_answer="Done <private>by hand</private>")
    assert texts("episode") == [f"Request: {TASK}\nLast answer: Done […]"]


def test_a_checkpoint_replaces_the_handoff_until_there_is_new_work(
    talk, stop, memory, texts, clock
):
    stop(talk.user(TASK).answer("Started."))
    talk.user("Finish it and wrap up")
    clock.advance(minutes=10)
    memory.checkpoint("Coupons are in.", session=f"{talk.client}:{talk.session}")
    stop(talk.answer("Saved."))
    stop(talk.user("thanks!").answer("Any time."))
    assert texts("episode") == ["Coupons are in."]
    stop(talk.user("Add gift cards too").answer("On it."))
    assert "gift cards" in memory.wake()


def test_a_checkpoint_from_a_server_that_cannot_name_the_session_does_too(
    talk, stop, memory, texts
):
    stop(talk.user(TASK).answer("Started."))
    memory.checkpoint("Coupons are in.")
    stop(talk.user("Finish it and wrap up").checkpoint().answer("Saved."))
    assert texts("episode") == ["Coupons are in."]


def test_the_task_survives_a_chain_of_continues_and_small_talk(stop, memory, user_home, project):
    stop(ClaudeTranscript(user_home, project).user(TASK).edit("form.tsx"))
    stop(CodexTranscript(user_home, project).user("continue").edit("api.ts").answer("Halfway."))
    stop(ClaudeTranscript(user_home, project).user("hi").answer("Hello!"))
    assert f"{TASK} Files touched: form.tsx, api.ts Last answer: Halfway." in memory.wake()


def test_forgetting_a_turn_erases_the_handoff_that_quotes_it(claude, stop, memory, stored):
    stop(claude.user("Look into zorbflux").answer("Looking."))
    memory.forget(stored("turn")[0].id)
    stop(claude.user(TASK))
    assert "zorbflux" not in memory.wake()
    assert TASK in memory.wake()
