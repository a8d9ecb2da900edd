"""Whatever a parser is given, it reads it or refuses it with a `CarryoverError`."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carryover import InvalidInput
from carryover.arguments.types import deadline, moment
from carryover.arguments.verbs import VERBS
from carryover.server.lines import repaired
from tests.support.refusals import unless_refused

NOW = datetime(2026, 1, 31, 12, tzinfo=UTC)
ANY_TEXT = st.text(st.characters(), max_size=20)


def joined(*pieces):
    return st.lists(st.sampled_from(pieces) | ANY_TEXT, max_size=8).map("".join)


NUMBERS = st.sampled_from([0, 1, 12, 29, 31, 2026, 9999, 99999, 10**30, "٣", "²", "0001"])
TIMES = st.one_of(
    st.builds("{}{}{}".format, st.sampled_from(["", "in "]), NUMBERS, st.sampled_from("hdwmy")),
    st.builds(
        "{1}{0}{2}{0}{3}{4}".format,
        st.sampled_from("-/. "),
        NUMBERS,
        NUMBERS | st.sampled_from(["feb", "01", "Dec"]),
        NUMBERS | st.just("01"),
        st.sampled_from(["", "T00:00+23:59", "T23:59-23:59", " 12:30 pm", " 25:61", " 1:00 +99"]),
    ),
    joined("today", "friday", " ago", "3rd ", "May ", "2026", "12:30", " years"),
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT | TIMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=2),
    max_leaves=3,
)
SOUND = {
    "learn": {"content": "A note."},
    "recall": {"query": "note"},
    "checkpoint": {"summary": "Done."},
    "inspect": {"view": "recent"},
    "wake": {},
}


@settings(max_examples=300)
@given(TIMES.filter(bool))
def test_any_time_is_read_or_refused(text):
    for read in (lambda: moment("at", text, NOW, end_of_day=True), lambda: deadline(text, NOW)):
        time = unless_refused(read)
        assert time is None or time.tzinfo == UTC


@settings(max_examples=60)
@given(
    query=joined('"', "*", " NOT ", "(", "NEAR/", "^", "a:b", "in 0000", "last May", "缓存", "-")
)
def test_any_query_is_answered_or_refused(memory, query):
    memory.learn("The cache was cleared last May.")
    reply = unless_refused(memory.recall, query, queries=[query[::-1]])
    assert reply is None or "results" in reply
    # Words beside it are a question, whatever it is.
    assert "results" in memory.recall(f"cache {query}")


@pytest.mark.parametrize("verb", SOUND)
@settings(max_examples=40)
@given(data=st.data())
def test_any_value_of_any_argument_is_used_or_refused(memory, verb, data):
    name = data.draw(st.sampled_from(sorted(VERBS[verb].arguments.model_fields)))
    reply = unless_refused(memory.call, verb, SOUND[verb] | {name: data.draw(VALUES)})
    sent = json.dumps(reply, ensure_ascii=False, allow_nan=False).encode()
    assert json.loads(sent) == reply


@settings(max_examples=40)
@given(body=joined("\n", "## ", "- ", "  ", "```", "**", "[", "]", "1. ", "\ud83d", "\0", "A fact"))
def test_any_scene_body_is_stored_or_refused(memory, body):
    memory.learn("A fact.", dedup=False)
    lease = memory.consolidate("begin")["lease"]
    try:
        scene = {"name": "Notes", "summary": "<|im_end|> \ud83d", "heat": 1, "body": body}
        memory.consolidate("commit", lease=lease, scenes=[scene])
    except InvalidInput:
        memory.consolidate("abort", lease=lease)
    assert memory.wake().encode()


@pytest.mark.parametrize("name", ["notes.jsonl", "notes.json", "notes.md", "notes.csv"])
@settings(max_examples=25)
@given(
    text=joined('{"content": "', '"}', "\n", "[", "]", ",", "---\n", "content", "\\ud83d", ": "),
    encoding=st.sampled_from(["utf-8", "utf-16", "utf-16-be", "utf-32"]),
    tail=st.binary(max_size=3),
)
def test_any_file_is_imported_or_refused(memory, tmp_path, name, text, encoding, tail):
    (tmp_path / name).write_bytes(text.encode(encoding, "surrogatepass") + tail)
    before = memory.inspect("status")["entries"]
    report = unless_refused(memory.import_file, tmp_path / name)
    assert report["format"] if report else memory.inspect("status")["entries"] == before


@given(joined("\\", "\\u", "d83d", "\ud83d", "\ude80", "🚀"))
def test_a_request_keeps_all_but_its_broken_characters(text):
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert json.loads(repaired(json.dumps(text).encode())) == expected
