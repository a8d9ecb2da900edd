import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carryover import CarryoverError
from carryover.model.records import Entry


def exported(memory, **options):
    text = io.StringIO()
    memory.export(text, **options)
    return text.getvalue()


def contents(memory):
    return sorted(row["content"] for row in memory.inspect("recent", limit=50)["entries"])


def consolidate(memory):
    """Runs once, and returns the texts that were waiting."""
    run = memory.consolidate("begin")
    memory.consolidate("commit", lease=run["lease"])
    return sorted(atom["content"] for atoms in run["atoms"].values() for atom in atoms)


@pytest.fixture
def other(open_memory, tmp_path):
    """An empty store."""
    return open_memory(home=tmp_path / "other", database_url="")


@pytest.fixture
def lived_in(memory, clock, project):
    """Gives the store some of everything, and returns ids by name."""
    (project / "db.py").write_text("POOL = 5\n")
    ids = {}

    def learn(name, content, **options):
        clock.advance(hours=1)
        ids[name] = memory.learn(content, **options)["entry_id"]

    learn("old", "CI runs on Jenkins.", topic="ci", by="Ana", at="2025-01-05")
    learn("new", "CI runs on Buildkite.", topic="ci", supersedes=ids["old"], related=ids["old"])
    learn("pool", "The pool holds 5.", topic="db", sources=["db.py#L1"], metadata={"b": 1, "a": []})
    learn("odd", "Line\u2028two \x85 \U0001f600\r\nthree", kind="preference", tags=["x"])
    learn("gone", "The marker is zanzibar.")
    learn("again", "The cache is Redis.")
    learn("private", "The client is Acme.", project="secret")
    consolidate(memory)
    memory.revise("pin", entries=ids["new"])
    memory.revise("edit", entries=ids["pool"], content="The pool holds 6.", note="It grew.")
    memory.link("ci", "db", type="depends_on")
    memory.forget([ids["gone"], ids["again"]])
    learn("again", "The cache is Redis.")
    memory.checkpoint("Moved CI.", memories=[{"content": "Ship.", "kind": "goal", "due": "today"}])
    memory.projects.set_mode("isolated", "secret")
    return ids


@pytest.fixture
def export(memory, lived_in, tmp_path):
    memory.export(tmp_path / "export.jsonl")
    return tmp_path / "export.jsonl"


def test_an_empty_store_becomes_equal_and_a_second_import_adds_nothing(memory, export, other):
    dry, first = other.import_file(export, dry_run=True), other.import_file(export)
    assert exported(other) == exported(memory) == export.read_text(encoding="utf-8")
    again = other.import_file(export)
    assert exported(other) == exported(memory)
    assert (first["created"], first["skipped"], again["duplicates"]) == (8, 0, 8)
    assert {**dry, "run": first["run"]} == {**first, "dry_run": True}
    assert "run" not in again


def test_the_copy_answers_as_the_original_does(memory, lived_in, export, other):
    other.import_file(export)
    for ask in (
        lambda store: store.wake(),
        lambda store: store.recall("CI", as_of="2025-06-01"),
        lambda store: store.recall("client Acme", scope="all"),
        lambda store: store.inspect("history", entries=lived_in["pool"]),
        lambda store: store.inspect("graph"),
    ):
        assert ask(other) == ask(memory)


def test_what_was_forgotten_is_not_exported_and_stays_forgotten(export, other, jsonl):
    assert "zanzibar" not in export.read_text(encoding="utf-8")
    other.import_file(export)
    assert other.import_file(jsonl({"content": "The marker is zanzibar."}))["skipped"] == 1


def test_an_old_export_brings_back_nothing(memory, lived_in, export):
    memory.forget(lived_in["pool"])
    memory.revise("retract", entries=lived_in["new"])
    before = exported(memory)
    assert "forgotten" in memory.import_file(export)["skips"][0]["reason"]
    assert exported(memory) == before


def test_a_later_export_continues_histories_but_overwrites_no_edit(memory, lived_in, export, other):
    other.import_file(export)
    other.revise("edit", entries=lived_in["pool"], content="The pool holds 7.")
    memory.revise("edit", entries=lived_in["pool"], content="The pool holds 8.")
    memory.revise("edit", entries=lived_in["new"], content="CI runs on Drone.")
    memory.export(export)
    reply = other.import_file(export)
    assert (reply["updated"], reply["skipped"]) == (1, 1)
    assert {"The pool holds 7.", "CI runs on Drone."} <= set(contents(other))
    other.undo_import(reply["run"])
    assert "CI runs on Buildkite." in contents(other)


def test_a_store_in_use_keeps_one_project_and_one_topic_of_a_name(export, other):
    other.learn("CI caches wheels.", topic="CI")
    other.import_file(export)
    found = other.recall("CI", topics=["ci"], scope="project")["results"]
    assert {row["content"] for row in found} == {"CI caches wheels.", "CI runs on Buildkite."}


def test_what_both_stores_learned_is_kept_once_and_the_newer_map_wins(memory, other, tmp_path):
    for store, port in ((other, 80), (memory, 81)):
        store.learn("Prefers tabs.", kind="preference")
        store.learn(f"It listens on {port}.", kind="map", topic="api")
    for _ in range(2):
        memory.learn("Twice on purpose.", dedup=False)
    memory.export(tmp_path / "export.jsonl")
    before, run = contents(other), other.import_file(tmp_path / "export.jsonl")["run"]
    assert contents(other) == contents(memory)
    other.undo_import(run)
    assert contents(other) == before


