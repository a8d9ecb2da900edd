import json
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from carryover import CarryoverError
from carryover.admin.backups import back_up_daily, backup
from tests.support.damage import run_sql
from tests.support.inside import context_of
from tests.support.systems import needs_posix

pytestmark = pytest.mark.sqlite


def contents(memory):
    return sorted(row["content"] for row in memory.recall("note", limit=50)["results"])


def epoch(memory):
    with context_of(memory).read() as work:
        return work.tx.log.cursor().epoch


def test_a_restore_reaches_a_running_process_and_can_itself_be_undone(cli, memory, tmp_path):
    memory.learn("note one")
    cli("backup", path := tmp_path / ("a #1.db" if sys.platform == "win32" else "a #1?.db"))
    memory.learn("note two")
    before, saved = epoch(memory), path.read_bytes()
    assert "--yes" in cli("restore", path, check=False).stderr

    previous = json.loads(cli("restore", path, "--yes", "--json").stdout)["previous"]
    memory.learn("note three")
    assert contents(memory) == ["note one", "note three"]
    assert epoch(memory) != before
    assert path.read_bytes() == saved
    cli("restore", previous, "--yes")
    assert contents(memory) == ["note one", "note two"]


def test_a_backup_made_during_writes_holds_all_that_was_acknowledged(open_memory, tmp_path):
    writer, memory = open_memory(), open_memory()
    with ThreadPoolExecutor(1) as pool:
        saves = [pool.submit(writer.learn, f"note {number}") for number in range(40)]
        saves[9].result()
        memory.admin.backup(tmp_path / "copy.db")
    elsewhere = open_memory(home=tmp_path / "new machine")
    assert "previous" not in elsewhere.admin.restore(tmp_path / "copy.db")
    assert {f"note {number}" for number in range(10)} <= set(contents(elsewhere))


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_write_during_a_restore_is_in_the_store_or_in_the_copy_kept(
    journal, open_memory, home, tmp_path
):
    memory, writer = open_memory(), open_memory(workspace="busy")
    # The backup gives the writer's workspace another key.
    for name in ("first", "second", "busy"):
        (source := open_memory(home=tmp_path / "other", workspace=name)).learn("note")
    source.admin.backup(tmp_path / "copy.db")
    acknowledged, done = [writer.learn("note 0")["entry_id"]], threading.Event()
    writer.close()
    run_sql(home / "memory.db", f"PRAGMA journal_mode = {journal}")

    def keep_writing():
        while not done.wait(0.002):
            acknowledged.append(writer.learn(f"note {len(acknowledged)}")["entry_id"])

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(keep_writing)
        try:
            previous = memory.admin.restore(tmp_path / "copy.db")["previous"]
        finally:
            done.set()
        writing.result()
    kept = ""
    for path in (previous, home / "memory.db"):
        with closing(sqlite3.connect(path)) as database:
            busy = "SELECT id FROM entries, workspaces w WHERE workspace = w.key AND name = 'busy'"
            kept += str(database.execute(busy).fetchall())
    assert [entry for entry in acknowledged if entry not in kept] == []


def test_a_new_machine_gets_the_backups_keys_and_keeps_its_own(memory, open_memory, tmp_path):
    there = open_memory(home=tmp_path / "new machine")
    keys = [memory.keys.create("laptop"), there.keys.create("phone")]
    memory.admin.backup(tmp_path / "copy.db")
    there.admin.restore(tmp_path / "copy.db")
    assert all(there.keys.authenticate(key) for key in keys)


def test_what_can_be_read_of_a_damaged_store_still_counts(memory, home, tmp_path):
    key = memory.keys.create("laptop")
    memory.admin.backup(tmp_path / "copy.db")
    memory.keys.revoke("laptop")
    memory.projects.set_mode("off")
    run_sql(home / "memory.db", "DROP TABLE tombstones")
    memory.admin.restore(tmp_path / "copy.db")
    assert not memory.keys.authenticate(key)
    assert memory.projects.all()["folders"][0]["mode"] == "off"


def test_a_forgotten_project_does_not_return(memory, open_memory, home, tmp_path):
    (folder := tmp_path / "zorbflux").mkdir()
    memory.learn("note one")
    memory.admin.backup(tmp_path / "earlier.db")
    with open_memory(folder=folder) as inside:
        inside.learn("note two")
        inside.checkpoint("Worked on it.")
    memory.admin.backup(tmp_path / "copy.db")
    memory.forget(project="zorbflux", confirm=memory.forget(project="zorbflux")["confirm"])

    for name in ("earlier.db", "copy.db"):
        assert "warning" not in memory.admin.restore(tmp_path / name)
    with context_of(memory).read_everywhere() as work:
        assert work.tx.sessions.count() == 1
    memory.close()
    assert not [p for p in home.rglob("*") if p.is_file() and b"zorbflux" in p.read_bytes()]


def test_forget_reaches_a_backup_of_any_name_and_names_what_it_cannot_clear(memory, home):
    entry, folder = memory.learn("note zorbflux")["entry_id"], home / "backups"
    for name in ("memory.bak", "weekly/memory"):
        memory.admin.backup(folder / name)
    run_sql(folder / "photos.db", "CREATE TABLE photos (name)")
    photos = (folder / "photos.db").read_bytes()
    assert "photos.db could not be cleared" in memory.forget([entry])["copies"][0]
    assert not [p for p in folder.rglob("*") if p.is_file() and b"zorbflux" in p.read_bytes()]
    assert (folder / "photos.db").read_bytes() == photos


