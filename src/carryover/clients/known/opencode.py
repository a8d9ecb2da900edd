"""OpenCode. It runs no commands as hooks, so a plugin, `opencode.js`, runs ours."""

import json
import os

from carryover.clients.client import Client, On, folder_in, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from carryover.clients.client import Payload
    from carryover.clients.headless import Launch
    from carryover.clients.targets import Target

_CHANGING = "bash|edit|write|multiedit|apply_patch|carryover_.*"


class OpenCode(Client):
    name, title, program = "opencode", "OpenCode", "opencode"
    events = (
        On("SessionStart", "start", injects=True),
        On("SubagentStart", "subagent", injects=True),
        On("UserPromptSubmit", "prompt", injects=True),
        On("PreToolUse", "call", matcher=_CHANGING),
        On("PostToolUse", "tool", injects=True, matcher=f"{_CHANGING}|read|todowrite|question"),
        On("Stop", "stop"),
        On("SessionEnd", "end"),
    )
    planners = ("todowrite",)
    mcp_name = "opencode"
    can_distil = True

    @property
    def folder(self) -> "Path":
        """On every system."""
        return (folder_in("XDG_CONFIG_HOME") or home() / ".config") / "opencode"

    @property
    def database(self) -> "Path":
        data = (folder_in("XDG_DATA_HOME") or home() / ".local" / "share") / "opencode"
        return data / (os.environ.get("OPENCODE_DB") or "opencode.db")

    def targets(self) -> "list[Target]":
        from carryover.clients.extras import plugin_file, skill_file
        from carryover.clients.parts import Server
        from carryover.clients.targets import COMMENTED_JSON, Settings

        server = Server("mcp", (("type", "local"),), variables="environment", in_one_list=True)
        return [
            # It merges this with an opencode.jsonc.
            Settings(self.folder / "opencode.json", (server,), COMMENTED_JSON),
            plugin_file(self),
            skill_file(self.folder),
        ]

    def read(self, payload: "Payload") -> "Payload":
        given, prompt = payload.get("tool_input"), payload.get("prompt")
        if isinstance(given, dict) and "patchText" in given:
            return payload | {"tool_input": {"patch": given["patchText"]}}
        if payload.get("tool_name") == "question":
            return payload | {"choices": dict(choices(given, payload.get("tool_response")))}
        if isinstance(prompt, str) and self.is_scripted(payload):
            return payload | {"prompt": unquoted(prompt)}
        return payload

    def is_scripted(self, payload: "Mapping[str, object]") -> bool:
        return payload.get("is_scripted") is True

    def context(self, event: str, text: str) -> "Payload":
        return {"additionalContext": text}

    def decision(self, event: str, decision: str, reason: str) -> "Payload":
        """A plugin can only fail a call, and can't ask."""
        return {"decision": decision, "reason": reason}

    def instruction_files(self, own: str, inside: list[str], above: list[str]) -> list[str]:
        """It reads Claude Code's only where it has none of its own."""
        users = (os.path.join(own, "AGENTS.md"), os.path.expanduser("~/.claude/CLAUDE.md"))
        paths = [path for path in users if os.path.isfile(path)][:1]
        for name in ("AGENTS.md", "CLAUDE.md"):
            if found := list(filter(os.path.isfile, (os.path.join(f, name) for f in inside))):
                return paths + found
        return paths

    def headless(self, launch: "Launch") -> list[str]:
        from carryover.clients.headless import SERVE, SERVER, SYSTEM_PROMPT, TURNS

        # A database that goes with the run, as it can't be told to keep no session.
        launch.environment.update(OPENCODE_DB=":memory:", PWD=str(launch.folder))
        theirs = launch.ask("debug", "config", "--pure")
        servers: Payload = {name: {"enabled": False} for name in theirs.get("mcp", {})}
        servers[SERVER] = {"type": "local", "command": [SERVE["command"], *SERVE["args"]]}
        allowed = {"*": "deny", f"{SERVER}_consolidate": "allow"}
        agent = {"mode": "primary", "prompt": SYSTEM_PROMPT, "steps": TURNS, "permission": allowed}
        settings = {"mcp": servers, "agent": {SERVER: agent}, "share": "disabled"}
        (launch.folder / "opencode.json").write_text(json.dumps(settings), "utf-8")
        # Without a title, it would send the prompt to a second model to get one.
        options = ("--pure", "--agent", SERVER, "--title", "Carryover")
        return ["run", *options, *launch.model_option(theirs.get("small_model", ""))]


def choices(given: object, result: object) -> list[tuple[str, str]]:
    """Each question that the tool `question` put, with what the user chose."""
    match given, result:
        case {"questions": list(questions)}, {"answers": list(answers)}:
            return [
                (str(asked.get("question")), ", ".join(map(str, chosen)))
                for asked, chosen in zip(questions, answers, strict=False)
                if isinstance(asked, dict) and isinstance(chosen, list) and chosen
            ]
    return []


def unquoted(prompt: str) -> str:
    """`opencode run` puts quotes round an argument that has a space in it."""
    inner = prompt[1:-1]
    is_quoted = prompt == f'"{inner}"' and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if is_quoted else prompt


CLIENT = OpenCode()
