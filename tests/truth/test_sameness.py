import pytest

from benchmarks.truth import PAIR_SETS, count_pairs, read_pairs
from carryover.domain.conflicts import disagree
from carryover.domain.sameness import fingerprint, restates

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
