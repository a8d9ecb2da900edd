import re
from pathlib import Path

import carryover

SOURCE = Path(carryover.__file__).parent
WRITE = re.compile(
    r"\btx\.\w+\.(?:add|append|create|delete|erase|expire|put|reindex|remove|revise|save|set_)"
)


def writers(*folders):
    files = (file for folder in folders for file in (SOURCE / folder).rglob("*.py"))
    return [file.name for file in files if WRITE.search(file.read_text("utf-8"))]


def test_no_door_writes_to_the_store():
    assert writers("cli", "server", "web", "hooks", "compat") == []
    assert "link.py" in writers("verbs")
