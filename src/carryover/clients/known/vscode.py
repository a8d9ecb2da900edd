"""GitHub Copilot in VS Code."""

from carryover.clients.client import Client, On, application_settings, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from carryover.clients.targets import Target


class VsCode(Client):
    name, title, program = "vscode", "VS Code", "code"
    events = (
        On("SessionStart", "start", injects=True),
        On("SubagentStart", "subagent", injects=True),
        On("UserPromptSubmit", "prompt"),
        On("PreToolUse", "call", injects=True),
        On("PostToolUse", "tool", injects=True, is_set_up=False),
    )
    shells, readers = ("run_in_terminal",), ("read_file", "view")
    editors = (
        "create", "create_file", "replace_string_in_file", "multi_replace_string_in_file",
        "insert_edit_into_file", "edit_notebook_file", "editfiles",
    )  # fmt: skip
    path_arguments = (*Client.path_arguments, "files")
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
        hooks = Hooks(self.name, self.events, grouped=False)
        return [
            Settings(self.folder / "mcp.json", (server,), COMMENTED_JSON),
            Settings(home() / ".copilot" / "hooks" / "carryover.json", (hooks,), COMMENTED_JSON),
        ]


CLIENT = VsCode()
