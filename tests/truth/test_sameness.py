import json

import pytest

from benchmarks.truth import PAIR_SETS, count_pairs, read_pairs
from carryover.text.conflicts import disagree
from carryover.text.sameness import fingerprint, restates

PAIRS = [pair for name in PAIR_SETS for pair in read_pairs(name)]


def test_a_fingerprint_ignores_case_spacing_and_end_punctuation_and_nothing_else():
    assert fingerprint("Café opens at 9.") == fingerprint("  CAFE\u0301 opens\nat 9 !")
    assert fingerprint("Limit is 1.5") != fingerprint("Limit is 15")
    assert fingerprint("?") != fingerprint("!")


@pytest.mark.parametrize("text", ["Run git branch -D.", "Format it as %Y-%M.", "The cap is 10 Mb."])
def test_case_counts_where_it_is_meaning(text):
    assert fingerprint(text) != fingerprint(text.lower())
    assert not restates(text, text.lower())


def test_a_different_statement_is_no_restatement_either_way_round():
    different = [(first, second) for first, second, same in PAIRS if not same]
    assert [pair for pair in different if restates(*pair) or restates(*pair[::-1])] == []


def test_a_restatement_is_never_a_conflict():
    assert [first for first, second, same in PAIRS if same and disagree(first, second)] == []


@pytest.mark.parametrize("name", PAIR_SETS)
def test_learn_folds_or_reports_restatements_and_folds_nothing_else(real_models, memory, name):
    counts = count_pairs(memory, read_pairs(name))
    assert counts["different_folded"] == 0
    assert counts["folded"] >= 15
    assert counts["folded_or_reported"] >= 27


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("pool size is 20", "pool size is 200"),
        ("The pool size is 20.", "We raised the pool size to 50 because of timeouts."),
        ("Set WORKERS=4 on the box", "Set WORKERS=8 on the box"),
        ("Standup is on Monday.", "Standup is on Tuesday."),
        ("retry on 429", "never retry on 429"),
        ("We use Redis for sessions.", "We no longer use Redis for sessions."),
        ("We use Redis for sessions.", "We now use Postgres for sessions."),
        ("CI runs on Jenkins", "CI moved to Buildkite"),
        ("CI runs on Jenkins.", "We migrated CI from Jenkins to GitHub Actions."),
        ("The default branch is master.", "The default branch is main."),
        ("Ana lives in Porto.", "Ana moved to Lisbon."),
        ("Mira owns the billing service.", "Tom owns the billing service."),
        ("The staging URL is https://a.example.com.", "The staging URL is https://b.example.com."),
        ("Backups are kept for 30 days.", "Backups are retained for 90 days."),
        ("Caching is enabled.", "Caching is disabled."),
        ("The planner calls the geocoder.", "The geocoder calls the planner."),
    ],
)
def test_statements_that_cannot_both_hold_disagree(first, second):
    assert disagree(first, second)
    assert disagree(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The pool size in staging is 20.", "The pool size in production is 200."),
        ("The API listens on port 80.", "The admin listens on port 81."),
        ("Worker 3 listens on port 8003.", "Worker 4 listens on port 8004."),
        ("Ticket 12 is about login.", "Ticket 13 is about login."),
        ("CI takes 12 minutes.", "CI moved to Buildkite."),
        ("CI runs on Buildkite.", "CI moved to Buildkite."),
        ("Ana likes tea.", "Ana likes chess."),
        ("The test suite is slow.", "The test suite is flaky."),
        ("We support Linux and Windows.", "We support Windows and Linux."),
        ("Use pnpm, not npm.", "Use pnpm."),
        ("Never retry on 400.", "Retry on 429."),
    ],
)
def test_statements_that_can_both_hold_do_not(first, second):
    assert not disagree(first, second)
    assert not disagree(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Set NODE_ENV=prod.", "Set NODE_ENV=production."),
        ("Deploy from the prod branch.", "Deploy from the production branch."),
        ("The compose service is named db.", "The compose service is named database."),
        ("Call `start` first.", "Call `begin` first."),
        ("Call `save!` on the model.", "Call `save` on the model."),
        ("The delimiter is ;", "The delimiter is ,"),
        ("The delimiter is ','.", "The delimiter is ':'."),
        ("Run docker build .", "Run docker build .."),
        ("The column is userId.", "The column is userID."),
        ("The variable is API_URL.", "The variable is api_url."),
        ("Its memory limit is 512m.", "Its memory limit is 512M."),
        ("Add an A record for www.", "Add a record for www."),
        ("Allow (admin or owner) and active.", "Allow admin or (owner and active)."),
        ("Pass handler() to the router.", "Pass handler to the router."),
        ('The API returns "3".', "The API returns `3`."),
        ("Read it with tar -x - from the pipe.", "Read it with tar -x from the pipe."),
        ("The last index is n - 1.", "The last index is n 1."),
        ("The admin approves refunds.", "An admin approves refunds."),
        ("read the token from api_key", "read the token from API_KEY"),
        ("Query the `User` model.", "Query the `user` model."),
        ("The guide is Docs/setup.md.", "The guide is docs/setup.md."),
        ("Dates are written YYYY-mm-DD.", "Dates are written YYYY-MM-DD."),
    ],
)
def test_a_name_a_value_or_a_piece_of_code_counts_as_it_is_written(memory, tmp_path, first, second):
    memory.learn(first)
    assert memory.learn(second)["action"] == "created"
    assert memory.learn(second + " ")["action"] == "duplicate"
    rows = tmp_path / "rows.jsonl"
    rows.write_text("\n".join(json.dumps({"content": text}) for text in (first, second)))
    for created in (2, 0):
        assert memory.import_file(rows, project="elsewhere").get("created", 0) == created


@pytest.mark.parametrize(
    "repeat", ["set api_url in the prod db", "Set `API_URL` in the production database."]
)
def test_the_same_name_may_be_quoted_or_typed_in_one_case(memory, repeat):
    memory.learn("Set API_URL in the prod db.")
    assert memory.learn(repeat)["action"] == "duplicate"


@pytest.mark.parametrize(
    ("text", "field", "values"),
    [
        ("Listens on port 8080.", "topic", ("api", "worker")),
        ("It is restarted by the watchdog after a crash.", "title", ("API", "Worker")),
        ("I live in Porto.", "by", ("Ana", "Ben")),
        ("The nightly build failed today.", "at", ("2020-05-01", "2020-05-02")),
    ],
)
@pytest.mark.parametrize("door", ["learn", "import"])
def test_one_text_about_two_things_is_two_entries(memory, tmp_path, door, text, field, values):
    rows = [{"content": text, field: value} for value in values * 2]
    if door == "learn":
        for row in rows:
            memory.learn(**row)
    else:
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        memory.import_file(tmp_path / "rows.jsonl")
    memory.consolidate("commit", lease=memory.consolidate("begin")["lease"])
    assert memory.inspect("status")["entries"] == 2


def test_a_text_that_names_its_subject_is_one_entry_under_any_topic(memory):
    memory.learn("The ledger service listens on port 8020.", topic="ledger")
    assert (
        memory.learn("The ledger service listens on port 8020.", topic="ports")["topic"] == "ledger"
    )


def test_a_value_that_is_changed_back_leads_again(memory, clock):
    for size in (20, 50, 20):
        clock.advance(days=1)
        reply = memory.learn(f"The pool size is {size}.")
    assert (reply["action"], reply["similar"][0]["conflict"]) == ("duplicate", True)
    assert memory.recall("pool size")["results"][0]["entry_id"] == reply["entry_id"]
