"""What the import contracts can't see: which methods a folder calls."""

import re
from pathlib import Path

import pytest

import carryover

SOURCE = Path(carryover.__file__).parent


def folders_calling(pattern):
    files = (file for file in SOURCE.rglob("*.py") if re.search(pattern, file.read_text("utf-8")))
    return {file.relative_to(SOURCE).parts[0] for file in files}


@pytest.mark.parametrize(
    "call",
    [
        r"tx\.versions\.(create|revise|append)\(",
        r"tx\.erasure\.erase\(",
        r"searcher\.search\(",
        r"\bTrust\(",
    ],
    ids=["writing", "erasing", "searching", "judging"],
)
def test_only_the_core_writes_erases_searches_and_judges_entries(call):
    assert folders_calling(call) - {"store"} == {"entries"}
