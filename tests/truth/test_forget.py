import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from carryover.entries.save import Draft, new_entry
from carryover.entries.save import save as save_draft
from carryover.model.errors import InvalidInput
from tests.support.inside import context_of
from tests.truth.rows import files_holding, save, texts

MARKER = "zyxquokka"


def back_up(home):
    path = home / "backups" / "nightly.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(home / "memory.db")) as live, closing(sqlite3.connect(path)) as to:
        live.backup(to)
    return path


def derive(memory, source, content):
    with context_of(memory).write() as work:
        [entry] = work.tx.entries.with_prefix(source)
        derived = new_entry(work, content, "fact")._replace(derived_from=(entry.id,))
        return save_draft(work, Draft(derived)).entry.id


def confirmed(memory, **selector):
    return memory.forget(**selector, confirm=memory.forget(**selector)["confirm"])


def test_a_forgotten_word_is_in_no_file_even_with_another_server_open(memory, home, serve, engine):
    server = serve()
    for number in range(40):
        memory.learn(f"Filler {number}: " + "words to fill pages " * number)
    entry = save(memory, f"The code name is {MARKER}.", topic=f"{MARKER} plans", tags=[MARKER])
    memory.revise("edit", entries=[entry], content=f"It was {MARKER}. " * 900, note=MARKER)
    memory.checkpoint("Named it.", memories=[f"It was {MARKER}. " * 900])
    derive(memory, derive(memory, entry, f"Summary of {MARKER}."), f"Digest of {MARKER}.")
    memory.link(entry, save(memory, "A neighbour."), note=MARKER)
    holder = back_up(home).name if engine == "sqlite" else "texts"
    assert server.call("recall", query=MARKER)["results"]
    assert holder in files_holding(home, MARKER)

    reply = memory.forget([entry])

    assert reply["removed"] == 3
    assert files_holding(home, MARKER) == []
    assert server.call("recall", query=MARKER)["results"] == []
    assert server.call("learn", content="Still working.")["action"] == "created"
    assert any("transcripts" in copy for copy in reply["copies"])


@pytest.mark.sqlite
def test_a_purged_backup_keeps_everything_else(memory, home, open_memory, tmp_path):
    entry = save(memory, f"The code name is {MARKER}.")
    memory.learn("The logo is green.")
    backup = back_up(home)
    memory.forget([entry])
    (tmp_path / "restored").mkdir()
    shutil.copy(backup, tmp_path / "restored" / "memory.db")
    restored = open_memory(home=tmp_path / "restored")
    assert texts(restored.inspect("recent"), "entries") == ["The logo is green."]


@pytest.mark.sqlite
def test_a_backup_that_cannot_be_cleared_is_reported(memory, home):
    entry = save(memory, "A secret plan.")
    back_up(home).write_bytes(b"not a database" * 100)
    assert "nightly.db could not be cleared" in memory.forget([entry])["copies"][0]


@pytest.mark.sqlite
def test_a_reader_that_holds_the_log_is_reported(open_memory, home):
    memory = open_memory(lock_wait_ms=10)
    entry = save(memory, f"The code name is {MARKER}.")
    with context_of(open_memory()).read():
        assert "memory.db could not be cleared" in memory.forget([entry])["copies"][0]


@pytest.mark.parametrize("selector", ["topic", "session", "project"])
def test_a_wide_erasure_takes_a_dry_run_and_its_token(
    memory, open_memory, home, project, tmp_path, selector
):
    (tmp_path / "other").mkdir()
    other = open_memory(folder=tmp_path / "other")
    other.learn("The logo is green.", topic="design")
    memories = [{"content": f"The code name is {MARKER}.", "topic": "plans"}]
    session = memory.checkpoint("Planned.", memories=memories)["session_id"]
    chosen = {selector: {"topic": "plans", "session": session, "project": project}[selector]}

    dry_run = memory.forget(**chosen)
    assert (dry_run["removed"], dry_run["would_remove"]) == (0, 1 if selector == "topic" else 2)
    assert texts(memory.recall(MARKER))
    memory.learn(f"More on {MARKER}.", topic="plans")
    with pytest.raises(InvalidInput, match="confirm"):
        memory.forget(**chosen, confirm=dry_run["confirm"])

    assert confirmed(memory, **chosen)["removed"] == dry_run["would_remove"] + 1
    assert files_holding(home, MARKER) == []
    assert texts(other.recall("logo")) == ["The logo is green."]


@pytest.mark.parametrize(
    "selector",
    [
        {},
        {"entries": []},
        {"topic": " "},
        {"entries": [""]},
        {"entries": ["a"]},
        {"topic": "plans", "session": "abcdef123456"},
        {"topic": "plan"},
        {"topic": "style"},
        {"project": "nowhere"},
        {"session": "abcdef123456"},
    ],
)
def test_an_empty_unknown_or_ambiguous_selector_is_refused(memory, selector):
    memory.learn("A plan.", topic="plans")
    memory.learn("Tabs here.", topic="style")
    memory.learn("Short names everywhere.", topic="style", scope="global")
    with pytest.raises(InvalidInput):
        memory.forget(**selector)
    assert memory.inspect("status")["entries"] == 3


def test_another_entry_with_the_same_text_is_pointed_out(memory):
    first, second = (save(memory, "A secret plan.", dedup=False) for _ in range(2))
    assert memory.forget([first])["still_in"] == [second]


def test_what_was_forgotten_can_be_learned_again_on_purpose(memory):
    memory.forget([save(memory, "The logo is green.")])
    assert memory.learn("The logo is green.")["action"] == "created"


@pytest.mark.sqlite
def test_repeating_a_forget_that_died_after_its_commit_clears_the_files(memory, home, monkeypatch):
    entry = save(memory, f"The code name is {MARKER}.")
    back_up(home)
    with monkeypatch.context() as patched:
        patched.setattr(context_of(memory).store, "purge", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            memory.forget([entry])
    assert "nightly.db" in files_holding(home, MARKER)
    with pytest.raises(InvalidInput):
        memory.forget([entry])
    assert files_holding(home, MARKER) == []


def test_the_note_on_why_an_entry_replaced_another_goes_with_it(memory, home):
    old = save(memory, "The code name is heron.")
    reply = memory.revise("supersede", entries=[old], content=f"It is {MARKER}.", note=MARKER)
    memory.forget(entries=[reply["entry_id"]])
    assert files_holding(home, MARKER) == []


@pytest.mark.sqlite
@pytest.mark.parametrize("by", ["topic", "text"])
def test_a_backup_loses_what_the_store_itself_no_longer_had(memory, home, tmp_path, by):
    rows = tmp_path / "rows.jsonl"
    rows.write_text(f'{{"content": "It is {MARKER}.", "topic": "names"}}')
    save(memory, "It was heron.", topic="names")
    run = memory.import_file(rows)["run"]
    back_up(home)
    memory.undo_import(run)
    if by == "topic":
        memory.forget(topic="names", confirm=memory.forget(topic="names")["confirm"])
    else:
        memory.forget(entries=[save(memory, f"It is {MARKER}.")])
    assert files_holding(home, MARKER) == []