def test_a_path_that_ends_in_a_slash_is_a_folder(cli):
    assert Path(json.loads(cli("backup", "new/", "--json").stdout)["path"]).parent.name == "new"


def test_a_restore_brings_back_nothing_forgotten_revoked_or_turned_off(cli, memory, home, tmp_path):
    secret = memory.learn("note zorbflux")["entry_id"]
    cli("key", "create", "laptop")
    memory.admin.backup(tmp_path / "copy.db")
    memory.forget(secret)
    cli("key", "revoke", "laptop")
    memory.projects.set_mode("off")

    assert memory.admin.restore(tmp_path / "copy.db")["entries"] == 0
    assert "laptop" not in cli("key", "list").stdout
    assert "Memory is off" in cli("learn", "note", check=False).stderr
    memory.close()
    assert not [p for p in home.rglob("*") if p.is_file() and b"zorbflux" in p.read_bytes()]


@pytest.mark.parametrize("offset", [0, 4096 * 3])
def test_a_damaged_store_is_kept_byte_for_byte_and_not_backed_up(offset, cli, memory, home):
    memory.learn("note one")
    path = memory.admin.backup()["path"]
    memory.close()
    with (home / "memory.db").open("r+b") as file:
        file.seek(offset)
        file.write(b"\x07" * 8192)
    damaged = (home / "memory.db").read_bytes()

    assert "damaged" in cli("backup", check=False).stderr
    cli("restore", path, "--yes")
    assert [kept.read_bytes() for kept in (home / "backups").glob("*.damaged")] == [damaged]
    assert contents(memory) == ["note one"]


@needs_posix("way to move a file that is open")
def test_a_running_process_follows_a_store_that_was_moved_aside(memory, open_memory, home):
    memory.learn("note one")
    for path in list(home.glob("memory.db*")):
        path.rename(home / f"old-{path.name}")
    open_memory().learn("note two")
    memory.learn("note three")
    assert contents(open_memory()) == ["note three", "note two"]


@pytest.mark.parametrize("fault", ["text", "empty", "cut short", "another program's", "newer"])
def test_a_bad_backup_is_refused_and_changes_nothing(fault, memory, tmp_path):
    memory.learn("note one")
    memory.admin.backup(path := tmp_path / "copy.db")
    memory.learn("note two")
    spoilt = {"text": b"notes" * 999, "empty": b"", "cut short": path.read_bytes()[:30_000]}
    if fault in spoilt:
        path.write_bytes(spoilt[fault])
    else:
        newer = "INSERT INTO migrations VALUES (999, 'later')"
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(newer if fault == "newer" else "DROP TABLE workspaces")
    with pytest.raises(CarryoverError, match=r"not a sound|format 999"):
        memory.admin.restore(path)
    assert contents(memory) == ["note one", "note two"]


def test_a_backup_overwrites_nothing_unless_told_and_never_the_store(memory, home, tmp_path):
    context, path = context_of(memory), tmp_path / "notes.txt"
    memory.learn("note one")
    path.write_text("mine")
    with pytest.raises(CarryoverError, match="already exists"):
        backup(context, path)
    for name in ("memory.db", "memory.db-wal", "memory.db-journal"):
        with pytest.raises(CarryoverError, match="the store's own"):
            backup(context, home / name, overwrite=True)
    assert backup(context, path, overwrite=True)["bytes"] > len("mine")
    assert backup(context, tmp_path)["path"] != backup(context, tmp_path)["path"]


def test_daily_backups_rotate_and_leave_the_others_alone(open_memory, clock, home):
    memory = open_memory(keep_backups=2)
    back_up_daily(context_of(memory))
    assert not list(home.glob("backups/*.db"))
    memory.learn("note one")
    own, days = memory.admin.backup()["path"], []
    for _ in range(3):
        clock.advance(days=1)
        days.append(str(home / "backups" / f"daily-{clock():%Y-%m-%d}.db"))
        back_up_daily(context_of(memory))
    assert sorted(map(str, home.glob("backups/*.db"))) == [own, *days[1:]]


def test_daily_backups_stay_within_their_size_and_the_newest_is_kept(
    memory, clock, home, monkeypatch
):
    memory.learn("note one")
    monkeypatch.setattr("carryover.store.daily._MOST_BYTES", 1)
    for _ in range(3):
        clock.advance(days=1)
        memory.admin.back_up_daily()
    assert [path.name for path in home.glob("backups/*.db")] == [f"daily-{clock():%Y-%m-%d}.db"]


def test_the_command_alone_makes_the_daily_backup(cli, home):
    cli("learn", "note one")
    assert len(list(home.glob("backups/daily-*.db"))) == 1


@pytest.mark.parametrize("entries", [1, 8], ids=["at once", "by a process of its own"])
def test_hooks_alone_make_the_daily_backup(entries, cli, memory, home, project):
    for number in range(entries):
        memory.learn(f"note {number}. " + "word " * 19_000, dedup=False)
    memory.close()
    event = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(project)}
    cli("hook", input=json.dumps(event))
    deadline = time.monotonic() + 60
    while not list(home.glob("backups/daily-*.db")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
