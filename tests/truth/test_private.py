"""What is marked as private is stored by no door, and is not searched with."""

import pytest

from carryover import InvalidInput
from tests.truth.rows import files_holding, save, texts, whole

MARKER = "zyxquokka"
SPAN = f"<private>{MARKER}</private>"


def test_no_field_of_a_write_keeps_a_span(memory, home):
    fields = dict.fromkeys(("topic", "title", "rationale", "tags", "sources", "session"), SPAN)
    entry = save(memory, f"The code name is {SPAN} for now.", **fields)
    assert "tags" not in whole(memory, entry)
    memory.revise("edit", entries=[entry], content=f"The code name was {SPAN}.", note=SPAN)
    memory.checkpoint(f"Named it {SPAN}.", memories=[{"content": f"Ask {SPAN} first."}])
    assert files_holding(home, MARKER) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.md", f"- The logo is green.\n\n<private>\n## Pay\n- {MARKER}\n</private>\n"),
        ("notes.csv", f"content,topic\nThe logo is green.,{SPAN}\n{SPAN},pay\n"),
        ("notes.jsonl", f'{{"content": "The logo is green.", "title": "{SPAN}"}}\n'),
    ],
)
def test_an_import_keeps_no_span(memory, quick_cli, project, home, name, text):
    (project / name).write_text(text)
    quick_cli("import", name)
    assert texts(memory.recall("logo")) == ["The logo is green."]
    assert files_holding(home, MARKER) == []


def test_a_text_that_is_all_private_is_refused_and_changes_nothing(memory):
    entry = save(memory, "The logo is green.")
    for call in (memory.learn, memory.checkpoint, memory.recall):
        with pytest.raises(InvalidInput, match="private"):
            call(SPAN)
    with pytest.raises(InvalidInput, match="private"):
        memory.revise("supersede", entries=[entry], content=SPAN)
    assert whole(memory, entry)["status"] == "active"


def test_a_question_is_asked_without_its_span(memory):
    memory.learn("The logo is green.")
    memory.learn(f"The {MARKER} ships in May.")
    assert texts(memory.recall(f"logo {SPAN}")) == ["The logo is green."]
