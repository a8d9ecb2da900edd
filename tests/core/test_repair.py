"""What `doctor` and `backup` make of a damaged or lost store, and the way back from each."""

import os
import shutil
from pathlib import Path

import pytest

from carryover import StoreError
from carryover.admin.backups import back_up_daily, backup, restore
from tests.support.damage import run_sql, spoil_page, write_junk
from tests.support.inside import context_of

pytestmark = pytest.mark.sqlite


def troubles(memory):
    return {
        finding.subject: f"{finding.level}: {finding.message} {finding.remedy}"
        for finding in memory.admin.examine()
        if finding.level != "ok"
    }


def contents(memory):
    return sorted(row["content"] for row in memory.recall("note", limit=50)["results"])


@pytest.fixture
def saved(memory):
    """A backup of a store that holds one note, and is closed."""
    memory.learn("note one", topic="notes")
    path = Path(memory.admin.backup()["path"])
    memory.close()
    return path


DAMAGE = [
    "UPDATE versions SET details = '{\"id\": '",
    "UPDATE topics SET record = REPLACE(record, 'created', 'crea7ed')",
    "INSERT INTO state VALUES (1, 'spaces', 'web', '{', 0, 0)",
    "UPDATE texts SET content = CAST(x'6e6fff' AS TEXT)",
    "UPDATE texts SET content = 'note onf'",
    "UPDATE projects SET mode = 'oo'",
    "UPDATE versions SET until = 5",
    "DELETE FROM texts",
    "DELETE FROM entries",
    "DELETE FROM workspaces",
    "DROP TABLE tombstones",
    "DROP TABLE migrations",
    "ALTER TABLE versions DROP COLUMN note",
    "header",
]


def spoil(path, damage):
    write_junk(path, 44, 4) if damage == "header" else run_sql(path, damage)
    return path.read_bytes()


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_records_are_repaired_with_the_help_of_a_backup(damage, saved, memory, home):
    damaged = spoil(home / "memory.db", damage)
    report = memory.admin.repair()
    [kept] = home.glob("backups/*.damaged")
    assert (kept.read_bytes(), str(kept) in report[-1]) == (damaged, True)
    assert contents(memory) == ["note one"]
    assert not [trouble for trouble in troubles(memory).values() if "failure" in trouble]


@pytest.mark.parametrize("length", [16, 100, 4096])
def test_a_damaged_header_or_schema_costs_no_entry(length, memory, home):
    texts = ["note " + "long " * 3000 + "end", "note one"]
    for text in texts:
        memory.learn(text)
    memory.close()
    write_junk(home / "memory.db", 0, length)
    memory.admin.repair()
    assert [text[:12] for text in contents(memory)] == [text[:12] for text in texts]


def test_a_file_of_nothing_but_junk_gives_way_to_the_backup(saved, memory, home):
    (home / "memory.db").write_bytes(b"junk" * 9999)
    assert "may be lost" in "".join(memory.admin.repair())
    assert contents(memory) == ["note one"]


def test_repair_names_what_is_lost_and_brings_back_nothing_forgotten(memory, home, tmp_path):
    secret = memory.learn("note zorbflux")["entry_id"]
    old = memory.learn("note one")["entry_id"]
    memory.admin.backup(tmp_path / "copy.db")
    memory.forget([secret])
    new, bare = (memory.learn(text, tags=["x"])["entry_id"] for text in ("note two", "note three"))
    memory.close()
    (home / "backups").mkdir(exist_ok=True)
    shutil.copy(tmp_path / "copy.db", home / "backups")
    run_sql(
        home / "memory.db",
        "UPDATE texts SET content = UPPER(content) WHERE content <> 'note three';"
        f"UPDATE versions SET actor = 'x' WHERE details LIKE '%{bare}%'",
    )
    lines = {line.partition(":")[0]: line for line in memory.admin.repair()}
    assert old in lines["Taken from the backup"]
    assert new in lines["Lost"]
    assert bare in lines["Kept, but with the latest change or some details lost"]
    assert contents(memory) == ["note one", "note three"]
    assert ".damaged could not be cleared" in str(memory.forget([old])["copies"])


def test_a_running_server_goes_on_with_the_repaired_store(saved, memory, home, cli):
    memory.learn("note two")
    run_sql(home / "memory.db", "UPDATE texts SET content = 'x' WHERE content = 'note one'")
    assert "Taken from the backup" in cli("doctor", "--fix", check=False).stdout
    memory.learn("note three")
    assert contents(memory) == ["note one", "note three", "note two"]
    assert "note three" in cli("recall", "three").stdout


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_records_are_found_never_backed_up_and_restored_over(damage, saved, memory, home):
    damaged = spoil(home / "memory.db", damage)
    assert "doctor --fix" in troubles(memory)["Store"]
    with pytest.raises(StoreError, match="damaged"):
        memory.admin.backup()
    reply = memory.admin.restore(saved)
    assert Path(reply["previous"]).read_bytes() == damaged
    assert (contents(memory), troubles(memory)) == (["note one"], {})


def test_a_backup_with_a_damaged_record_is_refused(saved, memory):
    run_sql(saved, "DELETE FROM texts")
    with pytest.raises(ValueError, match="not a sound"):
        memory.admin.restore(saved)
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
    assert "Nothing was lost." in memory.admin.repair()
    assert troubles(memory) == {}
    memory.learn("note two")
    assert (contents(memory), contents(other)) == (["note one", "note two"], ["note one"])


def test_damaged_indexes_do_not_stand_in_the_way_of_a_restore(saved, memory, home):
    for path in (saved, home / "memory.db"):
        spoil_page(path, "keywords_data")
    assert "warning" not in memory.admin.restore(saved)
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
    memory.admin.restore(good)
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
    run_sql(home / "memory.db", "DELETE FROM texts")
    assert f"The backup used was {newest}." in memory.admin.repair()
