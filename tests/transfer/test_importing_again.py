"""The entries of a file of notes follow the file."""

import hashlib
import shutil
from pathlib import Path

import pytest

from tests.release.old_stores import install

FIRST_RELEASE = Path(__file__).with_name("first_release")
NOTES_RUN, LINES_RUN = "cd3717262ebe", "ba27fcb32d67"


@pytest.fixture
def again(folder, memory):
    return lambda text, name="a.md", **options: memory.import_file(
        folder({name: text}) / name, **options
    )


def test_a_deleted_line_is_retired_and_comes_back_with_its_line(again, memory, active, stored):
    again("- Use tabs.\n- Use npm.\n")
    assert again("- Use tabs.\n", dry_run=True)["retired"] == 1
    assert len(active()) == 2
    reply = again("- Use tabs.\n- Use pnpm.\n")
    assert (reply["retired"], reply["retired_entries"]) == (1, [stored()[1].id[:12]])
    assert active() == ["Use tabs.", "Use pnpm."]
    again("- Use tabs.\n- Use npm.\n")
    assert active() == ["Use tabs.", "Use npm."]


def test_retiring_is_undone_with_its_import_and_done_again_by_the_next(again, memory, active):
    again("- Use tabs.\n- Use npm.\n")
    memory.undo_import(again("- Use tabs.\n")["run"])
    assert active() == ["Use tabs.", "Use npm."]
    assert again("- Use tabs.\n")["retired"] == 1


def test_a_line_that_moves_under_a_ban_is_no_longer_advice(again, active):
    again("## Do\n- Use npm.\n")
    again("## Don't\n- Use npm.\n")
    assert active() == ["Don't: Use npm."]


def test_what_the_user_saved_edited_or_pinned_stays(again, memory, stored, active):
    memory.learn("Mine is said here.")
    again("- Mine is said here.\n- Edited.\n- Pinned.\n")
    memory.revise("edit", entries=[stored()[1].id], content="Edited by me.")
    memory.revise("pin", entries=[stored()[2].id])
    assert "retired" not in again("- Another.\n")
    assert len(active()) == 4


def test_a_line_that_another_file_has_stays(again, active):
    for name in ("CLAUDE.md", "AGENTS.md"):
        again("- Use tabs.\n", name)
    assert "retired" not in again("- Be brief.\n", "CLAUDE.md")
    assert again("- Be brief.\n", "AGENTS.md")["retired"] == 1


def test_a_note_that_was_deleted_from_its_folder_is_retired(folder, memory, active, cli):
    notes = folder(
        {
            "a.md": "- Use tabs.",
            "b.md": "- Use npm.",
            "c.md": "- Staging deploys from the release branch.",
        }
    )
    memory.import_file(notes)
    (notes / "b.md").unlink()
    (notes / "c.md").rename(notes / "d.md")
    assert "Retired 1" in cli("import", notes).stdout
    assert active() == ["Use tabs.", "Staging deploys from the release branch."]


def test_a_box_is_followed_as_it_is_ticked_and_unticked(again, stored):
    for box, status in ((" ", "active"), ("x", "done"), (" ", "active")):
        again(f"## Todo\n- [{box}] Rotate the keys.\n")
        assert [entry.status for entry in stored()] == [status]


@pytest.fixture
def first_release(home, project, open_memory):
    """Release 0.1 imported its CLAUDE.md, and then a line that changed the entry with a key.

    Of what it imported, the user retracted "tabs", edited "Node" and forgot "wombat".
    """
    shutil.copy(FIRST_RELEASE / "instructions.md", project / "CLAUDE.md")
    source = hashlib.sha256(str(project / "CLAUDE.md").encode()).hexdigest()[:16]
    script = f"""
        UPDATE state SET value = json_set(value, '$.source', '{source}') WHERE name = '{NOTES_RUN}';
        UPDATE project_aliases SET alias = 'path:{project}';
        UPDATE projects SET record = json_set(record, '$.aliases[0]', 'path:{project}');
    """
    install(FIRST_RELEASE, home, script)


def imports_to_mend(memory):
    return [finding for finding in memory.admin.examine() if finding.subject == "Imports"]


def test_what_the_first_release_imported_is_mended_in_place(
    first_release, memory, project, stored, active
):
    before = {entry.content: entry.id for entry in stored()}
    [finding] = imports_to_mend(memory)
    assert f"carryover import {project / 'CLAUDE.md'}" in finding.remedy
    memory.import_file("CLAUDE.md")
    assert active() == [
        "Port 81.",
        "Prohibited: Run migrations on production by hand",
        "Git: Never do any of the following. Force-push to main",
        "Node is pinned to 24.",
        "Build: Leave out of logs: tokens",
        "Ports: Service: api; Port: 8080",
        "Before each release: - [ ] Bump the version\n- [ ] Tag it",
    ]
    assert stored()[1].id == before["Run migrations on production by hand"]
    assert imports_to_mend(memory) == []
    memory.revise("edit", entries=[stored()[1].id], content="No migrations by hand.")
    assert "run" not in memory.import_file("CLAUDE.md")


def test_the_first_releases_imports_can_be_undone(first_release, memory, active):
    memory.undo_import(memory.import_file("CLAUDE.md")["run"])
    assert memory.undo_import(LINES_RUN)["restored"] == 1
    assert memory.undo_import(NOTES_RUN)["kept"] == 1
    assert active() == ["Port 80.", "Node is pinned to 24."]


def test_a_note_is_followed_as_its_status_changes(again, stored):
    for written, status in (("rejected", "retracted"), ("accepted", "active")):
        again(f"---\nstatus: {written}\n---\nUse SQS.\n")
        assert [entry.status for entry in stored()] == [status]
