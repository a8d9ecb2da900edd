"""The reader of operations never crashes: it takes a line, or skips it and says so."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carryover.spaces.format import EntryOp, Fields, read_operations
from tests.support.spaces import entry_op, plant

GOOD = json.dumps(entry_op(1, "Café hours\u2028are short."), ensure_ascii=False)
AWKWARD = ["", " ", "\0", "\ud800", "-x", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z"]
AWKWARD += [2**70, -1, float("nan"), "a" * 32, ["a" * 32], ["\0"], [{"reference": "../\0"}]]
VALUES = st.recursive(
    st.sampled_from(AWKWARD) | st.none() | st.booleans() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("id"), inner),
    max_leaves=4,
)


@given(st.binary(max_size=200), st.integers(0, len(GOOD)))
def test_rubbish_in_a_line_costs_no_other_line(rubbish, at):
    good = GOOD.encode()
    reading = read_operations(good + b"\n" + good[:at] + rubbish + good[at:] + b"\n" + good)
    assert reading.operations[0] == reading.operations[-1]
    assert reading.problem or len(reading.operations) == 3


@given(
    st.dictionaries(st.sampled_from(["v", *EntryOp.model_fields]), VALUES, max_size=1),
    st.dictionaries(st.sampled_from(list(Fields.model_fields)), VALUES, max_size=2),
)
def test_a_line_with_any_values_is_taken_or_reported(outer, inner):
    line = entry_op(1, "A note.")
    line["entry"] |= inner
    operations, problem = read_operations(json.dumps(line | outer).encode())
    assert len(operations) == (problem is None)


@pytest.mark.parametrize("personal", [False, True], ids=["team", "personal"])
def test_whatever_the_reader_takes_can_be_stored_and_recalled(device, remote, personal):
    ben = device("Ben")
    ben.create(remote, personal=personal)
    cases = [(name, value) for name in Fields.model_fields for value in AWKWARD]
    lines = [entry_op(n, f"Note {n}.") for n in range(len(cases))]
    for line, (name, value) in zip(lines, cases, strict=True):
        line["entry"] |= {"kind": "goal", name: value}
    for n, value in enumerate(AWKWARD, len(cases)):
        project = {"id": f"{n:032x}", "name": value, "aliases": [f"name:{value}", f"path:{value}"]}
        topic = {"id": f"{n:032x}", "name": value}
        lines.append(entry_op(n, f"Note {n}.") | {"project": project, "topic": topic, "by": value})
    plant(remote, *lines)

    assert ben.sync()["pulled"] > 50
    assert ben.memory.recall("note", scope="all", limit=50)["results"]
    assert "Note" in ben.memory.wake()
    for entry_id in ben.entries():
        assert ben.memory.inspect("entries", entries=[entry_id])
    assert ben.sync()["pushed"] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_went_through_an_editor_reads_like_a_clean_one(encoding):
    edited = read_operations(f"{GOOD}\r\n\r\n{GOOD}".encode(encoding))
    assert edited == (read_operations(GOOD.encode()).operations * 2, None)


def test_deep_nesting_is_refused():
    assert read_operations(b'{"v":1,"x":' + b"[" * 100_000).problem
