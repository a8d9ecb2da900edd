"""Cline. It doesn't wait for a command that it runs on a prompt, so a plugin, `cline.js`, does."""

from carryover.clients.client import Client, On, folder_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carryover.clients.client import Payload
    from carryover.clients.targets import Target

_TOOLS = "run_commands|editor|apply_patch|read_files|carryover_.*"


class Cline(Client):
    name, title, program = "cline", "Cline", "cline"
    variable = "CLINE_DIR"
    events = (
        On("SessionStart", "start", injects=True),
        On("SubagentStart", "subagent", injects=True),
        On("UserPromptSubmit", "prompt", injects=True),
        On("PreToolUse", "call", injects=True, matcher=_TOOLS),
        On("PostToolUse", "tool", injects=True, matcher=_TOOLS),
        On("Stop", "stop"),
    )
    shells, readers, editors = ("run_commands",), ("read_files",), ("editor",)
    instructions = ("AGENTS.md", ".clinerules")

    def targets(self) -> "list[Target]":
        from carryover.clients.extras import plugin_file
        from carryover.clients.parts import Server
        from carryover.clients.targets import Settings

        data = folder_in("CLINE_DATA_DIR") or self.folder / "data"
        servers = data / "settings" / "cline_mcp_settings.json"
        # Otherwise it goes without a server that takes ten seconds to start on a busy machine.
        server = Server("mcpServers", (("timeout", 60),))
        settings = Settings(folder_in("CLINE_MCP_SETTINGS_PATH") or servers, (server,))
        return [settings, plugin_file(self)]

    def context(self, event: str, text: str) -> "Payload":
        return {"appendContext": text}

    def decision(self, event: str, decision: str, reason: str) -> "Payload":
        return {"skip": True, "reason": reason}


CLIENT = Cline()
