"""What `doctor` and `backup` make of a damaged or lost store, and the way back from each."""

import os
import shutil
from pathlib import Path

import pytest

from carryover import StoreError
from carryover.admin.backups import back_up_daily, backup, restore
from carryover.admin.doctor import examine, repair
from carryover.memory import context_of
from tests.support.damage import run_sql, spoil_page, write_junk

pytestmark = pytest.mark.sqlite


def troubles(memory):
    return {
        finding.subject: f"{finding.level}: {finding.message} {finding.remedy}"
        for finding in examine(context_of(memory))
        if finding.level != "ok"
    }


def contents(memory):
    return sorted(row["content"] for row in memory.recall("note", limit=50)["results"])


@pytest.fixture
def saved(memory):
    """A backup of a store that holds one note, and is closed."""
    memory.learn("note one", topic="notes")
    path = Path(backup(context_of(memory))["path"])
    memory.close()
    return path


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE versions SET details = '{\"id\": '",
        "UPDATE topics SET record = REPLACE(record, 'created', 'crea7ed')",
        "INSERT INTO state VALUES (1, 'spaces', 'web', '{', 0, 0)",
        "UPDATE texts SET content = CAST(x'6e6fff' AS TEXT)",
        "DELETE FROM texts",
        "DELETE FROM entries",
        "DELETE FROM workspaces",
        "DROP TABLE tombstones",
        "DROP TABLE migrations",
        "ALTER TABLE versions DROP COLUMN note",
        "header",
    ],
)
def test_damaged_records_are_found_never_backed_up_and_restored_over(damage, saved, memory, home):
    path = home / "memory.db"
    write_junk(path, 44, 4) if damage == "header" else run_sql(path, damage)
    damaged = path.read_bytes()

    list(repair(context_of(memory)))
    assert f"carryover restore {saved}" in troubles(memory)["Store"]
    with pytest.raises(StoreError, match="damaged"):
        backup(context_of(memory))
    reply = restore(context_of(memory), saved)
    assert Path(reply["previous"]).read_bytes() == damaged
    assert "revoked" in reply["warning"]
    assert (contents(memory), troubles(memory)) == (["note one"], {})


def test_a_backup_with_a_damaged_record_is_refused(saved, memory):
    run_sql(saved, "DELETE FROM texts")
    with pytest.raises(ValueError, match="not a sound"):
        restore(context_of(memory), saved)
    assert contents(memory) == ["note one"]


def test_reading_a_damaged_record_points_to_doctor(saved, memory, home):
    run_sql(home / "memory.db", "UPDATE versions SET details = '{'")
    with pytest.raises(StoreError, match="carryover doctor"):
        memory.recall("note")


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM keywords_config",
        "DROP TABLE keywords",
        "DROP TABLE vector_blocks",
        "DROP INDEX entries_by_kind",
        "versions_by_text",
        "sqlite_autoindex_topics_1",
        "keywords_data",
        "vector_blocks",
    ],
)
def test_whatever_is_derived_is_rebuilt_for_every_workspace(damage, memory, open_memory, home):
    other = open_memory(workspace="other")
    for one in (memory, other):
        one.learn("note one", topic="notes")
        one.close()
    (run_sql if " " in damage else spoil_page)(home / "memory.db", damage)

    [trouble] = troubles(memory).values()
    assert "doctor --fix" in trouble
    assert list(repair(context_of(memory)))
    assert troubles(memory) == {}
    memory.learn("note two")
    assert (contents(memory), contents(other)) == (["note one", "note two"], ["note one"])


def test_damaged_indexes_do_not_stand_in_the_way_of_a_restore(saved, memory, home):
    for path in (saved, home / "memory.db"):
        spoil_page(path, "keywords_data")
    assert restore(context_of(memory), saved)["previous"].endswith(".db")
    assert (contents(memory), troubles(memory)) == (["note one"], {})


@pytest.mark.parametrize("loss", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_the_backups_of_a_lost_store_are_pointed_out_and_kept(loss, open_memory, clock, home):
    memory = open_memory(keep_backups=1)
    memory.learn("note one")
    memory.learn("note two")
    back_up_daily(context_of(memory))
    [good] = home.glob("backups/*.db")
    memory.close()
    loss(home / "memory.db")

    assert troubles(memory)["Backups"].startswith("failure")
    memory.learn("note three")
    for _ in range(2):
        clock.advance(days=1)
        back_up_daily(context_of(memory))
    assert len(list(home.glob("backups/*.db"))) == 2
    assert f"carryover restore {good}" in troubles(memory)["Backups"]
    restore(context_of(memory), good)
    assert contents(memory) == ["note one", "note two"]
    assert troubles(memory)["Backups"].startswith("warning")


def test_the_newest_backup_is_the_one_with_the_latest_changes(memory, home):
    context, folder = context_of(memory), home / "backups"
    secret = memory.learn("note secret")["entry_id"]
    backup(context, folder / "older.db")
    memory.learn("note one")
    backup(context, newest := folder / "newer.db")
    memory.forget([secret])
    memory.learn("note mistaken")
    restore(context, newest)
    shutil.copy(folder / "older.db", folder / "copied.db")
    os.utime(newest, (0, 0))
    memory.close()
    write_junk(home / "memory.db", 0, 100)
    assert f"carryover restore {newest}" in troubles(memory)["Store"]
