import json

import pytest

from carryover import CarryoverError

TURNS = [
    {"kind": "turn", "content": text, "by": by, "session": "s1"}
    for by, text in [("Ana", "Porto?"), ("Ben", "Yes."), ("Ana", "In May?"), ("Ben", "Yes.")]
]


def test_a_line_is_found_with_its_topic_key_and_origin(memory, jsonl):
    line = {"content": "Staging deploys from release.", "topic": "deploy", "external_id": "n1"}
    assert memory.import_file(jsonl(line))["created"] == 1
    [row] = memory.recall("staging")["results"]
    assert (row["topic"], row["external_id"], row["origin"]) == ("deploy", "n1", "import:jsonl")


def test_a_line_with_no_date_stays_undated(memory, jsonl, stored):
    memory.import_file(jsonl({"content": "One."}, {"content": "Two.", "at": "8 May 2026"}))
    assert [entry.at and entry.at.isoformat() for entry in stored()] == [
        None,
        "2026-05-08T00:00:00+00:00",
    ]


def test_turns_keep_their_order_and_their_repeats(memory, jsonl, stored):
    memory.import_file(jsonl(*TURNS))
    assert [entry.content for entry in stored()] == [turn["content"] for turn in TURNS]
    assert len({entry.session for entry in stored()}) == 1


def test_a_repeated_import_changes_nothing(memory, jsonl, stored):
    path = jsonl(
        *TURNS,
        *[{"content": "Twice on purpose.", "dedup": False}] * 2,
        {"content": "Tabs.", "tags": ["a"]},
        {"content": "Tabs.", "tags": ["b"]},
        *({"content": f"Port {port}.", "external_id": "port"} for port in (80, 81)),
        *({"content": f"Map {n}.", "kind": "map", "topic": "api"} for n in (1, 2)),
    )
    dry, first = memory.import_file(path, dry_run=True), memory.import_file(path)
    before = stored()
    again = memory.import_file(path)
    assert (first["created"], first["updated"], first["duplicates"]) == (9, 2, 1)
    assert dry["duplicates"] == 1
    assert (again["created"], again["updated"], again["duplicates"]) == (0, 0, 12)
    assert stored() == before
    assert next(entry for entry in before if entry.content == "Tabs.").tags == ("a", "b")


def test_a_key_follows_its_source_even_back_to_an_earlier_text(memory, jsonl, stored):
    for port in (80, 81, 80):
        memory.import_file(jsonl({"content": f"Port {port}.", "external_id": "port"}))
        assert [entry.content for entry in stored()] == [f"Port {port}."]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("{not json", "not valid JSON"),
        ('{"content": "x",}', "comma"),
        ("[1]", "not a JSON object"),
        ({"content": " "}, "content"),
        ({"content": "x", "kind": "note"}, "kind"),
        ({"contnet": "x"}, "Did you mean content"),
        ({"content": "x", "at": "03/04/2026"}, "--date-order"),
        ({"content": "x", "at": "soon"}, "at"),
        ({"content": "x", "supersedes": ["abcdef123456"]}, "supersedes"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(memory, jsonl, stored, line, named):
    good = [{"content": f"Fact {n}."} for n in range(300)]
    with pytest.raises(CarryoverError, match=f"line 301: .*{named}"):
        memory.import_file(jsonl(*good, line))
    assert stored() == []


@pytest.mark.parametrize(
    "lines",
    [
        ["```json", "// From the chat.", '{"content": "One.", "at": 1779667200}', "```"],
        ["[", '  {"Content": "One.",', '   "at": "25/05/2026"}', "]"],
    ],
)
def test_json_as_it_is_pasted_or_typed_is_read(memory, jsonl, stored, lines):
    memory.import_file(jsonl(*lines))
    assert [(e.content, str(e.at.date())) for e in stored()] == [("One.", "2026-05-25")]


def test_a_dry_run_writes_nothing(memory, jsonl, stored):
    reply = memory.import_file(jsonl(*TURNS), dry_run=True)
    assert (reply["created"], reply["dry_run"], stored()) == (4, True, [])


def test_undo_removes_what_was_added_and_restores_what_was_changed(memory, jsonl, stored):
    memory.learn("Port 80.", external_id="port")
    old = memory.learn("We use MySQL.")["entry_id"]
    path = jsonl(
        {"content": "Port 81.", "external_id": "port"},
        {"content": "We use Postgres.", "supersedes": [old], "topic": "database"},
        *TURNS,
    )
    reply = memory.undo_import(memory.import_file(path)["run"])
    assert (reply["removed"], reply["restored"]) == (5, 2)
    assert [(e.content, e.status) for e in stored()] == [
        ("Port 80.", "active"),
        ("We use MySQL.", "active"),
    ]
    assert "database" not in json.dumps(memory.inspect("topics"))
    assert memory.import_file(path)["created"] == 5


def test_the_command_imports_from_standard_input_and_undoes(cli):
    reply = json.loads(cli("import", "-", "--json", input='{"content": "Piped in."}').stdout)
    assert "Piped in." in cli("recall", "piped").stdout
    assert "1 removed" in cli("import", "--undo", reply["run"]).stdout
    assert cli("import", "--undo", reply["run"], check=False).returncode == 1


def test_a_line_carries_its_paths_and_guard(memory, jsonl, stored):
    memory.import_file(
        jsonl({"content": "No npm.", "paths": ["web/**"], "guard": {"commands": ["npm"]}})
    )
    assert (stored()[0].paths, stored()[0].guard.commands) == (("web/**",), ("npm",))


def test_an_update_that_was_undone_can_be_imported_again(memory, jsonl, active):
    memory.import_file(jsonl({"content": "Port 80.", "external_id": "port"}))
    path = jsonl({"content": "Port 81.", "external_id": "port"})
    memory.undo_import(memory.import_file(path)["run"])
    memory.import_file(path)
    assert active() == ["Port 81."]


def test_a_file_too_large_to_read_whole_may_be_in_utf_16(memory, tmp_path, active):
    padding = (" " * 2**20 + "\n") * 17
    (tmp_path / "big.jsonl").write_text('{"content": "Zoë → 東京"}\n' + padding, "utf-16")
    memory.import_file(tmp_path / "big.jsonl")
    assert active() == ["Zoë → 東京"]


@pytest.mark.parametrize("name", ["all.json", "all.jsonl"])
def test_a_huge_array_is_refused_at_once_with_the_way_out(memory, tmp_path, name):
    (tmp_path / name).write_text("[" + '{"content": "x"},' * 2_100_000 + "{}]")
    with pytest.raises(CarryoverError, match=r"32 MB.*JSON Lines"):
        memory.import_file(tmp_path / name)
