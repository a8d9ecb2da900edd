"""Claude Code's transcript."""

from collections.abc import Iterator

from carryover.conversations.events import Checkpointed, Edited, Event, Ran, Said
from carryover.conversations.lines import Record, blocks, string, table, text_of, time_of

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# Records in the user's or the model's name that neither of them wrote.
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
_NOTICES = ("[Request interrupted", "This session is being continued from", "Caveat: The messages")
_REFUSAL = "The user doesn't want to"
_REASON = "the user said:"
_CALLS_KEPT = 100


class ClaudeCode:
    def __init__(self) -> None:
        # What each unanswered tool call will mean if it succeeds.
        self._calls: dict[str, Event] = {}

    def events(self, record: Record) -> Iterator[Event]:
        if any(map(record.get, _NOT_SPOKEN)):
            return
        message, attachment = table(record.get("message")), table(record.get("attachment"))
        if record.get("type") == "user":
            yield from self._user(record, message.get("content"))
        elif record.get("type") == "assistant" and message.get("model") != "<synthetic>":
            yield from self._assistant(record, message.get("content"))
        elif attachment.get("type") == "queued_command" and not attachment.get("isMeta"):
            # What the user typed while the agent was working.
            yield Said("user", text_of(attachment.get("prompt")), time_of(record))

    def _user(self, record: Record, content: object) -> Iterator[Event]:
        results = [block for block in blocks(content) if block.get("type") == "tool_result"]
        for result in results:
            yield from self._result(record, result)
        if not results and not (text := text_of(content)).startswith(_NOTICES):
            yield Said("user", text, time_of(record))

    def _assistant(self, record: Record, content: object) -> Iterator[Event]:
        if text := text_of(content):
            yield Said("assistant", text, time_of(record))
        for block in blocks(content):
            if block.get("type") == "tool_use" and (event := _meaning(block)) is not None:
                if len(self._calls) == _CALLS_KEPT:
                    del self._calls[next(iter(self._calls))]
                self._calls[string(block.get("id"))] = event

    def _result(self, record: Record, result: Record) -> Iterator[Event]:
        call = self._calls.pop(string(result.get("tool_use_id")), None)
        output, failed = text_of(result.get("content")), bool(result.get("is_error"))
        if failed and output.startswith(_REFUSAL):
            # The user turned the call down, perhaps saying what to do instead.
            reason = output.partition(_REASON)[2].partition("\n\nNote: ")[0]
            yield Said("user", reason, time_of(record))
        elif isinstance(call, Ran):
            if not table(record.get("toolUseResult")).get("interrupted"):
                yield call._replace(output=output, failed=failed, at=time_of(record))
        elif call is not None and not failed:
            yield call


def _meaning(call: Record) -> Event | None:
    name, given = string(call.get("name")), table(call.get("input"))
    if name in _SHELLS and not given.get("run_in_background"):
        return Ran(string(given.get("command")), "", False)
    if name in _EDITORS:
        return Edited(string(given.get("file_path") or given.get("notebook_path")))
    return Checkpointed() if "carryover" in name and name.endswith("__checkpoint") else None
