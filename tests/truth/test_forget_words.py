"""Forgetting takes the words out of everything that has them, and nothing else."""

from datetime import UTC, datetime

import pytest

from carryover import InvalidInput
from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript
from tests.truth.rows import files_holding, save, texts, whole

MARKER = "zyxquokka"
RULE = f"Never deploy the {MARKER} service on a Friday."
TASK = "Add a coupon field to the checkout form"


@pytest.fixture
def clock():
    """Hooks are processes of their own, on the real time."""
    return lambda: datetime.now(UTC)


@pytest.fixture
def talk(user_home, project):
    def talk(*exchanges, folder=project):
        transcript = ClaudeTranscript(user_home, folder)
        for prompt, answer in exchanges:
            run_hook(transcript.user(prompt).edit("form.py").answer(answer).payload().encode())
        return transcript

    return talk


def turns(memory):
    rows = memory.inspect("recent", limit=100)["entries"]
    return sorted(row["content"] for row in rows if row["kind"] == "turn")


def by_text(memory, text):
    return memory.forget(text=text, confirm=memory.forget(text=text)["confirm"])


def test_a_rule_leaves_every_conversation_that_had_it(memory, talk, cli, home):
    talk((f"{TASK}. {RULE}", f"Noted: no Friday releases for {MARKER}. The field is in."))
    talk(
        (f"On Fridays never deploy the {MARKER} service, and rename the coupon table", "Renamed."),
        ("Now write tests for the coupon table", "Written."),
    )
    entry = save(memory, RULE, kind="constraint")

    reply = memory.forget([entry])

    assert reply["cut_from"] >= 3
    assert MARKER not in memory.wake() + cli("export").stdout
    assert files_holding(home, MARKER) == []
    left = " ".join(turns(memory))
    for rest in (TASK, "The field is in.", "rename the coupon table", "Now write tests"):
        assert rest in left


def test_the_words_of_the_prompt_that_an_agent_saved_in_its_own_go_too(memory, talk, home):
    talk((f"btw our biggest customer is {MARKER}. {TASK}.", "Done."))
    memory.forget([save(memory, f"{MARKER} brings in most of the revenue.")])
    assert files_holding(home, MARKER) == []
    assert TASK in " ".join(turns(memory))


@pytest.mark.parametrize(
    "other",
    [
        "The tax service is restarted every night by cron.",
        "Is the mail service up?",
        "The mail service logs to syslog, and the cache is restarted every night by cron.",
    ],
)
def test_a_turn_that_says_something_else_stays_whole(memory, talk, other):
    entry = save(memory, "The mail service is restarted every night by cron.")
    talk((other, "I see."))
    memory.forget([entry])
    assert other in turns(memory)


def test_a_turn_with_another_value_stays_whole(memory, talk):
    entry = save(memory, "The staging warehouse pool holds 20 connections.")
    talk(("The staging warehouse pool holds 40 connections.", "I see."))
    assert len(memory.forget([entry])["still_in"]) >= 1
    assert "The staging warehouse pool holds 40 connections." in turns(memory)


def test_a_script_without_spaces_loses_only_the_statement(memory, talk):
    talk(("請修正登入頁面。審計安排在三月進行。然後執行測試。", "好的。"))
    by_text(memory, "審計安排在三月進行")
    assert "請修正登入頁面。[forgotten]。然後執行測試。" in turns(memory)


def test_what_it_superseded_and_what_may_be_a_copy_take_one_more_step(memory, home):
    first = save(memory, f"The code name was {MARKER} at first.")
    second = save(memory, f"The code name is {MARKER} two.", supersedes=[first])
    third = save(memory, f"The code name is {MARKER} three.", supersedes=[second])
    copy = save(memory, f"We call it {MARKER} three, its code name.", dedup=False)
    memory.learn("The logo is green.")

    still_in = memory.forget([third])["still_in"]

    assert sorted(still_in) == sorted([first, second, copy])
    memory.forget(still_in)
    assert files_holding(home, MARKER) == []
    assert texts(memory.recall("logo")) == ["The logo is green."]


def test_forgetting_by_text_is_a_dry_run_first(memory, talk, home):
    talk((f"The {MARKER} audit is in March. {TASK}.", "Done."))
    memory.learn(f"The {MARKER} audit is in March.")
    memory.learn(f"Invoices are kept for ten years. The {MARKER} audit is in March.")

    dry_run = memory.forget(text=f"the {MARKER} audit is in march")

    assert (dry_run["removed"], dry_run["would_remove"]) == (0, 1)
    assert dry_run["sample"][0] == f"The {MARKER} audit is in March."
    assert files_holding(home, MARKER)
    with pytest.raises(InvalidInput, match="confirm"):
        memory.forget(text="Invoices are kept for ten years", confirm=dry_run["confirm"])

    memory.forget(text=f"the {MARKER} audit is in march", confirm=dry_run["confirm"])
    assert files_holding(home, MARKER) == []
    assert texts(memory.recall("invoices")) == ["Invoices are kept for ten years. [forgotten]."]


