import re
from datetime import UTC, datetime

import pytest

from tests.support.git import new_repository
from tests.support.transcripts import ClaudeTranscript, CodexTranscript

MARCH = datetime(2025, 3, 4, 10, tzinfo=UTC)
NOTE = (
    "---\nname: deploys\nmetadata:\n  type: project\n---\nStaging deploys from the release branch."
)


@pytest.fixture
def find(memory, user_home):
    folders = {name: user_home / f".{name}" for name in ("claude", "codex")}
    return lambda: memory.history.survey(folders)


@pytest.fixture
def bring_in(find, memory):
    return lambda **options: memory.history.bring_in(find(), **options)


@pytest.fixture
def past(user_home, project):
    """A session of each client, one of them in a subfolder, and one with nothing in it."""
    new_repository(project)
    (project / "web").mkdir()
    claude = (
        ClaudeTranscript(user_home, project, MARCH).user("Add coupons").user("no, use pnpm here")
    )
    claude.run("pnpm test", "Error: no lockfile", 1).run("pnpm install").run("pnpm test")
    codex = CodexTranscript(user_home, project / "web", MARCH.replace(day=9)).user("Add tax")
    ClaudeTranscript(user_home, project).user("<command-name>/exit</command-name>").user("hi")
    return claude.answer("Coupons work."), codex.answer("Tax is in.")


def write_note(user_home, folder):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    notes = user_home / ".claude" / "projects" / slug / "memory"
    notes.mkdir(parents=True)
    (notes / "deploys.md").write_text(NOTE)
    (notes / "MEMORY.md").write_text("- [Deploys](deploys.md)")


def test_setup_counts_first_then_imports_and_can_be_undone(past, cli, user_home, project, home):
    write_note(user_home, project)
    assert "2 sessions, 1 memory file" in cli("setup", "--dry-run").stdout
    assert not home.exists()

    run = re.search(r"--undo (\w+)", cli("setup", "--yes").stdout)[1]
    briefing = cli("wake").stdout
    assert "use pnpm here" in briefing
    assert "Request: Add tax (2025-03-09" in briefing
    cli("import", "--undo", run)
    assert "Nothing is saved yet" in cli("wake").stdout


def test_dates_are_kept_and_a_repeat_adds_nothing(past, bring_in, find, stored, texts):
    bring_in()
    everything = stored("turn", "episode", "preference", "error")
    assert {entry.at.date().isoformat() for entry in everything} == {"2025-03-04", "2025-03-09"}
    assert len({episode.session for episode in stored("episode")}) == 2
    assert [entry.kind for entry in stored()] == ["preference", "error"]
    assert stored()[0].derived_from == (stored("turn")[1].id,)
    assert find() == []

    past[1].user("Round it to cents")
    reply = bring_in()
    assert (reply["created"], reply["updated"]) == (1, 1)
    assert len(texts("turn")) == 6
    assert "Round it to cents" in texts("episode")[1]


def test_an_interrupted_import_goes_on_as_the_same_run(past, bring_in, memory, texts):
    for number in range(300):
        past[0].answer(f"Step {number}")
    past[1].answer("Rounded.")

    def interrupt(stage, done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bring_in(progress=interrupt)
    assert 0 < len(texts("turn")) < 300
    run = bring_in()["run"]
    assert len(texts("turn")) == len(set(texts("turn"))) == 306
    memory.undo_import(run)
    assert texts("turn", "episode", "preference", "error") == []


def test_a_project_that_is_off_is_listed_and_left_out(
    past, find, bring_in, memory, user_home, project
):
    write_note(user_home, project)
    memory.projects.set_mode("off")
    assert [(found.is_off, len(found.sessions)) for found in find()] == [(True, 2)]
    assert bring_in()["created"] == 0


def test_hooks_and_the_import_do_not_repeat_each_other(past, stop, find, bring_in, texts):
    stop(past[1])
    assert [session.path for session in find()[0].sessions] == [past[0].path]
    bring_in()
    stop(past[0].user("Add gift cards"))
    assert len(texts("turn")) == 6
    assert len(texts("episode")) == len(texts()) == 2


def test_a_forgotten_project_stays_forgotten(past, bring_in, find, memory, project):
    bring_in()
    memory.forget(project=str(project), confirm=memory.forget(project=str(project))["confirm"])
    assert find() == []


def test_notes_find_their_project_without_a_transcript(
    bring_in, find, open_memory, user_home, tmp_path
):
    (folder := tmp_path / "my_old.shop (2)").mkdir()
    write_note(user_home, folder)
    write_note(user_home, tmp_path / "deleted")
    assert {found.folder for found in find()} == {folder, None}
    assert bring_in()["created"] == 1
    assert open_memory(folder=folder).recall("staging")["results"]


@pytest.mark.parametrize("talk", [ClaudeTranscript, CodexTranscript], indirect=True)
def test_an_import_leaves_out_scripts_rewinds_and_what_programs_said(
    talk, another, bring_in, texts
):
    another(is_script=True).user("Summarise this diff. From now on, never use markdown.")
    talk.user("Add coupons").answer("Added.").user("Tool loaded.").user("Add Memcached").answer(
        "In."
    )
    talk.rewind().user("Add a cache for <private>Quillon</private>").answer("Quillon has it. Done.")
    bring_in()
    assert texts("turn") == ["Add coupons", "Added.", "Add a cache for […]", "[…] Done."]
