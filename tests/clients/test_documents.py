import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carryover.clients.json_document import JsonDocument
from carryover.clients.toml_document import TomlDocument

TRICKY_TEXT = st.text('ab"\\/*,]}\né ', max_size=6)
VALUES = st.recursive(
    st.booleans() | st.integers() | TRICKY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY_TEXT, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(TRICKY_TEXT, VALUES), st.lists(VALUES), VALUES, st.sampled_from([None, 2, "\t"])
)
def test_deleting_what_was_added_gives_back_the_same_json(others, items, value, indent):
    text = json.dumps({**others, "list": items}, indent=indent)
    document = JsonDocument(text, comments=True)

    document.put(("list", len(items)), value)
    document.put(("new", "inner"), value)
    assert json.loads(document.text) == {**others, "list": [*items, value], "new": {"inner": value}}

    document.delete(("list", len(items)))
    document.delete(("new",))
    assert document.text == text


@given(st.lists(VALUES, min_size=1), st.data())
def test_any_element_can_be_deleted(items, data):
    document = JsonDocument(json.dumps({"list": items}, indent=2))
    index = data.draw(st.integers(0, len(items) - 1))
    document.delete(("list", index))
    assert json.loads(document.text) == {"list": items[:index] + items[index + 1 :]}


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1.50 // why\n}\n',
        '// top\n{\n  "a": "http://x", /* "b": 2, */\n}\n',
        "{\n  // nothing yet\n}\n",
        '{ "a": [1, 2,], }',
    ],
)
def test_comments_and_trailing_commas_survive(text):
    document = JsonDocument(text, comments=True)
    before = document.data
    document.put(("new",), {"b": 1})
    assert document.data == {**before, "new": {"b": 1}}
    document.delete(("new",))
    assert document.text == text


def test_a_member_after_a_comment_is_deleted_without_the_comment_swallowing_the_rest():
    document = JsonDocument('{"a": 1, // why\n "b": 2, "c": 3}', comments=True)
    document.delete(("b",))
    assert document.data == {"a": 1, "c": 3}


@pytest.mark.parametrize(
    "text",
    [
        '# mine\nmodel = "o3"  # fast\n',
        '[servers.other]\ncommand = "x"\n\n# next\n[tui]\ntheme = "dark"\n',
        '[servers.a]\ncommand = "x"\n\n[tui]\nx = 1\n\n[servers.b]\ncommand = "y"\n',
        'servers = { other = { command = "x" } }\n',
        'servers.other.command = "x"\nmodel = "o3"\n',
        "[servers]\n",
    ],
)
def test_toml_keeps_its_meaning_and_comments_however_it_is_laid_out(text):
    document = TomlDocument(text)
    before = document.data
    ours = {"command": "c", "env": {"A": "b"}}

    document.put(("servers", "ours"), ours)
    document.put(("wait",), 1)
    servers = {**before.get("servers", {}), "ours": ours}
    assert document.data == {**before, "servers": servers, "wait": 1}

    document.delete(("servers", "ours") if "servers" in before else ("servers",))
    document.delete(("wait",))
    assert document.text == text


def test_deleting_a_toml_table_keeps_the_comment_on_the_next():
    document = TomlDocument("a = 1\n\n[servers.ours]\nb = 2\n\n# My colours\n[tui]\nc = 3\n")
    document.delete(("servers", "ours"))
    assert document.text == "a = 1\n\n# My colours\n[tui]\nc = 3\n"
