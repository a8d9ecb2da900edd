"""What each client accepts on a hook's standard output. One key too many fails a hook in Codex."""

import json

from carryover.hooks.events import Event

_LIKE_CLAUDE = ("sessionstart", "subagentstart", "userpromptsubmit", "posttooluse")
_INJECTING = {
    "claude": (*_LIKE_CLAUDE, "posttoolusefailure"),
    "codex": _LIKE_CLAUDE,
    "cursor": ("sessionstart", "beforesubmitprompt", "posttooluse", "posttoolusefailure"),
    "gemini": ("sessionstart", "beforeagent", "aftertool"),
    "vscode": ("sessionstart", "subagentstart", "posttooluse"),
}


def can_inject(event: Event) -> bool:
    return event.name.lower() in _INJECTING[event.client]


def output_for(event: Event, text: str) -> str:
    """In ASCII, which every pipe's encoding leaves alone."""
    if event.client == "cursor":
        return json.dumps({"additional_context": text})
    specific = {"hookEventName": event.name, "additionalContext": text}
    return json.dumps({"hookSpecificOutput": specific})
