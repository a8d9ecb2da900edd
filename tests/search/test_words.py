import hashlib

import pytest

from tests.search.replies import best

HASHES = [hashlib.sha1(bytes([number])).hexdigest() for number in range(24)]


@pytest.mark.parametrize(
    ("one", "other", "matches"),
    [
        ("portal", "port", False),
        ("comment", "comma", False),
        ("format", "form", False),
        ("deploying", "deploys", True),
        ("wrote", "writing", True),
    ],
)
def test_only_forms_of_one_word_match_by_keyword(one, other, matches, open_memory):
    for stored, asked in ((one, other), (other, one)):
        memory = open_memory(workspace=stored)
        memory.learn(f"Mind the {stored} here.")
        assert bool(memory.recall(asked)["results"]) == matches


def test_a_stem_of_another_language_does_not_answer_an_english_question(memory):
    memory.learn("La portada de los pedidos es azul.")
    assert not memory.recall("Which port does it listen on?")["results"]


@pytest.mark.parametrize("question", ["{}", "What did commit {} fix?"])
def test_a_commit_is_found_by_any_length_of_its_hash(question, any_mode, memory, fill):
    notes = [
        f"Commit {full[: (7, 12, 40)[number % 3]]} fixed the build."
        for number, full in enumerate(HASHES)
    ]
    fill(memory, notes)
    for length in (7, 10, 40):
        assert [best(memory.recall(question.format(full[:length]))) for full in HASHES] == notes


@pytest.mark.parametrize("question", ["parsing", "¿Dónde está la columna del informe?"])
def test_a_word_that_no_entry_has_finds_a_related_one(question, memory):
    memory.learn("The parser skips that column.")
    assert memory.recall(question)["results"]
