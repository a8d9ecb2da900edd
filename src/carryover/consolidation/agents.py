"""The command lines that run the user's own agent with one tool and no hooks."""

import json
import os
import subprocess
import sys

from carryover.consolidation.background import Settings

# Not "carryover", so that it can't be mixed up with the server that the user has set up.
SERVER = "carryover_run"

_SERVE = ["-P", "-m", "carryover", "serve", "--tools", "consolidation"]
_TURNS = 8
_LISTING_SECONDS = 30
_CODEX_FEATURES_OFF = (
    "hooks", "shell_tool", "unified_exec", "view_image", "apps", "plugins", "multi_agent", "goals",
    "browser_use", "computer_use", "image_generation", "sleep_tool", "tool_suggest",
)  # fmt: skip


def command_for(program: str, settings: Settings) -> list[str]:
    """The prompt goes to its standard input."""
    model = ["--model", settings.model] if settings.model else []
    if settings.agent == "claude":
        return [program, *model, *_claude()]
    return [program, "exec", *model, *_codex(program), "-"]


def _claude() -> list[str]:
    servers = {"mcpServers": {SERVER: {"command": sys.executable, "args": _SERVE}}}
    return [
        *("--print", "--no-session-persistence", "--disable-slash-commands"),
        *("--max-turns", str(_TURNS)),
        *("--settings", json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False})),
        *("--strict-mcp-config", "--mcp-config", json.dumps(servers)),
        *("--tools", "", "--allowedTools", f"mcp__{SERVER}__consolidate"),
    ]


def _codex(program: str) -> list[str]:
    settings: dict[str, object] = {
        f"mcp_servers.{name}.enabled": False for name in _codex_servers(program)
    }
    settings |= {f"features.{feature}": False for feature in _CODEX_FEATURES_OFF}
    own = {
        "command": sys.executable,
        "args": _SERVE,
        "required": True,
        # Codex strips a server's environment. Naming variables keeps values off the command line.
        "env_vars": [name for name in os.environ if name.startswith(("CARRYOVER_", "XDG_"))],
    }
    settings |= {f"mcp_servers.{SERVER}.{key}": value for key, value in own.items()}
    settings |= {"web_search": "disabled", "notify": []}
    pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())
    overrides = [word for pair in pairs for word in ("--config", pair)]
    return ["--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", *overrides]


def _codex_servers(program: str) -> list[str]:
    """Codex has no switch for all of the user's servers, so each is turned off by name."""
    listing = subprocess.run(
        [program, "mcp", "list", "--json", "--config", "features.plugins=false"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_LISTING_SECONDS,
        check=True,
    )
    return [server["name"] for server in json.loads(listing.stdout)]
