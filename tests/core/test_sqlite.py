import json
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from carryover import StoreError
from tests.support.systems import needs_posix

pytestmark = pytest.mark.sqlite

# The command of a later release, whose schema has one more step.
LATER_RELEASE = """
from carryover.store.migrations import Migration
from carryover.store.sqlite.schema import MIGRATIONS
MIGRATIONS.append(Migration(len(MIGRATIONS) + 1, "next", {statements}))
from carryover.__main__ import main
main()
"""
NEXT_STEP = ["ALTER TABLE entries ADD COLUMN mood TEXT"]


def start_later_release(statements=NEXT_STEP):
    script = LATER_RELEASE.format(statements=statements)
    command = [sys.executable, "-c", script, "inspect", "status", "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def schema(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()


def test_two_processes_upgrading_at_once_make_one_backup_and_a_fresh_schema(
    memory, home, tmp_path, monkeypatch
):
    memory.learn("Saved by the first release.")
    before = schema(home / "memory.db")
    for process in [start_later_release(), start_later_release()]:
        assert json.loads(process.communicate()[0])["entries"] == 1
    [backup] = (home / "backups").glob("before-*.db")
    assert schema(backup) == before

    monkeypatch.setenv("CARRYOVER_HOME", str(tmp_path / "fresh"))
    start_later_release().communicate()
    assert schema(home / "memory.db") == schema(tmp_path / "fresh" / "memory.db") != before


def test_a_migration_that_fails_changes_nothing(memory, home):
    memory.learn("Saved by the first release.")
    before = schema(home / "memory.db")
    process = start_later_release([*NEXT_STEP, "DROP TABLE missing"])
    assert b"Nothing was changed" in process.communicate()[1]
    assert schema(home / "memory.db") == before


def test_an_outdated_process_refuses_to_write_and_asks_for_a_restart(memory):
    memory.learn("Before the upgrade.")
    start_later_release().communicate()
    with pytest.raises(StoreError, match="Restart"):
        memory.learn("After the upgrade.")


def test_a_locked_store_is_reported(open_memory, home):
    memory = open_memory(lock_wait_ms=20)
    memory.learn("A note.")
    with closing(sqlite3.connect(home / "memory.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked"):
            memory.learn("Another.")
        assert memory.recall("note")["results"]


def test_a_damaged_file_is_reported_and_left_as_it_is(cli, home):
    cli("learn", "A note.")
    path = home / "memory.db"
    damaged = bytes(100) + path.read_bytes()[100:]
    path.write_bytes(damaged)
    done = cli("learn", "Another.", check=False)
    assert (done.returncode, "damaged" in done.stderr) == (1, True)
    assert path.read_bytes() == damaged


@needs_posix("permission bits")
def test_only_the_user_can_read_the_store(memory, home):
    memory.learn("A note.")
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.glob("memory.db*")} == {0o600}


def test_a_save_is_synced_past_the_drives_cache(open_memory, monkeypatch):
    connect, opened = sqlite3.connect, []

    def noting(*arguments, **options):
        opened.append(connect(*arguments, **options))
        return opened[-1]

    monkeypatch.setattr(sqlite3, "connect", noting)
    open_memory().learn("The logo is green.")
    settings = ("PRAGMA synchronous", "PRAGMA fullfsync")
    assert [opened[-1].execute(setting).fetchone() for setting in settings] == [(2,), (1,)]
