"""Copilot CLI's `events.jsonl`."""

from collections.abc import Iterator
from datetime import datetime

from carryover.clients.known.copilot import command_result
from carryover.conversations.events import Edited, Event, Prompted, Ran, Said, tool_events
from carryover.conversations.lines import Record, string, table, tables, time_of
from carryover.text.patches import patched_files
from carryover.text.typed import as_typed

_SHELLS = ("bash", "powershell")
_ANSWERS = ("User selected: ", "User responded: ")


class Copilot:
    def __init__(self, is_script: bool) -> None:
        self._is_script, self._branch = is_script, ""
        # The tool calls that have no result yet.
        self._calls: dict[str, Record] = {}

    def events(self, record: Record) -> Iterator[Event]:
        data = table(record.get("data"))
        # A subagent's records are among the session's own.
        if not data or record.get("agentId") or data.get("parentToolCallId"):
            return
        call, at = string(data.get("toolCallId")), time_of(record)
        match record.get("type"):
            case "session.start" | "session.resume" | "session.context_changed":
                self._branch = string((table(data.get("context")) or data).get("branch"))
            case "user.message" if _is_typed(data):
                text = as_typed(string(data.get("content")))
                yield Prompted()
                yield Said("script" if self._is_script else "user", text, at, self._branch)
            case "assistant.message" | "session.task_complete":
                if text := string(data.get("content") or data.get("summary")):
                    yield Said("assistant", text, at)
            case "tool.execution_start":
                self._calls[call] = data
            case "tool.execution_complete":
                if (started := self._calls.pop(call, None)) and data.get("success"):
                    yield from _effects(started, data, at)


def _is_typed(message: Record) -> bool:
    """Skills, other agents and autopilot speak in the user's name too."""
    return message.get("source") in (None, "user") and not message.get("isAutopilotContinuation")


def _effects(call: Record, done: Record, at: datetime | None) -> Iterator[Event]:
    tool, given = string(call.get("toolName")), table(call.get("arguments"))
    result = table(done.get("result"))
    output = string(result.get("content"))
    if tool in _SHELLS:
        # The plain content has what hooks added.
        response = command_result(string(result.get("detailedContent")) or output)
        code = table(done.get("shellExecution")).get("exitCode", response.get("exit_code"))
        if isinstance(code, int):
            yield Ran(string(given.get("command")), response["output"], code != 0)
    elif edits := tables(done.get("fileEdits")):
        yield from (Edited(string(edit.get("path"))) for edit in edits)
    elif tool in ("create", "edit"):
        yield Edited(string(given.get("path")))
    elif tool == "apply_patch":
        yield from map(Edited, patched_files(string(given.get("input") or call.get("arguments"))))
    elif tool == "ask_user" and output.startswith(_ANSWERS):
        question = string(given.get("question") or given.get("message"))
        yield Said("user", output.partition(": ")[2], at, question=question)
    else:
        yield from tool_events(tool)
