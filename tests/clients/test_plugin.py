import json
from pathlib import Path

from carryover import __version__
from carryover.clients.catalog import client_named
from carryover.clients.launcher import Launcher

PLUGIN = Path(__file__).parents[2] / "plugin"


def test_the_plugin_holds_what_setup_would_write():
    files = [".mcp.json", "hooks/hooks.json", "skills/carryover-consolidate/SKILL.md"]
    for name, target in zip(files, client_named("claude").targets(), strict=True):
        expected = target.connected(None, Launcher(("carryover",)))
        assert (PLUGIN / name).read_text(encoding="utf-8") == expected


def test_the_plugin_has_the_packages_version():
    manifest = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_bytes())
    assert manifest["version"] == __version__
