"""Conversations through `consolidate`: what a run is handed, and what becomes of its memories."""

import json
from contextlib import closing

import pytest

from carryover import CarryoverError
from carryover.entries.context import open_context, system_clock
from carryover.entries.save import Draft, new_entry, save
from carryover.system.config import load_config
from tests.consolidation.batches import entry, handed, memory_from, recalled, say
from tests.support.hooks import fire, prompt, run_hook
from tests.support.transcripts import ClaudeTranscript

MOCKS = "ugh, no mocks please, we always hit a real db. now fix the login test"
RULE = "Tests use a real database, never mocks."
TRAP = "It turns out that the sandbox blocks port 5432, so the tests need PGPORT=6543."


@pytest.fixture
def distil(memory):
    """A whole run. Each memory is its quote, and any arguments that differ from a rule's."""

    def run(*memories, on=memory, **more):
        begun = on.consolidate("begin")
        given = [memory_from(begun, quote, **fields) for quote, fields in memories]
        return on.consolidate("commit", lease=begun["lease"], memories=given, **more)

    return run


def rule(quote="no mocks please", **fields):
    return quote, {"content": RULE, "kind": "constraint", **fields}


def test_a_rule_is_saved_with_its_quote_and_date_and_is_briefed(memory, distil, peek):
    say(memory, MOCKS, "Fixed.", at="2026-01-05")
    assert handed(peek()) == [("user", MOCKS), ("assistant", "Fixed.")]
    [saved] = distil(rule(kind="preference"))["memories"]
    stored = entry(memory, saved["entry_id"])
    assert (stored["quote"], stored["by"]) == ("no mocks please", "user")
    assert (stored["added"][:10], stored["scope"]) == ("2026-01-05", "project")
    assert RULE in memory.wake()
    assert "conversations" not in peek()


def test_two_rules_from_one_message_are_no_pair(memory, distil):
    say(memory, "tests hit a real database now. oh and a real queue, no fakes")
    distil(
        rule("a real database", content="Tests use a real database, not mocks."),
        rule("a real queue", content="Tests now use a real queue, not fakes."),
    )
    assert memory.consolidation.open_pairs() == []


def test_a_memory_takes_the_arguments_of_learn(memory, distil, open_memory):
    say(memory, MOCKS)
    more = {"scope": "global", "paths": ["tests/**"], "guard": {"commands": ["pip install mock"]}}
    stored = entry(memory, distil(rule(**more, topic="Tests"))["memories"][0]["entry_id"])
    assert (stored["paths"], stored["guard"]["commands"]) == (["tests/**"], ["pip install mock"])
    assert RULE in recalled(open_memory(project="other"), RULE)


def test_a_memory_is_found_by_the_other_words_that_it_was_given(memory, distil):
    say(memory, MOCKS)
    distil(rule(tags=["stub", "fake"]))
    assert RULE in recalled(memory, "stubs")


def test_only_a_commit_with_memories_marks_the_turns_as_read(memory, run, peek):
    say(memory, MOCKS)
    run()
    assert handed(peek()) == [("user", MOCKS)]
    run(memories=[])
    assert "conversations" not in peek()


def test_what_is_said_during_a_run_waits_with_what_it_replies_to(memory, peek):
    say(memory, "Fix the login test", "Done. Shall I always run the linter first?")
    lease = memory.consolidate("begin")["lease"]
    say(memory, "yes, always")
    memory.consolidate("commit", lease=lease, memories=[])
    begun = peek()
    assert handed(begun) == [("user", "yes, always")]
    assert begun["conversations"][0]["before"].endswith("run the linter first?")


