import io
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from carryover import CarryoverError
from carryover.transfer.escaping import escaped, unescaped


@pytest.fixture
def ids(memory):
    old = memory.learn("CI runs on Jenkins.", topic="ci/cd", at="2025-01-05")["entry_id"]
    new = memory.learn(
        "CI runs on Buildkite.", kind="decision", topic="ci/cd", supersedes=old, by="Ana",
        rationale="Cheaper.", tags=["build tools"], at="2026-05-08",
    )["entry_id"]  # fmt: skip
    goal = memory.learn("Add an index.", kind="goal", topic="db", due="2027-01-01")["entry_id"]
    memory.learn("Reset with:\n```sh\nmake <db>\n```\nNot <b>prod</b>.", topic="db")
    memory.learn("Prefers tabs.", kind="preference")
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


@given(st.text(alphabet="\\<![]%#~` a\n"))
def test_escaping_loses_no_word_and_opens_no_tag(text):
    marked = escaped(text)
    assert re.sub(r"\\", "", unescaped(marked)) == re.sub(r"\\", "", text)
    assert "`" in text or "<" not in re.sub(r"\\.", "", marked)
