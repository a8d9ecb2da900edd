import json

import pytest

from carryover.text import scrubber as scrubbing
from tests.support.inside import context_of
from tests.truth.rows import files_holding, save


def test_it_lists_what_is_stale_or_disputed_in_every_project(memory, open_memory, project, clock):
    (project / "a.txt").write_text("one\n")
    cited = save(memory, "The file says one.", sources=["a.txt"])
    aged = save(open_memory(project="blog"), "The blog listens on port 81.")
    clock.advance(days=100)
    rivals = {save(memory, "Caching is enabled."), save(memory, "Caching is disabled.")}
    (project / "a.txt").write_text("two\n")
    report = memory.admin.maintain()
    stale = {row["entry_id"]: row["reason"] for row in report["stale"]}
    assert stale == {cited: "source_changed", aged: "age"}
    [conflict] = report["conflicts"]
    assert {row["entry_id"] for row in conflict["entries"]} == rivals
    assert memory.inspect("status")["entries"] == 4


def test_dead_links_are_pruned_but_not_in_a_dry_run(memory, clock):
    one, two, three = (save(memory, text) for text in ("One.", "Two.", "Three."))
    memory.link(one, two)
    clock.advance(days=400)
    memory.link(one, three)
    runs = [memory.admin.maintain(dry_run=dry)["dead_links"] for dry in (True, False, False)]
    assert runs == [1, 1, 0]
    assert memory.inspect("graph", entries=[one])["total"] == 1


def test_the_audit_names_what_older_rules_let_through_without_showing_it(memory, cli, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(scrubbing, "redact", lambda text: (text, []))
        entry = save(memory, "Log in with password=hunter22")
    memory.revise("edit", entries=[entry], content="Log in as usual.")
    output = cli("maintain", "--dry-run", "--json").stdout
    assert json.loads(output)["credentials"] == [{"entry_id": entry, "kinds": ["password"]}]
    assert "hunter22" not in output


@pytest.mark.sqlite
def test_it_finishes_a_forget_that_a_reader_held_up(open_memory, home):
    memory = open_memory(lock_wait_ms=10)
    entry = save(memory, "The code name is zyxquokka.")
    with context_of(open_memory()).read():
        memory.forget([entry])
    assert files_holding(home, "zyxquokka")
    memory.admin.maintain()
    assert files_holding(home, "zyxquokka") == []


def test_the_command_says_what_it_found_in_sentences(memory, cli, project, monkeypatch):
    assert cli("maintain").stdout.splitlines() == [
        "Nothing looks stale.",
        "No entries disagree.",
        "No credential is stored.",
    ]
    (project / "a.txt").write_text("one\n")
    cited = save(memory, "The file says one.", sources=["a.txt"])
    rivals = [save(memory, "Caching is enabled."), save(memory, "Caching is disabled.")]
    with monkeypatch.context() as older:
        older.setattr(scrubbing, "redact", lambda text: (text, []))
        held = save(memory, "Log in with password=hunter22")
    (project / "a.txt").write_text("two\n")
    said = cli("maintain", "--dry-run").stdout
    assert f"May be stale: 1\n  - The file says one. [{cited}] in shop" in said
    assert all(words in said for words in (*rivals, f"entry {held}: password"))
    assert said.endswith("Nothing was changed.\n")
    assert "disagree: 1, of which --limit shows 0" in cli("maintain", "--limit", "0").stdout
