"""Gemini CLI."""

import json

from carryover.clients.client import Client, On, folder_in, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from carryover.clients.client import Payload
    from carryover.clients.headless import Launch
    from carryover.clients.targets import Settings, Target

_CHANGING = "run_shell_command|write_file|replace"
_ANY = f"{_CHANGING}|read_file|read_many_files"


class Gemini(Client):
    name, title, program = "gemini", "Gemini CLI", "gemini"
    variable = "GEMINI_CLI_HOME"
    next_step = "Restart it. It starts servers only in folders that you trust."
    sessions = "tmp/*/chats/*"
    events = (
        On("SessionStart", "start", injects=True),
        On("BeforeAgent", "prompt", injects=True),
        On("AfterAgent", "stop"),
        On("BeforeTool", "call", matcher=_CHANGING),
        On("AfterTool", "tool", injects=True, matcher=_ANY, formerly=_CHANGING),
        On("PreCompress", "compact", is_set_up=False),
    )
    shells, readers = ("run_shell_command",), ("read_file", "read_many_files")
    editors, planners = ("write_file", "replace"), ("write_todos",)
    path_arguments = (*Client.path_arguments, "absolute_path", "include")
    shows_messages = can_distil = follows_imports = True
    instructions = own_instructions = ("GEMINI.md",)
    transcripts, may_lack_transcript = ("tmp/*/chats/session-*.jsonl",), True

    @property
    def folder(self) -> "Path":
        return (folder_in(self.variable) or home()) / ".gemini"

    def targets(self) -> "list[Target]":
        from carryover.clients.extras import skill_file

        return [self._settings(), skill_file(self.folder)]

    def hooks_switched_off_in(self) -> "Path | None":
        settings = self._settings()
        return settings.path if settings.table("hooksConfig").get("enabled") is False else None

    def read(self, payload: "Payload") -> "Payload":
        return payload | {"last_assistant_message": payload.get("prompt_response")}

    def is_scripted(self, payload: "Mapping[str, object]") -> bool:
        return is_from_script(str(payload.get("prompt")))

    def decision(self, event: str, decision: str, reason: str) -> "Payload":
        """It takes "ask" too, but when headless it then waits for ever."""
        return {"decision": decision, "reason": reason}

    def headless(self, launch: "Launch") -> list[str]:
        from carryover.clients.headless import SERVE, SERVER, SYSTEM_PROMPT, TURNS

        # It reads the server's name out of a tool's, up to the first underscore.
        server = SERVER.replace("_", "-")
        variables = {name: f"${name}" for name in launch.variables}
        settings = {
            "mcpServers": {server: SERVE | {"trust": True, "env": variables}},
            "tools": {"core": [f"mcp_{server}_consolidate"]},
            "hooksConfig": {"enabled": False},
            "skills": {"enabled": False},
            "experimental": {"enableAgents": False},
            "model": {"maxSessionTurns": TURNS},
        }
        (launch.folder / ".gemini").mkdir()
        (launch.folder / ".gemini" / "settings.json").write_text(json.dumps(settings), "utf-8")
        (launch.folder / ".gemini" / "system.md").write_text(SYSTEM_PROMPT, "utf-8")
        launch.environment.update(GEMINI_CLI_TRUST_WORKSPACE="true", GEMINI_SYSTEM_MD="true")
        return [*launch.model_option("flash"), "-e", "none", "--allowed-mcp-server-names", server]

    def clear_up(self, launch: "Launch") -> None:
        from shutil import rmtree

        from carryover.clients.headless import FOLDER_PREFIX

        for kept in self.folder.glob(f"*/{FOLDER_PREFIX}*"):
            rmtree(kept, ignore_errors=True)

    def _settings(self) -> "Settings":
        from carryover.clients.parts import Hooks, Server
        from carryover.clients.targets import COMMENTED_JSON, Settings

        parts = (Server("mcpServers"), Hooks(self.name, self.events, units_per_second=1000))
        return Settings(self.folder / "settings.json", parts, COMMENTED_JSON)


def is_from_script(prompt: str) -> bool:
    """Only `gemini -p` joins the briefing to the front of a prompt. Nothing else gives it away."""
    return prompt.startswith("<hook_context>") and "</hook_context>\n\n" in prompt


CLIENT = Gemini()
