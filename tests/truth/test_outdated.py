"""An outdated memory is never given as if it were current."""

import time
from datetime import UTC, datetime

import pytest

from tests.support.hooks import prompt, run_hook
from tests.support.transcripts import ClaudeTranscript
from tests.truth.rows import save, texts, whole

OLD, NEW = "CI runs on Jenkins.", "We moved the pipelines to Buildkite."
QUESTION = "Does CI run on Jenkins?"


def ranked(memory, question=QUESTION, **options):
    reply = memory.recall(question, **options)
    return sorted([*reply["results"], *reply.get("possibly_stale", [])], key=lambda r: r["rank"])


@pytest.fixture
def pair(real_models, memory):
    """The older entry's id, and the reply to saving the later."""
    for other in ("Invoices are rounded half up.", "The logo is green."):
        memory.learn(other, at="40d")
    return save(memory, OLD, kind="constraint", at="30d"), memory.learn(NEW)


def test_the_agent_that_saves_a_change_is_asked_about_the_older_entry(pair, memory):
    old, reply = pair
    added = whole(memory, old)["added"]
    assert reply["may_replace"] == {"entry_id": old, "content": OLD, "added": added}
    assert "supersede" in reply["hint"]
    assert "may_replace" not in memory.learn(NEW)
    assert "may_replace" not in memory.learn("Support answers within a day.")


@pytest.mark.parametrize(
    ("later", "is_asked"),
    [
        ("Invoices are drawn by Gotenberg; WeasyPrint was removed.", True),
        ("We switched to Typst for documents.", True),
        ("Invoices are numbered by year; Hashids was removed.", False),
        ("Invoices are never deleted.", False),
        ("Invoices are kept in S3 and deleted after ten years.", False),
        ("Unpaid invoices carry over to the next month.", False),
        ("We replaced WeasyPrint with Typst.", True),
        ("We switched to Typst for documents and ruled out LaTeX.", True),
        ("Invoices with no address are rejected.", False),
        ("We replaced Hashids with a sequence for invoices.", False),
        ("Invoices are archived, because the auditors changed.", False),
        ("Invoices take their date from `clock.now()`.", False),
    ],
)
def test_the_words_of_a_change_count_only_where_they_tell_of_one(
    real_models, memory, later, is_asked
):
    save(memory, "WeasyPrint makes the PDF documents for billing.", at="30d")
    assert ("may_replace" in memory.learn(later)) == is_asked


def test_a_checkpoint_asks_about_each_of_its_memories(real_models, memory):
    old = save(memory, OLD, at="30d")
    reply = memory.checkpoint("Moved CI.", memories=[NEW, "The logo is green."])
    assert [row.get("may_replace", {}).get("entry_id") for row in reply["results"]] == [old, None]


def test_until_a_ruling_the_later_comes_first_and_nothing_is_retired(pair, memory):
    old, new = pair[0], pair[1]["entry_id"]
    first, second, *_ = ranked(memory)
    assert (first["entry_id"], second["entry_id"], second["newer"]) == (new, old, new)
    assert first["added"] > second["added"]
    assert texts(memory.recall(QUESTION, limit=1)) == [NEW]
    assert whole(memory, old)["status"] == "active"
    for given in (memory.wake(), prompt(QUESTION)):
        assert given.index(NEW) < given.index(OLD)
        assert first["added"] in given
        assert second["added"] in given


def test_what_the_user_said_later_is_shown_with_a_rule(memory, user_home, project):
    memory.learn("Install packages with pnpm, never npm.", kind="constraint", at="9d")
    memory.learn("Invoices are rounded half up.", kind="constraint", at="9d")
    said = "Let's go back to npm for packages."
    transcript = ClaudeTranscript(user_home, project).user(f"Now fix the login page. {said}")
    run_hook(transcript.answer("Done.").payload().encode())

    assert ranked(memory, "pnpm")[0]["said_since"]["content"] == said
    lines = {
        ("pnpm" in line, said in line)
        for line in memory.wake().splitlines()
        if "half up" in line or "pnpm" in line
    }
    assert lines == {(True, True), (False, False)}
    assert "said_since" not in ranked(memory, "invoices")[0]


@pytest.mark.parametrize(
    "said", ["Let's go for it.", "Now add a route for refunds with the web framework."]
)
def test_getting_on_with_the_work_is_not_shown_as_a_change(memory, said):
    memory.learn("The Go web framework is Gin.", at="9d")
    memory.learn(said, kind="turn", by="user")
    assert "said_since" not in ranked(memory, "web framework")[0]


def test_what_the_user_said_is_not_buried_by_the_agents_messages(memory):
    memory.learn("Install packages with pnpm.", kind="constraint", at="9d")
    memory.learn("Install packages with bun instead.", kind="turn", by="user", at="2d")
    for step in range(101):
        memory.learn(f"Step {step} is done.", kind="turn", by="assistant")
    assert "bun" in ranked(memory, "pnpm")[0]["said_since"]["content"]


def test_the_command_tells_a_person_what_an_agent_is_told(open_memory, quick_cli):
    memory = open_memory(clock=lambda: datetime.now(UTC))

    def printed(*arguments):
        done = quick_cli(*arguments)
        return " ".join((done.stdout + done.stderr).split())

    older = save(memory, "Install packages with pnpm.", at="9d")
    memory.learn("Install packages with bun instead.", kind="turn", by="user", at="2d")
    assert "you said: Install packages with bun" in printed("recall", "pnpm")
    assert f"may replace {older}" in printed("learn", "We moved off pnpm for our packages.")
    assert "may have replaced this one" in printed("recall", "install packages")
    assert "--scope all" in printed("recall", "pnpm", "--project", "blog")


