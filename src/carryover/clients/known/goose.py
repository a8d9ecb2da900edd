"""Goose. Its hooks can stop a call, but can't give the agent a text."""

import sys

from carryover.clients.client import Client, On, application_settings, folder_in, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from carryover.clients.client import Payload
    from carryover.clients.launcher import Launcher
    from carryover.clients.targets import Target

_SESSION = "SELECT working_dir, session_type FROM sessions WHERE id = ?"


class Goose(Client):
    # It has no `program`, as a well-known tool for migrations is called goose too.
    name, title = "goose", "Goose"
    variable = "GOOSE_PATH_ROOT"
    events = (
        On("SessionStart", "start"),
        On("UserPromptSubmit", "prompt"),
        On("PreToolUse", "call"),
        On("PostToolUse", "tool"),
        On("Stop", "stop"),
        On("SessionEnd", "end"),
    )
    editors = ("text_editor",)
    reports_success = False
    instructions = ("AGENTS.md", ".goosehints")
    own_instructions = instructions

    @property
    def folder(self) -> "Path":
        if root := folder_in(self.variable):
            return root / "config"
        if sys.platform == "win32":
            return application_settings() / "Block" / "goose" / "config"
        return (folder_in("XDG_CONFIG_HOME") or home() / ".config") / "goose"

    def targets(self) -> "list[Target]":
        from carryover.clients.extras import SIGNATURE
        from carryover.clients.parts import SERVER_NAME, Hooks, Server
        from carryover.clients.targets import OwnFile, Settings
        from carryover.clients.yaml_document import YamlDocument

        options = (("name", SERVER_NAME), ("type", "stdio"), ("enabled", True), ("timeout", 300))
        server = Server("extensions", options, program="cmd", variables="envs")
        plugin = (folder_in(self.variable) or home()) / ".agents" / "plugins" / SERVER_NAME
        return [
            Settings(self.folder / "config.yaml", (server,), YamlDocument),
            OwnFile(plugin / "plugin.json", "a plugin for the hooks", SIGNATURE, _manifest),
            Settings(plugin / "hooks" / "hooks.json", (Hooks(self.name, self.events),)),
        ]

    def read(self, payload: "Payload") -> "Payload":
        tool, given = payload.get("tool_name"), payload.get("tool_input")
        is_viewing = isinstance(given, dict) and given.get("command") == "view"
        # Only a tool's events are sure to name the folder, and the app runs hooks in its own.
        session = payload.get("session_id")
        folder, kind = ("", "") if tool else self._session(str(session))
        fields = {
            "hook_event_name": payload.get("event"),
            "cwd": payload.get("working_dir") or folder,
            "agent_id": kind == "sub_agent" and session,
            "is_scripted": kind == "scheduled",
            "prompt": payload.get("message"),
            "tool_name": "read" if is_viewing else str(tool or "").removeprefix("developer__"),
        }
        return payload | {name: value for name, value in fields.items() if value}

    def is_scripted(self, payload: "Mapping[str, object]") -> bool:
        return payload.get("is_scripted") is True

    def decision(self, event: str, decision: str, reason: str) -> "Payload":
        return {"decision": "block", "reason": reason}

    def _session(self, name: str) -> tuple[str, str]:
        """Its folder and its type, from Goose's own database."""
        import sqlite3
        from contextlib import closing, suppress

        if folder_in(self.variable) or sys.platform == "win32":
            data = self.folder.with_name("data")
        else:
            data = (folder_in("XDG_DATA_HOME") or home() / ".local" / "share") / "goose"
        address = f"{(data / 'sessions' / 'sessions.db').as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            for folder, kind in database.execute(_SESSION, (name,)):
                return folder, kind
        return "", ""


def _manifest(launcher: "Launcher") -> str:
    import json

    from carryover.clients.extras import SIGNATURE

    manifest = {"name": "carryover", "version": "1.0.0", "description": f"{SIGNATURE}."}
    return json.dumps(manifest, indent=2) + "\n"


CLIENT = Goose()
