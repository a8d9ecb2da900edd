"""Codex's rollout file.

Only its `event_msg` records are read for speech: among the `response_item` ones, instructions and
hooks' context pose as messages.
"""

from collections.abc import Iterator
from datetime import datetime

from carryover.conversations.events import Checkpointed, Edited, Event, Ran, Said
from carryover.conversations.lines import Record, string, table, text_of, time_of

# The editor extension puts its own context before this.
_REQUEST = "## My request for Codex:"
_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
# Earlier versions write these events where later ones write items.
_AS_ITEM = {
    "user_message": "UserMessage",
    "agent_message": "AgentMessage",
    "exec_command_end": "CommandExecution",
    "patch_apply_end": "FileChange",
}


def events(record: Record) -> Iterator[Event]:
    payload = table(record.get("payload"))
    name = string(payload.get("type"))
    if record.get("type") == "event_msg":
        if name == "item_completed":
            yield from _item(table(payload.get("item")), time_of(record))
        elif name in _AS_ITEM:
            item = payload | {"type": _AS_ITEM[name], "content": payload.get("message")}
            yield from _item(item, time_of(record))
    elif name == "custom_tool_call" and payload.get("name") == "apply_patch":
        lines = string(payload.get("input")).splitlines()
        yield from (Edited(line.partition(": ")[2]) for line in lines if line.startswith(_PATCHED))


def is_subagent(record: Record) -> bool:
    """Whether this opens a rollout in which the "user" is another agent."""
    source = table(record.get("payload")).get("source")
    return record.get("type") == "session_meta" and "subagent" in table(source)


def _item(item: Record, at: datetime | None) -> Iterator[Event]:
    succeeded = item.get("status", "completed") == "completed"
    match item.get("type"):
        case "UserMessage":
            yield Said("user", text_of(item.get("content")).rpartition(_REQUEST)[2], at)
        case "AgentMessage":
            yield Said("assistant", text_of(item.get("content")), at)
        case "CommandExecution" if isinstance(code := item.get("exit_code"), int):
            output = string(item.get("aggregated_output"))
            yield Ran(_command(item.get("command")), output, code != 0, at)
        case "FileChange" if succeeded:
            yield from map(Edited, table(item.get("changes")))
        case "McpToolCall" if succeeded and item.get("tool") == "checkpoint":
            if "carryover" in string(item.get("server")):
                yield Checkpointed()


def _command(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = list(map(string, command))
    through_a_shell = len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c")
    return words[-1] if through_a_shell else " ".join(words)