def test_checking_one_entry_of_a_pair_is_no_ruling(pair, memory):
    memory.revise("verify", entries=[pair[0]])
    assert [row.get("newer") for row in ranked(memory)[:2]] == [None, pair[1]["entry_id"]]


def test_a_ruling_that_both_hold_is_remembered(pair, memory):
    old, new = pair[0], pair[1]["entry_id"]
    memory.revise("verify", entries=[old, new])
    memory.revise("edit", entries=[new], content="We moved the CI pipelines to Buildkite.")
    assert not any("newer" in row for row in ranked(memory))


def test_a_ruling_that_the_later_replaces_it_retires_the_older(pair, memory):
    memory.revise("supersede", entries=[pair[0]], to=pair[1]["entry_id"])
    assert OLD not in texts(memory.recall(QUESTION))


def test_an_entry_from_the_past_goes_behind_the_one_that_is_stored(real_models, memory):
    new = save(memory, "The pipelines of CI run on Buildkite.")
    assert "may_replace" not in memory.learn(OLD, at="30d")
    assert ranked(memory)[0]["entry_id"] == new


def test_a_value_that_is_changed_back_is_the_newer_each_time(memory):
    for size in (20, 40, 20, 40, 20):
        memory.learn(f"The database pool size is {size}.")
        assert texts(memory.recall("pool size"))[0] == f"The database pool size is {size}."


# A Wednesday.
SAID = datetime(2026, 3, 4, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "last_day"),
    [
        ("The code freeze ends tomorrow.", "2026-03-05"),
        ("No deploys until Friday.", "2026-03-06"),
        ("Never merge to main until next Monday.", "2026-03-09"),
        ("Hold all merges until EOD.", "2026-03-04"),
        ("The branch is locked until Fri.", "2026-03-06"),
        ("Staging is borrowed until the 2nd.", "2026-04-02"),
        ("Prices are frozen until the 20th of April.", "2026-04-20"),
        ("Staging is down today.", "2026-03-04"),
        ("Ana is on call this week.", "2026-03-08"),
        ("Skip the slow tests this sprint.", "2026-03-18"),
        ("The trial licence expires on 20 March.", "2026-03-20"),
        ("Prices are frozen through the end of this quarter.", "2026-03-31"),
        ("Use the old gateway for the next two weeks.", "2026-03-18"),
    ],
)
def test_a_statement_with_an_end_turns_stale_once_that_has_passed(memory, clock, text, last_day):
    memory.learn(text, at=SAID)
    clock.now = datetime.fromisoformat(f"{last_day}T12:00Z")
    assert texts(memory.recall(text)) == [text]

    clock.advance(days=1)
    [row] = memory.recall(text)["possibly_stale"]
    assert (row["reason"], list(row["days"].values())) == ("ended", [last_day])
    memory.revise("verify", entries=[row["entry_id"]])
    assert texts(memory.recall(text)) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Never deploy on Friday.",
        "We moved to Buildkite this week.",
        "From tomorrow the gateway is Adyen.",
        "Name each export with today's date.",
        "Support is open from Monday until Friday.",
        "Retry until it passes.",
        "The office is open Monday through Friday.",
        "Tokens expire in 7 days.",
        "Use date.today() in models.",
        'The "Today" tab loads from the feed.',
        "We're switching to pnpm this week.",
    ],
)
def test_a_day_that_is_no_end_makes_nothing_stale(memory, clock, text):
    memory.learn(text, at=SAID)
    clock.now = datetime(2026, 4, 20, tzinfo=UTC)
    assert texts(memory.recall(text)) == [text]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows can't change a process's zone")
def test_a_relative_day_is_shown_as_the_users_own(memory, cli, monkeypatch):
    memory.learn("The code freeze ends tomorrow.", kind="constraint", at="2026-03-05T03:00Z")
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    assert '"tomorrow" meant 2026-03-05; possibly stale' in cli("wake").stdout


TABS, SPACES = "Indent with tabs.", "Indent with four spaces."


@pytest.mark.parametrize("by", ["learn", "revise"])
def test_a_projects_rule_overrides_a_global_one_only_there(memory, open_memory, by):
    wide = save(memory, TABS, kind="constraint", scope="global")
    if by == "learn":
        memory.learn(SPACES, kind="constraint", supersedes=[wide])
    else:
        memory.revise("supersede", entries=[wide], to=save(memory, SPACES, kind="constraint"))

    assert texts(memory.recall("indent")) == [SPACES]
    assert TABS not in memory.wake()
    blog = open_memory(project="blog")
    assert texts(blog.recall("indent")) == [TABS]
    assert TABS in blog.wake()


def test_the_narrower_of_two_that_disagree_comes_first_however_old_it_is(memory, open_memory):
    narrow = save(memory, "The line length is 120.", at="30d")
    open_memory(project="blog").learn("The line length is 80.", scope="global")
    first, second = ranked(memory, "line length")
    assert (first["entry_id"], "newer" in first, second["narrower"]) == (narrow, False, narrow)


def test_a_rule_for_some_files_leaves_the_projects_in_force(memory):
    wide = save(memory, TABS, kind="constraint")
    narrow = save(memory, SPACES, kind="constraint", paths=["docs/**"], supersedes=[wide])
    rows = {row["entry_id"]: row.get("narrower") for row in ranked(memory, "indent")}
    assert rows == {narrow: None, wide: narrow}


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows can't change a process's zone")
def test_a_bare_day_in_a_question_is_the_users_own(memory, cli, monkeypatch):
    # The evening of 4 March in Los Angeles.
    memory.learn("The logo is green.", at="2026-03-05T03:00Z")
    monkeypatch.setenv("TZ", "PST8")
    assert "green" in cli("recall", "logo", "--as-of", "2026-03-04").stdout
    assert "green" not in cli("recall", "logo", "--since", "2026-03-05").stdout
