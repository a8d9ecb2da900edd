"""The clients: where each keeps its settings, and what Carryover puts there."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from carryover.clients.extras import skill_file, tmem_files
from carryover.clients.json_document import JsonDocument
from carryover.clients.parts import Default, Event, Hooks, Server
from carryover.clients.targets import Settings, Target
from carryover.clients.toml_document import TomlDocument

_COMMENTED_JSON = partial(JsonDocument, comments=True)


class Client(NamedTuple):
    name: str
    title: str
    folder: Path
    # Its command, where it has one.
    program: str | None
    targets: tuple[Target, ...]
    # A pattern, under its folder, of the files that it writes whenever it is used.
    sessions: str | None = None
    next_step: str = "Restart it."

    @property
    def is_installed(self) -> bool:
        return self.folder.is_dir() or bool(self.program and shutil.which(self.program))

    @property
    def settings(self) -> list[Settings]:
        return [target for target in self.targets if isinstance(target, Settings)]


def _claude() -> Client:
    moved = _folder_in("CLAUDE_CONFIG_DIR")
    folder = moved or Path.home() / ".claude"
    tools = "^(Bash|PowerShell|Monitor|Read|Edit|MultiEdit|Write|NotebookEdit)$"
    own = "mcp__.*carryover.*"
    events = (
        Event("SessionStart"),
        Event("SubagentStart"),
        Event("UserPromptSubmit"),
        Event("PreToolUse", f"{tools}|{own}", formerly=own),
        Event("PostToolUseFailure", "Bash|PowerShell"),
        Event("Stop"),
        Event("StopFailure"),
        Event("PreCompact"),
        Event("SessionEnd"),
    )
    # Without alwaysLoad, the first request goes out before a server has started.
    server = Server("mcpServers", (("type", "stdio"), ("alwaysLoad", True)))
    targets = (
        Settings((moved or Path.home()) / ".claude.json", (server,)),
        Settings(folder / "settings.json", (Hooks("claude", events),)),
        skill_file(folder),
    )
    return Client("claude", "Claude Code", folder, "claude", targets, "projects/*/*.jsonl")


def _codex() -> Client:
    folder = _folder_in("CODEX_HOME") or Path.home() / ".codex"
    events = (
        Event("SessionStart"),
        Event("SubagentStart"),
        Event("UserPromptSubmit"),
        Event("PreToolUse", "Bash|apply_patch"),
        Event("PostToolUse", "Bash"),
        Event("Stop"),
        Event("PreCompact"),
        # The only event after a usage limit. Codex allows it no longer than this.
        Event("SessionEnd", seconds=3),
    )
    # `required` would also make Codex wait, but then it refuses to start if the server fails.
    wait = Default("mcp_optional_startup_grace_ms", 8000)
    # Codex gives a server only the variables that are named.
    server = Server("mcp_servers", (("env_vars", ["CARRYOVER_OFF"]),))
    targets = (
        Settings(folder / "config.toml", (server, wait), TomlDocument),
        Settings(folder / "hooks.json", (Hooks("codex", events),)),
        skill_file(folder),
    )
    trust = "Start Codex, type /hooks and trust Carryover's hooks: it skips them until you do."
    return Client("codex", "Codex", folder, "codex", targets, "sessions/*/*/*/*.jsonl", trust)


def _cursor() -> Client:
    folder = Path.home() / ".cursor"
    names = ("sessionStart", "beforeSubmitPrompt", "postToolUseFailure", "afterFileEdit")
    events = tuple(map(Event, (*names, "afterAgentResponse", "preToolUse", "postToolUse")))
    hooks = Hooks("cursor", events, grouped=False)
    server = Server("mcpServers", folder="${workspaceFolder}")
    targets = (
        Settings(folder / "mcp.json", (server,), _COMMENTED_JSON),
        Settings(folder / "hooks.json", (hooks, _VERSION), _COMMENTED_JSON),
    )
    return Client("cursor", "Cursor", folder, "cursor", targets, "projects/*/agent-transcripts/*")


def _gemini() -> Client:
    folder = (_folder_in("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    changing = "run_shell_command|write_file|replace"
    events = (
        Event("SessionStart"),
        Event("BeforeAgent"),
        Event("AfterAgent"),
        Event("BeforeTool", changing),
        Event("AfterTool", f"{changing}|read_file|read_many_files", formerly=changing),
    )
    parts = (Server("mcpServers"), Hooks("gemini", events, units_per_second=1000))
    targets = (Settings(folder / "settings.json", parts, _COMMENTED_JSON), skill_file(folder))
    restart = "Restart it. It starts servers only in folders that you trust."
    return Client("gemini", "Gemini CLI", folder, "gemini", targets, "tmp/*/chats/*", restart)


def _vscode() -> Client:
    folder = _application_settings() / "Code" / "User"
    events = tuple(map(Event, ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse")))
    hooks = Hooks("vscode", events, grouped=False)
    # No ${workspaceFolder}: with no folder open, VS Code would refuse to start the server. The
    # server asks it for its roots instead.
    targets = (
        Settings(folder / "mcp.json", (Server("servers", (("type", "stdio"),)),), _COMMENTED_JSON),
        Settings(Path.home() / ".copilot" / "hooks" / "carryover.json", (hooks,), _COMMENTED_JSON),
    )
    return Client("vscode", "VS Code", folder, "code", targets)


def _claude_desktop() -> Client:
    folder = _application_settings() / "Claude"
    if local := _folder_in("LOCALAPPDATA"):
        # The Microsoft Store's build has a private copy of the roaming folder.
        folder = next(local.glob("Packages/Claude_*/LocalCache/Roaming/Claude"), folder)
    targets = (Settings(folder / "claude_desktop_config.json", (Server("mcpServers"),)),)
    restart = "Quit it and open it again."
    return Client("claude-desktop", "Claude Desktop", folder, None, targets, next_step=restart)


_VERSION = Default("version", 1, shared=True)

CLIENTS: dict[str, Callable[[], Client]] = {
    "claude": _claude,
    "codex": _codex,
    "cursor": _cursor,
    "gemini": _gemini,
    "vscode": _vscode,
    "claude-desktop": _claude_desktop,
}


def all_clients() -> list[Client]:
    return [describe() for describe in CLIENTS.values()]


def tmem_launcher() -> Client:
    """No client, but its files are put in and taken out as a client's are."""
    return Client("tmem", "the tmem command", Path.home() / ".local" / "bin", "tmem", tmem_files())


def _application_settings() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    if sys.platform == "win32":
        return _folder_in("APPDATA") or Path.home() / "AppData" / "Roaming"
    return _folder_in("XDG_CONFIG_HOME") or Path.home() / ".config"


def _folder_in(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
