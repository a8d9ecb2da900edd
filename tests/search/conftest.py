import json

import pytest


@pytest.fixture(params=["keywords", "models"])
def any_mode(request):
    """Ask for this before `memory`."""
    if request.param == "models":
        request.getfixturevalue("real_models")


@pytest.fixture
def fill(tmp_path):
    """Imports rows, each a text or the arguments of `learn`."""

    def import_rows(memory, rows):
        lines = (json.dumps({"content": row} if isinstance(row, str) else row) for row in rows)
        path = tmp_path / "rows.jsonl"
        path.write_text("\n".join(lines), encoding="utf-8")
        memory.import_file(path)

    return import_rows