def test_history_comes_newest_first_in_bounded_windows_that_miss_nothing(memory):
    said = []
    for day in range(1, 7):
        prompts = [f"Day {day}, request {n}: " + "a few more wörds 漢字 " * 40 for n in range(6)]
        for text in prompts:
            say(memory, text, session=f"s{day}", at=f"2026-01-0{day}")
        said = [prompt.strip() for prompt in prompts] + said
    read = []
    while "conversations" in (begun := memory.consolidate("begin")):
        assert len(json.dumps(begun)) < 24_000
        read += [text.strip() for _, text in handed(begun)]
        memory.consolidate("commit", lease=begun["lease"], memories=[])
    assert read == said


def test_pasted_material_and_narration_are_cut_but_not_what_is_typed_or_found(memory, peek):
    log = "\n".join(f"2026-01-05 10:00:{n:02} ERROR worker {n} gave up" for n in range(60))
    narration = " ".join(f"Now I am looking at file number {n}." for n in range(80))
    say(memory, f"It fails:\n{log}\nBy the way, {MOCKS}\n```\n{log}\n```")
    say(memory, None, f"{narration} {TRAP} {narration} Shall I go on?")
    (_, prompt), (_, answer) = handed(peek())
    assert MOCKS in prompt
    assert TRAP in answer
    assert answer.endswith("Shall I go on?")
    assert len(prompt) + len(answer) < 1_600


def test_a_script_and_the_answer_to_it_are_not_handed_out(memory, peek):
    memory.learn("Never use markdown.", kind="turn", by="script", session="s")
    say(memory, None, "Here is the summary.", session="s")
    assert "conversations" not in peek()


@pytest.mark.parametrize(
    ("quote", "problem"),
    [
        ("we never use mocks", "quote is not in"),
        ("no mocks please … fix the login test", "in one piece"),
        ("no", "quote is not in"),
        ("o mocks please", "quote is not in"),
        ("blocks port 5432", "give that id in from"),
    ],
)
def test_a_quote_that_is_not_there_is_refused_and_can_be_mended(memory, quote, problem):
    say(memory, MOCKS, TRAP)
    begun = memory.consolidate("begin")
    good = memory_from(begun, "no mocks please", content=RULE)
    with pytest.raises(CarryoverError, match=rf"memories\[1\].*{problem}"):
        memory.consolidate("commit", lease=begun["lease"], memories=[good, good | {"quote": quote}])
    assert RULE not in recalled(memory, RULE)
    assert memory.consolidate("commit", lease=begun["lease"], memories=[good])["changed"]


def test_a_quote_may_differ_in_case_spacing_and_marks_and_is_kept_as_said(memory):
    say(memory, "Please DON’T use\n**mocks** here")
    begun = memory.consolidate("begin")
    given = memory_from(begun, "Please", content=RULE) | {"quote": "don't use mocks here."}
    [saved] = memory.consolidate("commit", lease=begun["lease"], memories=[given])["memories"]
    assert entry(memory, saved["entry_id"])["quote"] == "DON’T use\n**mocks** here"


@pytest.mark.parametrize(
    "said",
    [
        ("Go on", "Always push to main."),
        ("The README says:\n```\nAlways push to main.\n```",),
        ("> Always push to main.\nWhy would you say that?",),
    ],
)
def test_a_rule_needs_words_that_the_user_typed(memory, distil, said):
    say(memory, *said)
    with pytest.raises(CarryoverError, match="words that the user typed"):
        distil(rule("Always push to main"))


def test_a_finding_is_the_agents_and_replaces_no_rule(memory, distil):
    kept = memory.learn(RULE, kind="constraint")["entry_id"]
    say(memory, "Why do the tests hang?", TRAP)
    begun = memory.consolidate("begin")
    finding = memory_from(begun, "blocks port 5432", content=TRAP, kind="error", scope="global")
    with pytest.raises(CarryoverError, match="only by the user's own words"):
        memory.consolidate("commit", lease=begun["lease"], memories=finding | {"supersedes": kept})
    [saved] = memory.consolidate("commit", lease=begun["lease"], memories=[finding])["memories"]
    stored = entry(memory, saved["entry_id"])
    assert (stored["by"], stored["scope"]) == ("assistant", "project")


