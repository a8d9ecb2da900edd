"""GitHub Copilot in VS Code.

It has two harnesses, which read one folder of hooks. The Local one is described here. The Copilot
one is Copilot CLI's own code, and is answered as that is.
"""

import os

from carryover.clients.client import Client, On, application_settings, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from carryover.clients.client import Payload
    from carryover.clients.targets import Target


class VsCode(Client):
    name, title, program = "vscode", "VS Code", "code"
    events = (
        On("SessionStart", "start", injects=True),
        On("SubagentStart", "subagent", injects=True),
        On("UserPromptSubmit", "prompt"),
        On("PreToolUse", "call", injects=True),
        On("PostToolUse", "tool", injects=True),
        On("Stop", "stop"),
        On("PreCompact", "compact"),
    )
    shells, readers = ("run_in_terminal",), ("read_file", "view")
    editors = (
        "create", "create_file", "replace_string_in_file", "multi_replace_string_in_file",
        "insert_edit_into_file", "edit_notebook_file", "editfiles",
    )  # fmt: skip
    path_arguments = (*Client.path_arguments, "files")
    reports_failure = reports_success = False
    can_ask = True
    instructions = ("AGENTS.md", ".github/copilot-instructions.md")

    @property
    def folder(self) -> "Path":
        return application_settings() / "Code" / "User"

    def targets(self) -> "list[Target]":
        from carryover.clients.parts import Hooks, Server
        from carryover.clients.targets import COMMENTED_JSON, Settings

        # No ${workspaceFolder}: with no folder open, VS Code would refuse to start the server. The
        # server asks it for its roots instead.
        server = Server("servers", (("type", "stdio"),))
        hooks = Hooks(self.name, self.events, grouped=False, must_succeed=True)
        return [
            Settings(self.folder / "mcp.json", (server,), COMMENTED_JSON),
            Settings(self._hooks_file, (hooks,), COMMENTED_JSON),
        ]

    def sender_of(self, payload: "Payload") -> str:
        is_copilot = "COPILOT_HOOK_DIR" in os.environ or "agentName" in payload
        return "copilot" if is_copilot else self.name

    def has_own_hooks(self) -> bool:
        return self._is_run_by(self._hooks_file)

    def context(self, event: str, text: str) -> "Payload":
        """In the shapes of both harnesses, as not every version shows which it is."""
        return {"additionalContext": text, **super().context(event, text)}

    @property
    def _hooks_file(self) -> "Path":
        return home() / ".copilot" / "hooks" / "carryover.json"


CLIENT = VsCode()
