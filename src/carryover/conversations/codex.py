"""Codex's rollout file.

Only its `event_msg` records are read for speech: among the `response_item` ones, instructions and
hooks' context pose as messages.
"""

from collections.abc import Iterator
from datetime import datetime

from carryover.conversations.events import (
    Edited,
    Event,
    Listed,
    Prompted,
    Ran,
    Rewound,
    Said,
    Todo,
    plan_events,
    tool_events,
)
from carryover.conversations.lines import (
    Record,
    string,
    table,
    table_in,
    tables,
    text_of,
    time_of,
)
from carryover.text.typed import as_typed

# The editor extension puts its own context before this.
_REQUEST = "## My request for Codex:"
_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
# Earlier versions write these events where later ones write items.
_AS_ITEM = {
    "user_message": "UserMessage",
    "agent_message": "AgentMessage",
    "exec_command_end": "CommandExecution",
    "patch_apply_end": "FileChange",
    "mcp_tool_call_end": "McpToolCall",
}


class Codex:
    def __init__(self, is_script: bool) -> None:
        self._is_script, self._branch = is_script, ""
        # The questions last put to the user, by their ids.
        self._asked: dict[str, str] = {}

    def events(self, record: Record) -> Iterator[Event]:
        payload = table(record.get("payload"))
        name = string(payload.get("type"))
        if record.get("type") == "session_meta":
            self._branch = string(table(payload.get("git")).get("branch"))
        elif record.get("type") == "response_item":
            yield from self._tool(payload, time_of(record))
        elif name == "item_completed":
            yield from self._item(table(payload.get("item")), time_of(record))
        elif name in _AS_ITEM:
            item = payload | {"type": _AS_ITEM[name], "content": payload.get("message")}
            yield from self._item(item | table(payload.get("invocation")), time_of(record))
        elif name == "thread_rolled_back" and isinstance(turns := payload.get("num_turns"), int):
            yield Rewound(turns)

    def _item(self, item: Record, at: datetime | None) -> Iterator[Event]:
        succeeded = item.get("status", "completed") == "completed"
        match item.get("type"):
            case "UserMessage":
                message = text_of(item.get("content")).rpartition(_REQUEST)[2]
                text = as_typed(message)
                # Even with no text, since a rollback counts these.
                yield Prompted()
                yield Said("script" if self._is_script else "user", text, at, self._branch)
                yield from plan_events(message)
            case "AgentMessage":
                yield Said("assistant", text_of(item.get("content")), at)
            case "CommandExecution" if isinstance(code := item.get("exit_code"), int):
                output = string(item.get("aggregated_output"))
                yield Ran(_command(item.get("command")), output, code != 0)
            case "FileChange" if succeeded:
                yield from map(Edited, table(item.get("changes")))
            case "McpToolCall" if succeeded:
                yield from tool_events(f"{string(item.get('server'))} {string(item.get('tool'))}")

    def _tool(self, call: Record, at: datetime | None) -> Iterator[Event]:
        match call.get("name") or call.get("type"):
            case "apply_patch":
                lines = string(call.get("input")).splitlines()
                changed = (line for line in lines if line.startswith(_PATCHED))
                yield from (Edited(line.partition(": ")[2]) for line in changed)
            case "update_plan":
                steps = tables(table_in(call.get("arguments")).get("plan"))
                todos = (Todo("", string(s.get("step")), string(s.get("status"))) for s in steps)
                yield Listed(tuple(todos))
            case "request_user_input":
                asked = tables(table_in(call.get("arguments")).get("questions"))
                self._asked = {string(q.get("id")): string(q.get("question")) for q in asked}
            case "function_call_output" if self._asked:
                for key, answer in table(table_in(call.get("output")).get("answers")).items():
                    chosen = table(answer).get("answers")
                    if isinstance(chosen, list) and (question := self._asked.pop(key, "")):
                        yield Said("user", ", ".join(map(string, chosen)), at, question=question)


def _command(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = list(map(string, command))
    through_a_shell = len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c")
    return words[-1] if through_a_shell else " ".join(words)
