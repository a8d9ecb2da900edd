import json

import pytest

from carryover.domain.filters import EVERY_ENTRY
from carryover.memory import context_of


@pytest.fixture
def jsonl(tmp_path):
    """Writes its arguments to a file, one on each line."""

    def write(*lines, name="notes.jsonl"):
        text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def stored(memory):
    """Every entry in the store, of any status, in the order written."""

    def entries():
        with context_of(memory).read_everywhere() as work:
            return work.tx.entries.find(EVERY_ENTRY, "written")

    return entries
