"""Cursor. It also runs the hooks in Claude Code's settings, with payloads of its own."""

import os

from carryover.clients.client import Client, On

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carryover.clients.client import Payload
    from carryover.clients.targets import Target


class Cursor(Client):
    name, title, program = "cursor", "Cursor", "cursor"
    sessions = "projects/*/agent-transcripts/*"
    events = (
        On("sessionStart", "start", injects=True),
        On("beforeSubmitPrompt", "prompt", injects=True),
        On("postToolUseFailure", "tool", injects=True),
        On("afterFileEdit", "tool"),
        On("afterAgentResponse", "stop"),
        On("stop", "stop"),
        On("preToolUse", "call"),
        On("postToolUse", "tool", injects=True),
    )
    editors = ("strreplace", "delete", "editnotebook")
    path_arguments = (*Client.path_arguments, "target_notebook")
    reports_success = False
    instructions = ("AGENTS.md", ".cursorrules")
    transcripts = ("projects/*/agent-transcripts/*.jsonl", "projects/*/agent-transcripts/*/*.jsonl")
    may_lack_transcript = writes_late = True
    turn_ends_at = "stop"

    def targets(self) -> "list[Target]":
        from carryover.clients.parts import Default, Hooks, Server
        from carryover.clients.targets import COMMENTED_JSON, Settings

        server = Server("mcpServers", folder="${workspaceFolder}")
        hooks = (Hooks(self.name, self.events, grouped=False), Default("version", 1, shared=True))
        return [
            Settings(self.folder / "mcp.json", (server,), COMMENTED_JSON),
            Settings(self.folder / "hooks.json", hooks, COMMENTED_JSON),
        ]

    def has_own_hooks(self) -> bool:
        return self._is_run_by(self.folder / "hooks.json")

    def read(self, payload: "Payload") -> "Payload":
        roots = payload.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        # It writes a Windows root as /c:/work.
        if os.name == "nt" and root[:1] + root[2:3] == "/:":
            root = root[1:]
        fields = {
            "session_id": payload.get("conversation_id"),
            "cwd": root,
            "call_cwd": payload.get("cwd"),
            "last_assistant_message": payload.get("text"),
            "error": payload.get("error_message"),
            "tool_response": payload.get("tool_output"),
        }
        if payload.get("hook_event_name") == "afterFileEdit":
            fields |= {"tool_name": "Edit", "tool_input": {"file_path": payload.get("file_path")}}
        return payload | {name: value for name, value in fields.items() if value}

    def context(self, event: str, text: str) -> "Payload":
        return {"additional_context": text}

    def decision(self, event: str, decision: str, reason: str) -> "Payload":
        """It takes "ask" too, and doesn't act on it."""
        return {"permission": decision, "agent_message": reason, "user_message": reason}


CLIENT = Cursor()
