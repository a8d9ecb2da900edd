import io
import os
import re
import time

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from carryover import CarryoverError


@pytest.fixture
def ids(memory):
    old = memory.learn("CI runs on Jenkins.", topic="ci/cd", at="2025-01-05")["entry_id"]
    new = memory.learn(
        "CI runs on Buildkite.", kind="decision", topic="ci/cd", supersedes=old, by="Ana",
        rationale="Cheaper.", tags=["build tools"], at="2026-05-08",
    )["entry_id"]  # fmt: skip
    goal = memory.learn("Add an index.", kind="goal", topic="db", due="2027-01-01")["entry_id"]
    memory.learn("Reset with:\n```sh\nmake <db>\n```\nNot <b>prod</b>.", topic="db")
    memory.learn("Prefers tabs.", kind="preference", scope="global")
    memory.link("ci/cd", "db", type="dependency")
    memory.checkpoint("Moved CI.")
    return {"old": old, "new": new, "goal": goal}


def notes_of(vault):
    return {
        path.relative_to(vault).as_posix()[:-3]: path.read_text("utf-8")
        for path in vault.rglob("*.md")
    }


def test_a_topic_is_a_note_with_properties_and_links_that_resolve(memory, ids, tmp_path):
    assert memory.export(tmp_path / "vault", "markdown")["entries"] == 6
    notes = notes_of(tmp_path / "vault")
    assert set(notes) == {"Index", "Global/general", "shop/ci cd", "shop/db", "shop/Sessions"}
    note = notes["shop/ci cd"]
    assert yaml.safe_load(note.split("---")[1])["topic"] == "ci/cd"
    details = f"— 2026-05-08 · by Ana · why: Cheaper. · #build-tools ^{ids['new']}"
    assert f"## Decisions\n\n- CI runs on Buildkite.\n  {details}\n" in note
    assert "## No longer true\n\n- ~~CI runs on Jenkins.~~" in note
    assert "- [ ] Add an index." in notes["shop/db"]
    found = re.findall(r"\[\[([^#|]+)(?:#(\^\w+))?\|", "".join(notes.values()))
    assert ("shop/ci cd", f"^{ids['new']}") in found
    assert all(block in notes[path] for path, block in found)


def test_exporting_again_drops_what_was_forgotten_and_spares_other_files(memory, ids, tmp_path):
    vault = tmp_path / "vault"
    memory.export(vault, "markdown")
    (vault / "shop" / "mine.md").write_text("My own note.")
    memory.forget([ids["old"], ids["new"]])
    memory.export(vault, "markdown")
    assert "Buildkite" not in "".join(notes_of(vault).values())
    memory.learn("A clash.", topic="mine")
    with pytest.raises(CarryoverError, match="not from an export"):
        memory.export(vault, "markdown")
    assert notes_of(vault)["shop/mine"] == "My own note."


def test_any_topics_name_gives_a_file_of_its_own_inside_the_folder(memory, tmp_path):
    names = ["../../up", "a/b", "a:b", "CON", "...", "語" * 400]
    for number, name in enumerate(names):
        memory.learn(f"Fact {number}.", topic=name)
    memory.export(tmp_path / "vault", "markdown")
    assert len(list((tmp_path / "vault" / "shop").iterdir())) == len(names)


def test_stored_text_stays_text(memory):
    memory.learn("<img src=x> ![a](http://x/y) ![[Other]] %% hide\n# Heading\n```\nopen `a<b>`")
    text = io.StringIO()
    memory.export(text, "markdown")
    assert (
        "- \\<img src=x> !\\[a](http://x/y) !\\[\\[Other]] %\\% hide\n"
        "  \\# Heading\n  \\`\\`\\`\n  open `a<b>`\n"
    ) in text.getvalue()


@pytest.mark.parametrize("output", ["vault", "all.md"])
def test_importing_it_back_adds_nothing(memory, ids, tmp_path, output):
    memory.export(tmp_path / output, "markdown")
    reply = memory.import_file(tmp_path / output)
    assert (reply["created"], reply["updated"], reply["duplicates"]) == (0, 0, 6)


@settings(max_examples=40)
@given(st.text(alphabet="\\<![]%#~` a\n"))
def test_escaping_loses_no_word_and_opens_no_tag(memory, text):
    entry = memory.learn(f"Begin {text} end.", dedup=False)["entry_id"]
    memory.export(note := io.StringIO(), "markdown")
    memory.revise("retract", entries=[entry])
    written = note.getvalue().partition("- Begin")[2].partition("end.")[0]
    assert re.sub(r"[\\\s]", "", written) == re.sub(r"[\\\s]", "", text)
    assert "`" in text or "<" not in re.sub(r"\\.", "", written)


def test_a_note_that_was_edited_is_kept_and_named(memory, ids, tmp_path, cli):
    vault, note = tmp_path / "vault", tmp_path / "vault" / "shop" / "db.md"
    memory.export(vault, "markdown")
    note.write_text(note.read_text("utf-8").replace("an index", "two indexes"), "utf-8")
    memory.learn("CI caches its layers.", topic="ci/cd")
    for _ in range(2):
        assert memory.export(vault, "markdown")["edited"] == ["shop/db.md"]
    assert "two indexes" in notes_of(vault)["shop/db"]
    assert "caches its layers" in notes_of(vault)["shop/ci cd"]
    assert "shop/db.md" in cli("export", "--format", "markdown", "-o", vault).stdout
    note.unlink()
    assert "edited" not in memory.export(vault, "markdown")
    assert "Add an index" in notes_of(vault)["shop/db"]


def test_a_note_without_its_checksum_is_judged_by_its_time(memory, ids, tmp_path):
    vault, note = tmp_path / "vault", tmp_path / "vault" / "shop" / "db.md"
    memory.export(vault, "markdown")
    note.write_text("All my own.")
    os.utime(note, (time.time() + 5,) * 2)
    assert memory.export(vault, "markdown")["edited"] == ["shop/db.md"]
    assert note.read_text().startswith("All my own.")


def test_a_single_note_that_was_edited_is_not_overwritten(memory, ids, tmp_path):
    note = tmp_path / "all.md"
    for _ in range(2):
        memory.export(note, "markdown")
    note.write_text(note.read_text("utf-8") + "Mine.", "utf-8")
    with pytest.raises(CarryoverError, match=r"all\.md was edited"):
        memory.export(note, "markdown")
    assert note.read_text("utf-8").endswith("Mine.")
