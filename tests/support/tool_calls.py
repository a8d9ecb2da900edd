"""Tool calls as Claude Code shows them to the hook."""

import json
import os

from tests.support.hooks import run_hook


def call(tool, given, client="claude", event="PreToolUse", **fields):
    """The hook's reply, which is empty if it was silent."""
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": os.getcwd(), **fields}
    payload |= {"tool_name": tool, "tool_input": given}
    reply = json.loads(
        run_hook(json.dumps(payload, default=str).encode(), "--client", client) or "{}"
    )
    return reply.get("hookSpecificOutput", reply)


def decision(command, **fields):
    return call("Bash", {"command": command}, **fields).get("permissionDecision")


def edit_decision(path, **fields):
    return call("Edit", {"file_path": path}, **fields).get("permissionDecision")


def notes(path, **fields):
    return call("Read", {"file_path": path}, **fields).get("additionalContext", "")


def lessons(command, **fields):
    return call("Bash", {"command": command}, **fields).get("additionalContext", "")