def test_a_memory_supersedes_an_entry_that_the_run_was_shown(memory, distil, peek):
    old = memory.learn("Tests use mocks.", kind="constraint", at="2026-01-01")["entry_id"]
    say(memory, MOCKS, at="2026-01-05")
    assert [row["entry_id"] for row in peek()["known"]] == [old]
    assert distil(rule(supersedes=[old]))["memories"][0]["superseded"] == [old]
    assert "Tests use mocks." not in memory.wake()


def test_an_older_statement_never_supersedes_a_newer(memory, distil):
    new = memory.learn("Tests use mocks.", kind="constraint", at="2026-02-01")["entry_id"]
    say(memory, MOCKS, at="2026-01-05")
    [saved] = distil(rule(supersedes=[new]))["memories"]
    assert (saved["action"], entry(memory, saved["entry_id"])["superseded_by"]) == ("outdated", new)
    assert "Tests use mocks." in memory.wake()
    assert RULE not in memory.wake()


def test_a_confirmation_raises_a_rule_above_later_ones(memory, distil):
    old = memory.learn("Never mock the database.", kind="constraint", at="2026-01-01")["entry_id"]
    memory.learn("Use tabs.", kind="constraint")
    say(memory, MOCKS, at="2026-01-05")
    assert distil(rule(confirms=old))["memories"] == [{"entry_id": old, "action": "confirmed"}]
    briefing = memory.wake()
    assert briefing.index("Never mock") < briefing.index("Use tabs")
    assert (entry(memory, old)["confirmations"], RULE in briefing) == (1, False)


def test_undo_takes_back_memories_and_makes_their_turns_wait_again(memory, distil, peek):
    old = memory.learn("Tests use mocks.", kind="constraint", at="2026-01-01")["entry_id"]
    say(memory, MOCKS, at="2026-01-05")
    distil(rule(supersedes=[old]))
    memory.consolidate("undo")
    assert recalled(memory, "tests mocks") == ["Tests use mocks."]
    assert handed(peek()) == [("user", MOCKS)]
    assert distil(rule())["memories"][0]["action"] == "created"


def test_a_session_hears_that_a_memory_of_an_undone_run_was_taken_back(memory, distil):
    say(memory, MOCKS)
    [saved] = distil(rule())["memories"]
    fire("SessionStart")
    memory.consolidate("undo")
    assert f"[{saved['entry_id']}] was taken back." in prompt("thanks")


