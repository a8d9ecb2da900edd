"""Claude Code."""

import json
import os

from carryover.clients.client import Client, On, folder_in, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from carryover.clients.client import Payload
    from carryover.clients.headless import Launch
    from carryover.clients.targets import Settings, Target

_GUARDED = "^(Bash|PowerShell|Monitor|Read|Edit|MultiEdit|Write|NotebookEdit)$"
_OURS = "mcp__.*carryover.*"
# These tie it to the session whose hook started a run.
_OF_THE_PARENT = (
    "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR",
)  # fmt: skip


class ClaudeCode(Client):
    name, title, program = "claude", "Claude Code", "claude"
    variable = "CLAUDE_CONFIG_DIR"
    sessions = "projects/*/*.jsonl"
    transcripts = (sessions,)
    events = (
        On("SessionStart", "start", injects=True),
        On("SubagentStart", "subagent", injects=True),
        On("UserPromptSubmit", "prompt", injects=True),
        On("PreToolUse", "call", injects=True, matcher=f"{_GUARDED}|{_OURS}", formerly=_OURS),
        On("PostToolUse", "tool", injects=True, is_set_up=False),
        On("PostToolUseFailure", "tool", injects=True, matcher="Bash|PowerShell"),
        On("Stop", "stop"),
        On("StopFailure", "stop"),
        On("PreCompact", "compact"),
        On("SessionEnd", "end"),
    )
    shells, editors = ("monitor",), ("notebookedit",)
    path_arguments = ("file_path", "notebook_path")
    can_ask = shows_messages = can_distil = follows_imports = True
    instructions = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    own_instructions = ("CLAUDE.md",)

    def targets(self) -> "list[Target]":
        from carryover.clients.extras import skill_file
        from carryover.clients.parts import Server
        from carryover.clients.targets import Settings

        # Without alwaysLoad, the first request goes out before a server has started.
        server = Server("mcpServers", (("type", "stdio"), ("alwaysLoad", True)))
        servers = Settings((folder_in(self.variable) or home()) / ".claude.json", (server,))
        return [servers, self._settings(), skill_file(self.folder)]

    def plugin_removal(self) -> str:
        plugins = self._settings().table("enabledPlugins")
        is_used = any(name.startswith("carryover@") and on for name, on in plugins.items())
        return "claude plugin uninstall carryover" if is_used else ""

    def hooks_switched_off_in(self) -> "Path | None":
        settings = self._settings()
        return settings.path if settings.table().get("disableAllHooks") is True else None

    def sender_of(self, payload: "Payload") -> str:
        return "cursor" if "cursor_version" in payload else self.name

    def is_scripted(self, payload: "Mapping[str, object]") -> bool:
        """It has no transcript yet at the first prompt."""
        from carryover.text.typed import is_headless

        return is_headless(os.getenv("CLAUDE_CODE_ENTRYPOINT"))

    def instruction_files(self, own: str, inside: list[str], above: list[str]) -> list[str]:
        folders = [*above, *inside]
        paths = super().instruction_files(own, folders, [])
        # It falls back on AGENTS.md in a project that has no file for it.
        if not any(os.path.isfile(path) for path in paths if not path.startswith(own)):
            paths += [os.path.join(folder, "AGENTS.md") for folder in folders]
        for settings in (own, *(os.path.join(folder, ".claude") for folder in folders)):
            paths += _rule_files(os.path.join(settings, "rules"))
        return paths

    def headless(self, launch: "Launch") -> list[str]:
        from carryover.clients.headless import SERVE, SERVER, SYSTEM_PROMPT, TURNS

        for name in _OF_THE_PARENT:
            launch.environment.pop(name, None)
        return [
            *launch.model_option("haiku"),
            *("--print", "--no-session-persistence", "--disable-slash-commands"),
            *("--max-turns", str(TURNS), "--system-prompt", SYSTEM_PROMPT),
            *("--settings", json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False})),
            *("--strict-mcp-config", "--mcp-config", json.dumps({"mcpServers": {SERVER: SERVE}})),
            *("--tools", "", "--allowedTools", f"mcp__{SERVER}__consolidate"),
        ]

    def _settings(self) -> "Settings":
        from carryover.clients.parts import Hooks
        from carryover.clients.targets import Settings

        return Settings(self.folder / "settings.json", (Hooks(self.name, self.events),))


def _rule_files(folder: str) -> list[str]:
    """Not those with front matter, which may apply to some paths only."""
    from contextlib import suppress
    from pathlib import Path

    found = []
    for path in sorted(Path(folder).rglob("*.md")) if os.path.isdir(folder) else ():
        if path.is_file():
            with suppress(OSError), path.open("rb") as file:
                found += [] if b"---" in file.readline(12) else [str(path)]
    return found


CLIENT = ClaudeCode()
