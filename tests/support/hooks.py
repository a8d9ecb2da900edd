"""Fires the real `carryover hook`, as a client would."""

import json
import os
import subprocess
import sys


def run_hook(raw, *arguments, **options):
    """Its standard output. A hook must exit 0 and keep quiet on standard error."""
    command = [sys.executable, "-m", "carryover", "hook", *map(str, arguments)]
    done = subprocess.run(command, input=raw, capture_output=True, timeout=30, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def fire(event, client="claude", **fields):
    """The text that the hook injected, which is empty if it was silent."""
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": os.getcwd(), **fields}
    output = run_hook(json.dumps(payload, default=str).encode(), "--client", client)
    if not output:
        return ""
    reply = json.loads(output)
    return reply.get("additional_context") or reply["hookSpecificOutput"]["additionalContext"]


def prompt(text, **fields):
    return fire("UserPromptSubmit", prompt=text, **fields)
