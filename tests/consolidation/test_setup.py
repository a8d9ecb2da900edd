"""The `tmem` command that `setup` adds, used as tmem's own skill uses it."""

import json
import os
import subprocess

import pytest

from tests.consolidation.batches import DEPLOY, learn
from tests.support.systems import needs_posix

SESSION = r"""
set -e
tmem consolidate-context > first.json
tmem consolidate-context > second.json
tmem atoms project > atoms.json
tmem dedup --atoms --dry-run
tmem dedup --atoms --apply
tmem search "release branch" > found.txt
cat <<'SCENES_EOF' | tmem write-scenes
[
  { "name": "Scene Name", "summary": "Deploys", "heat": 3,
    "body": "## Key Facts\n- Staging deploys nightly\n\n## Decisions\n- Chose `$HOME` for caches" },
  { "name": "Another Scene", "summary": "…", "heat": 5 }
]
SCENES_EOF
printf '## Key Facts\n- Backups run at 03:00\n' > body
tmem write-scene --name Backups --summary "When backups run" --heat 4 < body
printf '# User Persona\n\n## Preferences\n- Short answers\n' | tmem write-persona --scope global
tmem mark-done
tmem consolidate-context > last.json
"""


@pytest.fixture
def commands(user_home, monkeypatch):
    """The user's own folder of commands, on a PATH with no other tmem."""
    folder = user_home / ".local" / "bin"
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), os.defpath]))
    return folder


@needs_posix("sh")
def test_a_session_of_tmems_skill_runs_unchanged(cli, commands, memory, project, user_home):
    cli("setup", "--yes", "--client", "claude")
    for _ in range(2):
        learn(memory, DEPLOY, dedup=False)
    subprocess.run(["sh", "-c", SESSION], check=True, capture_output=True)

    first, second, last = (
        json.loads((project / f"{name}.json").read_bytes()) for name in ("first", "second", "last")
    )
    assert (len(first["atoms"]["project"]), second["busy"]) == (2, True)
    assert (project / "found.txt").read_text() == f"[semantic] (p=60) {DEPLOY}\n"
    assert last["atoms"] == {"project": [], "global": []}
    assert [scene["name"] for scene in last["scenes"]] == ["Another Scene", "Backups", "Scene Name"]
    assert memory.recall("caches")["results"][0]["content"] == "Chose `$HOME` for caches"
    assert "Short answers" in memory.wake()
    skill = user_home / ".claude" / "skills" / "carryover-consolidate" / "SKILL.md"
    assert skill.read_text("utf-8").startswith("---\nname: carryover-consolidate\n")

    cli("setup", "--remove", "--yes", "--client", "codex")
    assert (commands / "tmem").exists()
    cli("setup", "--remove", "--yes", "--client", "claude")
    assert [path.name for path in user_home.iterdir()] == [".carryover"]


@needs_posix("permission bits")
def test_a_tmem_that_is_installed_is_left_alone(cli, commands, tmp_path, monkeypatch):
    assert "~/.local/bin/tmem" in cli("setup", "--dry-run").stdout
    (tmp_path / "tmem").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert "tmem" not in cli("setup", "--dry-run").stdout.replace(str(tmp_path), "")
