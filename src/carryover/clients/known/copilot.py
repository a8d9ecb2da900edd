"""GitHub Copilot CLI, which is also the Copilot harness of VS Code."""

import json
import os

from carryover.clients.client import Client, On

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from carryover.clients.client import Payload
    from carryover.clients.headless import Launch
    from carryover.clients.targets import Settings, Target

_SHELLS = "Bash|bash|powershell"
_WATCHED = f"{_SHELLS}|Read|view|Write|create|Edit|edit|apply_patch|carryover-.*"
_RECENT_SESSIONS = 20
_END_BYTES = 256 * 1024
# A payload in camel case, as a subagent's start always is, names no event. Its fields tell.
_TOLD_BY = {
    "toolResult": "PostToolUse", "toolName": "PreToolUse", "stopReason": "Stop",
    "agentName": "SubagentStart", "prompt": "UserPromptSubmit", "source": "SessionStart",
    "trigger": "PreCompact", "reason": "SessionEnd",
}  # fmt: skip


class Copilot(Client):
    name, title, program = "copilot", "Copilot CLI", "copilot"
    variable = "COPILOT_HOME"
    sessions = "session-state/*/events.jsonl"
    transcripts, writes_late = (sessions,), True
    events = (
        On("SessionStart", "start", injects=True),
        On("SubagentStart", "subagent", injects=True),
        On("UserPromptSubmit", "prompt", injects=True),
        On("PreToolUse", "call", injects=True, matcher=_WATCHED),
        # A command that exits with an error counts as a success of the tool.
        On("PostToolUse", "tool", injects=True, matcher=_SHELLS),
        On("Stop", "stop"),
        On("PreCompact", "compact"),
        On("SessionEnd", "end"),
        On("userPromptSubmitted", "prompt", injects=True, is_set_up=False),
        On("agentStop", "stop", is_set_up=False),
    )
    readers, editors = ("view",), ("create",)
    mcp_name = "copilot-cli"
    follows_cd = False
    can_ask = can_distil = follows_imports = loses_briefing = True
    instructions = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
    own_instructions = ("copilot-instructions.md",)

    @property
    def is_installed(self) -> bool:
        """Its folder may have been made only to hold VS Code's hooks."""
        from shutil import which

        is_used = self.folder.is_dir() and os.listdir(self.folder) != ["hooks"]
        return is_used or bool(which("copilot"))

    def targets(self) -> "list[Target]":
        from carryover.clients.extras import skill_file
        from carryover.clients.parts import Default, Hooks, Server
        from carryover.clients.targets import COMMENTED_JSON, Settings

        server = Server("mcpServers", (("type", "stdio"), ("tools", ["*"])))
        hooks = Hooks(self.name, self.events, grouped=False, must_succeed=True)
        version = Default("version", 1, shared=True)
        return [
            Settings(self.folder / "mcp-config.json", (server,), COMMENTED_JSON),
            Settings(self._hooks_file, (hooks, version), COMMENTED_JSON),
            skill_file(self.folder),
        ]

    def hooks_switched_off_in(self) -> "Path | None":
        settings = self._own("settings.json")
        return settings.path if settings.table().get("disableAllHooks") is True else None

    def sender_of(self, payload: "Payload") -> str:
        """VS Code's own harness reads the same folder of hooks, and keeps its own transcripts."""
        transcript = str(payload.get("transcript_path") or "events.jsonl")
        is_other = "hookEventName" in payload or not transcript.endswith("events.jsonl")
        return "vscode" if is_other and "COPILOT_HOOK_DIR" not in os.environ else self.name

    def has_own_hooks(self) -> bool:
        return self._is_run_by(self._hooks_file)

    def read(self, payload: "Payload") -> "Payload":
        # A subagent's events give its own id as the session's.
        ids = (payload.get(name) for name in ("parent_agent_id", "session_id", "sessionId"))
        session = next(filter(None, ids), "")
        given = payload.get("transcript_path") or payload.get("transcriptPath")
        named = (event for field, event in _TOLD_BY.items() if field in payload)
        fields = {
            "hook_event_name": payload.get("hook_event_name") or next(named, ""),
            "session_id": session,
            "transcript_path": given or self._transcript(session),
            # It doesn't keep the briefing for a session that is resumed.
            "source": "startup" if payload.get("source") == "resume" else "",
            "tool_name": payload.get("toolName"),
            "tool_input": _arguments(payload.get("toolArgs")),
            "tool_response": _response(payload.get("tool_result") or payload.get("toolResult")),
        }
        return payload | {name: value for name, value in fields.items() if value}

    def has_written_turn(self, transcript: "Path") -> bool:
        """It writes in batches, a moment later. The start of this very hook is the last record."""
        last = _end_of(transcript).rstrip().rpartition(b"\n")[2]
        return any(f'"hookType":"{name}"'.encode() in last for name in ("agentStop", "sessionEnd"))

    def context(self, event: str, text: str) -> "Payload":
        return {"additionalContext": text}

    def decision(self, event: str, decision: str, reason: str) -> "Payload":
        return {"permissionDecision": decision, "permissionDecisionReason": reason}

    def headless(self, launch: "Launch") -> list[str]:
        """It can't be told to keep no session, so it gets a home that goes with the run."""
        from carryover.clients.headless import SERVE, SERVER

        # The first says who is signed in.
        files = {name: self._own(name).table() for name in ("config.json", "settings.json")}
        files["config.json"].pop("installedPlugins", None)
        files["settings.json"] |= {"disableAllHooks": True, "memory": False, "enabledPlugins": {}}
        variables = {name: f"${{{name}}}" for name in launch.variables}
        server = SERVE | {"env": variables, "tools": ["*"]}
        files["mcp-config.json"] = {"mcpServers": {SERVER: server}}
        own = launch.folder / ".copilot"
        own.mkdir(mode=0o700)
        for name, content in files.items():
            (own / name).write_text(json.dumps(content), "utf-8")
        is_githubs = self._choose_provider(launch.environment)
        launch.environment["COPILOT_HOME"] = str(own)
        if is_githubs and launch.is_small and not launch.model:
            launch.environment["COPILOT_AUTO_TIER"] = "efficiency"
        return [
            *launch.model_option("auto" if is_githubs else ""),
            *("--silent", "--no-auto-update", "--no-remote-export", "--no-custom-instructions"),
            *("--disable-builtin-mcps", f"--available-tools={SERVER}-consolidate"),
            f"--allow-tool={SERVER}",
        ]

    def _choose_provider(self, environment: dict[str, str]) -> bool:
        """Whether that is GitHub, which must not be sent what was said to another."""
        from carryover.model.errors import InvalidInput

        if (providers := self.folder / "providers.json").exists():
            environment.setdefault("COPILOT_PROVIDERS_CONFIG", str(providers))
        if not environment.get("COPILOT_PROVIDER_BASE_URL"):
            if not self._has_used_another_provider():
                return True
            if not environment.get("COPILOT_PROVIDERS_CONFIG"):
                raise InvalidInput(
                    "Copilot CLI keeps your provider's variables from its hooks; "
                    f"name the provider in {providers}"
                )
        environment["COPILOT_OFFLINE"] = "true"
        return False

    def _has_used_another_provider(self) -> bool:
        transcripts = sorted(self.folder.glob(self.sessions), key=os.path.getmtime)
        return any(b'"isByok":true' in _end_of(path) for path in transcripts[-_RECENT_SESSIONS:])

    @property
    def _hooks_file(self) -> "Path":
        return self.folder / "hooks" / "carryover-cli.json"

    def _own(self, name: str) -> "Settings":
        from carryover.clients.targets import COMMENTED_JSON, Settings

        return Settings(self.folder / name, (), COMMENTED_JSON)

    def _transcript(self, session: object) -> str:
        """Only some of its events say where that is."""
        if not (isinstance(session, str) and session.replace("-", "").isalnum()):
            return ""
        folder = os.environ.get(self.variable) or "~/.copilot"
        return os.path.join(folder, "session-state", session, "events.jsonl")


def _end_of(transcript: "Path") -> bytes:
    if not transcript.is_file():
        return b""
    with transcript.open("rb") as file:
        file.seek(max(0, transcript.stat().st_size - _END_BYTES))
        return file.read()


def _arguments(given: object) -> object:
    try:
        return json.loads(given) if isinstance(given, str) else given
    except ValueError:
        return given


def _response(result: object) -> "Payload":
    fields = result if isinstance(result, dict) else {}
    text = fields.get("text_result_for_llm") or fields.get("textResultForLlm")
    return command_result(text) if isinstance(text, str) else {}


def command_result(text: str) -> "Payload":
    """The output of a command that is over ends "<shellId: 0 completed with exit code 3>"."""
    output, _, ending = text.rpartition("<")
    code = ending.rstrip(">\n").partition("with exit code ")[2]
    is_over = code.removeprefix("-").isdecimal() and len(code) < 12
    return {"output": output, "exit_code": int(code)} if is_over else {"output": text}


CLIENT = Copilot()
