import io
import json

import pytest

from carryover.model.codec import unpack
from carryover.model.records import Entry, Link, Topic


@pytest.fixture
def records(memory):
    """The records of one type in the store's export."""

    def of_type(name):
        memory.export(text := io.StringIO())
        lines = map(json.loads, text.getvalue().splitlines()[1:])
        return [line[name] for line in lines if name in line]

    return of_type


@pytest.fixture
def jsonl(tmp_path):
    """Writes its arguments to a file, one on each line."""

    def write(*lines, name="notes.jsonl"):
        text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def stored(records):
    """Every entry in the store, of any status, in the order written."""

    def entries():
        latest = {version["entry"]["id"]: version["entry"] for version in records("version")}
        return [unpack(Entry, entry) for entry in latest.values()]

    return entries


@pytest.fixture
def active(stored):
    return lambda: [entry.content for entry in stored() if entry.status == "active"]


@pytest.fixture
def folder(tmp_path):
    """Writes files into a folder. What is not text is written as JSON."""

    def write(files, name="source"):
        for path, content in files.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content, indent=2)
            file.write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write


@pytest.fixture
def by_text(stored):
    return lambda: {entry.content: entry for entry in stored()}


@pytest.fixture
def topics(records):
    """Every topic, by id."""
    return lambda: {topic["id"]: unpack(Topic, topic) for topic in records("topic")}


@pytest.fixture
def links(records, topics):
    """The links between topics, by the names of their ends."""

    def by_ends():
        found, named = [unpack(Link, link) for link in records("link")], topics()
        return {(named[link.source].name, named[link.target].name): link for link in found}

    return by_ends


@pytest.fixture
def imported(memory, records, stored, topics):
    """Imports a path, holding it to what every format promises, and returns the reply."""

    def files_of(path):
        files = path.rglob("*") if path.is_dir() else [path]
        return {file: file.read_bytes() for file in files if file.is_file()}

    def projects():
        return {project["id"] for project in records("project")}

    def snapshot():
        text = io.StringIO()
        memory.export(text)
        return text.getvalue()

    def run(path, format_name):
        source, before, known = files_of(path), (stored(), topics()), projects()
        dry = memory.import_file(path, dry_run=True)
        assert (stored(), topics()) == before
        memory.undo_import(memory.import_file(path)["run"])
        assert (stored(), topics().keys()) == (before[0], before[1].keys())
        assert projects() == known
        reply, after = memory.import_file(path), snapshot()
        again = memory.import_file(path)
        assert (again["created"], again["updated"], snapshot()) == (0, 0, after)
        assert (reply["format"], reply["created"]) == (format_name, dry["created"])
        assert files_of(path) == source
        return reply

    return run
