"""Windsurf's agent, Cascade. Its hooks can stop a call, but can't give the agent a text."""

from carryover.clients.client import Client, On, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from carryover.clients.client import Payload
    from carryover.clients.targets import Target

# An answer is an account of the whole turn, in which this heads each thing that the agent said.
_SAID = "### Planner Response"


class Windsurf(Client):
    name, title, program = "windsurf", "Windsurf", "windsurf"
    events = (
        On("pre_user_prompt", "prompt"),
        On("pre_run_command", "call"),
        On("pre_write_code", "call"),
        On("post_write_code", "tool"),
        On("post_mcp_tool_use", "tool"),
        On("post_cascade_response", "stop"),
    )
    shells, editors = ("run_command",), ("write_code",)
    reports_success = False
    denies_by_failing = True
    instructions = ("AGENTS.md", ".windsurfrules")
    own_instructions = ("memories/global_rules.md",)

    @property
    def folder(self) -> "Path":
        return home() / ".codeium" / "windsurf"

    def targets(self) -> "list[Target]":
        from carryover.clients.parts import Hooks, Server
        from carryover.clients.targets import Settings

        hooks = Hooks(self.name, self.events, grouped=False, is_bare=True, keeps_exit_code=True)
        return [
            Settings(self.folder / "mcp_config.json", (Server("mcpServers"),)),
            Settings(self.folder / "hooks.json", (hooks,)),
        ]

    def read(self, payload: "Payload") -> "Payload":
        """It names no folder, but runs a hook in the root of the project."""
        event, info = payload.get("agent_action_name"), payload.get("tool_info")
        if not (isinstance(event, str) and isinstance(info, dict)):
            return payload
        tool = event.partition("_")[2]
        if "mcp_tool_name" in info:
            tool = f"{info.get('mcp_server_name')} {info['mcp_tool_name']}"
        return payload | {
            "hook_event_name": event,
            "session_id": payload.get("trajectory_id"),
            "prompt": info.get("user_prompt"),
            "tool_name": tool,
            "tool_input": info | {"command": info.get("command_line")},
            "last_assistant_message": str(info.get("response") or "").rpartition(_SAID)[2].strip(),
        }


CLIENT = Windsurf()