def test_a_moved_store_consolidates_only_what_was_waiting(memory, other, tmp_path):
    ids = [memory.learn(f"Shard {number} is full.")["entry_id"] for number in range(6)]
    consolidate(memory)
    memory.revise("edit", entries=ids[1], content="Shard 1 is empty.")
    memory.learn("Shard 9 is new.")
    memory.export(tmp_path / "export.jsonl")
    other.learn("Saved before the move.")
    other.import_file(tmp_path / "export.jsonl")
    assert consolidate(other) == ["Saved before the move.", "Shard 1 is empty.", "Shard 9 is new."]
    other.consolidate("undo")
    assert len(consolidate(other)) == 3
    assert consolidate(other) == []


def test_atoms_that_an_import_passed_over_are_read_a_window_at_a_time(memory, other, tmp_path):
    for number in range(4):
        memory.learn(f"Shard {number} is full.")
    consolidate(memory)
    memory.export(tmp_path / "export.jsonl")
    for number in range(3):
        other.learn(f"Queue {number} is long.")
    other.import_file(tmp_path / "export.jsonl")
    read = []
    for remaining in (2, 1, 0):
        read += [atom.content for atom in other.consolidation.manual.begin(1).atoms]
        assert other.consolidation.manual.finish() == (1, remaining)
    assert sorted(read) == [f"Queue {number} is long." for number in range(3)]


def test_an_isolated_project_stays_so_where_it_was_not(export, other):
    other.learn("Invoices go out monthly.", project="secret")
    other.import_file(export)
    assert other.recall("client Acme", scope="all")["results"] == []
    assert other.recall("client Acme", project="secret")["results"]


def test_undo_leaves_the_store_empty_again(export, other):
    empty = exported(other)
    other.undo_import(other.import_file(export)["run"])
    assert exported(other) == empty


def test_one_project_can_be_exported_alone(memory, lived_in):
    text = exported(memory, project="secret")
    assert "Acme" in text
    assert "Buildkite" not in text


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda text: text[: text.rindex('{"end"')], "cut short"),
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "Upgrade"),
        (lambda text: text.replace('"kind": "goal"', '"kind": "wish"'), r"line \d+: kind"),
    ],
)
def test_a_damaged_export_is_refused_whole(export, other, damage, named):
    empty = exported(other)
    export.write_text(damage(export.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(CarryoverError, match=named):
        other.import_file(export)
    assert exported(other) == empty


def test_a_pipe_moves_a_store(cli, lived_in, tmp_path, monkeypatch):
    original = cli("export").stdout
    assert all(json.loads(line) for line in original.splitlines())
    monkeypatch.delenv("CARRYOVER_DATABASE_URL", raising=False)
    monkeypatch.setenv("CARRYOVER_HOME", str(tmp_path / "moved"))
    cli("import", "-", input=original)
    assert cli("export").stdout == original


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("a" * 32),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=60)
@given(st.sampled_from(Entry._fields), JSON)
def test_any_field_is_read_or_refused_by_name(other, jsonl, name, value):
    entry = {"id": "a" * 32, "content": "x", name: value}
    version = {"id": "b" * 32, "action": "created", "recorded": "2026-01-01", "since": None}
    path = jsonl(
        {"format": "carryover", "version": 2}, {"version": version | {"entry": entry}}, {"end": {}}
    )
    try:
        outcome = other.import_file(path, dry_run=True)["created"] == 1
    except CarryoverError as error:
        outcome = f"line 2: {name}" in str(error) or "plain JSON" in str(error)
    assert outcome


def test_paths_and_guards_move_with_their_entries(memory, other, tmp_path):
    memory.learn("Use pnpm.", kind="constraint", guard={"commands": ["npm i"]}, paths=["web/**"])
    memory.export(tmp_path / "all.jsonl")
    other.import_file(tmp_path / "all.jsonl")
    assert '"paths": ["web/**"], "guard": {"commands": ["npm i"]}' in exported(other)
    assert exported(other) == exported(memory)


def test_version_1_says_by_its_history_when_an_entry_was_repeated(memory, jsonl, stored):
    def version(letter, action, day):
        entry = {"id": "a" * 32, "content": "Pool of 20.", "at": "2026-01-01T00:00:00Z"}
        times = dict.fromkeys(("recorded", "since"), f"2026-01-{day}T00:00:00Z")
        return {"version": {"id": letter * 32, "entry": entry, "action": action, **times}}

    history = [("b", "created", "01"), ("c", "confirmed", "05"), ("d", "pinned", "09")]
    memory.import_file(
        jsonl({"format": "carryover", "version": 1}, *(version(*v) for v in history), {"end": {}})
    )
    assert stored()[0].repeated.day == 5


def test_a_damaged_byte_is_refused_and_not_read_as_another_encoding(memory, other, tmp_path):
    memory.learn("The café is in Zürich.")
    path = tmp_path / "all.jsonl"
    path.write_bytes(exported(memory).encode().replace("ü".encode(), b"\xfc"))
    with pytest.raises(CarryoverError, match="damaged"):
        other.import_file(path)