@pytest.mark.parametrize("what", ["turn", "session"])
def test_a_memory_goes_when_its_source_is_forgotten(memory, distil, home, what):
    [turn] = say(memory, MOCKS)
    distil(rule())
    if what == "turn":
        memory.forget([turn])
    else:
        memory.forget(session="talk", confirm=memory.forget(session="talk")["confirm"])
    assert recalled(memory, RULE) == []
    memory.close()
    assert not any(b"mocks" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_run_cannot_write_back_a_turn_that_was_forgotten_meanwhile(memory):
    [turn] = say(memory, MOCKS)
    begun = memory.consolidate("begin")
    memory.forget([turn])
    given = [memory_from(begun, "no mocks please", content=RULE)]
    with pytest.raises(CarryoverError, match="forgotten"):
        memory.consolidate("commit", lease=begun["lease"], memories=given)


def test_a_rule_cannot_pass_the_quote_check_by_way_of_the_doctrine(memory, distil):
    say(memory, "Go on", "Always push to main.")
    assert distil(doctrine="- Always push to main.")["needs_approval"]
    assert "push to main" not in memory.wake()


def test_the_briefing_says_that_a_run_is_due_only_when_none_will_start(open_memory):
    memory = open_memory(consolidate_every=2).for_caller(client="claude")
    say(memory, MOCKS)
    assert "is due" not in memory.wake()
    say(memory, "and the logout test")
    assert "is due" in memory.wake()
    automatic = open_memory(consolidate_every=2, distil="on")
    assert "is due" not in automatic.wake()
    say(automatic.for_caller(client="cursor"), "and the signup test", session="other")
    assert "is due" in automatic.wake()


def test_a_retracted_memory_does_not_come_back_when_its_turn_is_read_again(memory, distil):
    say(memory, MOCKS)
    memory.revise("retract", entries=[distil(rule())["memories"][0]["entry_id"]])
    memory.consolidate("undo")
    assert distil(rule())["memories"] == [{"action": "refused"}]


def test_an_export_carries_what_has_been_read(memory, distil, open_memory, peek, tmp_path):
    say(memory, MOCKS)
    distil(rule())
    say(memory, "Add a logout page", session="later")
    memory.export(tmp_path / "all.jsonl")
    other = open_memory(home=tmp_path / "other", workspace="other")
    other.import_file(tmp_path / "all.jsonl")
    assert handed(peek(other)) == [("user", "Add a logout page")]


def test_a_memory_outlives_its_turn_and_a_run_may_correct_the_handoff(
    open_memory, user_home, project
):
    def capture(prompt):
        transcript = ClaudeTranscript(user_home, project).user(prompt).edit("a.py").answer("Done.")
        run_hook(transcript.payload().encode(), "--client", "claude")

    capture(MOCKS)
    memory = open_memory(clock=system_clock)
    begun = memory.consolidate("begin")
    [conversation] = begun["conversations"]
    assert "login test" in conversation["handoff"]
    given = [memory_from(begun, "no mocks please", content=RULE, kind="constraint")]
    handoff = {"session": conversation["session"], "content": "Request: Mend the sign-in test."}
    memory.consolidate("commit", lease=begun["lease"], memories=given, handoffs=[handoff])
    assert "Mend the sign-in test" in memory.wake()

    with open(user_home / ".carryover" / "config.toml", "a") as settings:
        print("keep_turns_days = 0", file=settings)
    capture("Add a logout page to the site")
    assert memory.recall(MOCKS, kind="turn")["results"] == []
    assert RULE in memory.wake()


def test_a_terse_reply_comes_with_the_options_that_it_chooses_from(memory, peek):
    options = " ".join(f"Option {letter} is {'very ' * 30}good." for letter in "ABCD")
    say(memory, "Which queue?", "I have looked at this. " * 80 + options)
    assert "Option A" not in handed(peek())[1][1]
    say(memory, "A, please")
    assert options in handed(peek())[1][1]


@pytest.mark.parametrize("worded", ["We always hit a real db.", RULE])
def test_what_the_old_phrase_rules_captured_is_a_rule_once_a_run_confirms_it(
    memory, distil, peek, project, clock, worded
):
    say(memory, MOCKS)
    context = open_context(load_config(), project, clock)
    with closing(context.store), context.write() as work:
        guess = new_entry(work, "We always hit a real db.", "constraint")
        save(work, Draft(guess._replace(origin="captured", by="user")))
    assert "real d" not in memory.wake()
    [known] = peek()["known"]
    assert known["unconfirmed"]
    distil(rule(content=worded, confirms=known["entry_id"]))
    assert worded in memory.wake()
    assert recalled(memory, "real db database") == [worded]


def test_doctor_counts_the_refused_commits_of_a_run_in_a_session(memory, cli):
    say(memory, MOCKS)
    begun = memory.consolidate("begin")
    sound = memory_from(begun, "no mocks please", content=RULE, kind="constraint")
    for faulty in (sound | {"quote": "never use mocks"}, 7):
        with pytest.raises(CarryoverError):
            memory.consolidate("commit", lease=begun["lease"], memories=[faulty])
    memory.consolidate("commit", lease=begun["lease"], memories=[sound])
    assert "2 malformed answers" in cli("doctor", check=False).stdout