def test_forgetting_by_text_only_lists_another_projects_memory(memory):
    theirs = save(memory, "The audit is in March.", project="blog")
    dry_run = memory.forget(text="The audit is in March.")
    assert (dry_run["would_remove"], dry_run["still_in"]) == (0, [theirs])
    assert "sample" not in dry_run


@pytest.mark.sqlite
def test_backups_lose_the_words_and_a_restore_does_not_bring_them_back(
    memory, talk, cli, home, tmp_path, open_memory
):
    talk((f"{TASK}. Our biggest customer is {MARKER}.", "Done."))
    cli("backup")
    cli("backup", tmp_path / "elsewhere.db")
    memory.forget([save(memory, f"{MARKER} brings in most of the revenue.")])
    assert files_holding(home, MARKER) == []

    cli("restore", tmp_path / "elsewhere.db", "--yes")
    assert files_holding(home, MARKER) == []
    assert TASK in " ".join(turns(open_memory()))


def test_a_transcript_that_is_read_again_does_not_bring_them_back(memory, talk, home, user_home):
    transcript = talk((f"{TASK}. {RULE}", "Done."))
    by_text(memory, RULE)
    resumed = ClaudeTranscript(user_home, transcript.folder).append(transcript.path.read_bytes())
    run_hook(resumed.payload().encode())
    assert files_holding(home, MARKER) == []


def say(memory, text, by="user", session="s", **options):
    return save(memory, text, kind="turn", by=by, session=session, **options)


def test_a_short_rule_takes_no_sentence_that_only_has_its_words(memory):
    kept = "I will use npm here since pnpm is missing"
    say(memory, kept)
    say(memory, "no, use pnpm here", session="another")
    theirs = say(memory, "Use pnpm for this.", project="blog")
    memory.forget([save(memory, "Use pnpm.", at="9d")])
    assert kept in turns(memory)
    assert "use pnpm" not in " ".join(turns(memory))
    assert whole(memory, theirs)["content"] == "Use pnpm for this."


def test_a_word_of_everyday_talk_is_neither_cut_nor_listed(memory):
    for day in range(10):
        say(memory, f"Is snapshot {day} ready?", session=f"day {day}", at="9d")
    say(memory, "Reports are compared weekly, by snapshot.")
    say(memory, "Noted. The snapshot job has a typo.", by="assistant")
    reply = memory.forget([save(memory, "Reports are compared weekly, by snapshot.")])
    assert "Noted. The snapshot job has a typo." in turns(memory)
    assert "still_in" not in reply


def test_the_prompt_is_found_behind_a_long_answer(memory, home):
    say(memory, f"btw our biggest customer is {MARKER}")
    for step in range(8):
        say(memory, f"Step {step} is done.", by="assistant")
    memory.forget([save(memory, f"{MARKER} brings in most of the revenue.")])
    assert files_holding(home, MARKER) == []


def test_a_name_goes_from_history_tags_and_longer_names(memory, home):
    edited = save(memory, f"The contact is {MARKER}.")
    memory.revise("edit", entries=[edited], content="The contact is in the CRM.")
    retracted = save(memory, "Bills go out on Mondays.")
    memory.revise("retract", entries=[retracted], note=f"{MARKER} objected")
    memory.learn("Statements are PDFs.", tags=[MARKER], metadata={"asked": MARKER})
    say(memory, f"I read {MARKER}_notes.md and fixed the login page.", by="assistant")

    by_text(memory, MARKER)

    assert files_holding(home, MARKER) == []
    assert whole(memory, edited)["content"] == "The contact is in the CRM."
    assert turns(memory) == ["I read [forgotten].md and fixed the login page."]


def test_a_name_that_cannot_be_cut_is_reported(memory):
    citing = save(memory, "Statements are PDFs.", sources=[f"https://crm.example/{MARKER}"])
    memory.learn("Bills go out on Mondays.", topic=f"{MARKER} account")
    reply = by_text(memory, MARKER)
    assert citing in reply["still_in"]
    assert any("name of the topic" in copy for copy in reply["copies"])


def test_words_that_are_in_every_text_are_refused(memory):
    with pytest.raises(InvalidInput, match="almost every text"):
        memory.forget(text="it is")


def test_the_command_says_what_is_cut_and_what_stays(memory, quick_cli):
    say(memory, f"{TASK}. {RULE}")
    theirs = save(memory, RULE, project="blog")
    asked = quick_cli("forget", "--text", RULE).stdout
    done = quick_cli("forget", "--text", RULE, "--confirm", asked.split()[-1]).stdout
    for printed in (" ".join(asked.split()), " ".join(done.split())):
        assert "cut the words out of 1 other" in printed
        assert theirs in printed
