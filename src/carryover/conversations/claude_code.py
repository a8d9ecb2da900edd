"""Claude Code's transcript."""

import re
from collections.abc import Iterator

from carryover.conversations.events import (
    Edited,
    Event,
    Listed,
    Prompted,
    Ran,
    Said,
    Todo,
    plan_events,
    tool_events,
)
from carryover.conversations.lines import (
    Record,
    blocks,
    string,
    table,
    tables,
    text_of,
    time_of,
)
from carryover.text.typed import as_typed, is_headless

# The parent of a session's first record, which has none.
ROOT = "root"

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# Records in the user's or the model's name that neither of them wrote.
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# Commands that steer the client, and ask nothing of the agent.
_OWN_COMMANDS = frozenset(
    """
    add-dir agents bug clear compact config context copy cost doctor effort exit export extra-usage
    fast feedback help hooks ide login logout mcp memory model output-style permissions plugin quit
    rate-limit-options release-notes reload-plugins rename resume rewind sandbox skills stats status
    statusline tasks terminal-setup theme todos upgrade usage usage-credits vim voice
    """.split()  # noqa: SIM905
)
_REFUSAL = "The user doesn't want to"
_REASON = "the user said:"
_SCRIPTED_CHARS = 1_000
_CALLS_KEPT = 100


class ClaudeCode:
    def __init__(self) -> None:
        # The tool calls that have no result yet.
        self._calls: dict[str, Record] = {}

    def events(self, record: Record) -> Iterator[Event]:
        if any(map(record.get, _NOT_SPOKEN)):
            return
        message, attachment = table(record.get("message")), table(record.get("attachment"))
        if record.get("type") == "user":
            yield from self._user(record, message.get("content"))
        elif record.get("type") == "assistant" and message.get("model") != "<synthetic>":
            yield from self._assistant(record, message.get("content"))
        elif attachment.get("type") == "queued_command" and not attachment.get("isMeta"):
            # What came in while the agent was working.
            yield from _prompt(record | attachment, text_of(attachment.get("prompt")))

    def _user(self, record: Record, content: object) -> Iterator[Event]:
        results = [block for block in blocks(content) if block.get("type") == "tool_result"]
        for result in results:
            yield from self._result(record, result)
        text = "" if results else text_of(content)
        yield from plan_events(text)
        for said in _prompt(record, text):
            parent = record.get("parentUuid", "")
            yield from (Prompted(ROOT if parent is None else string(parent)), said)

    def _assistant(self, record: Record, content: object) -> Iterator[Event]:
        if text := text_of(content):
            yield _said(record, text)._replace(by="assistant")
        for call in (block for block in blocks(content) if block.get("type") == "tool_use"):
            if len(self._calls) == _CALLS_KEPT:
                del self._calls[next(iter(self._calls))]
            self._calls[string(call.get("id"))] = call

    def _result(self, record: Record, result: Record) -> Iterator[Event]:
        call = self._calls.pop(string(result.get("tool_use_id")), {})
        name, given = string(call.get("name")), table(call.get("input"))
        output, failed = text_of(result.get("content")), bool(result.get("is_error"))
        details = table(record.get("toolUseResult"))
        if failed and output.startswith(_REFUSAL):
            # The user turned the call down, perhaps saying what to do instead.
            yield from _prompt(record, output.partition(_REASON)[2].partition("\n\nNote: ")[0])
        elif name in _SHELLS:
            was_stopped = details.get("interrupted") or "[Request interrupted" in output[:100]
            if not (was_stopped or given.get("run_in_background")):
                yield Ran(string(given.get("command")), output, failed)
        elif not failed and (name == "AskUserQuestion" or "questions" in details):
            for question, answer in _answers(details, output):
                yield _said(record, answer)._replace(question=question)
        elif not failed:
            yield from _effects(name, given, output)


def _prompt(record: Record, text: str) -> Iterator[Said]:
    """Nothing, if a program spoke in the user's name."""
    origin = table(record.get("origin")).get("kind")
    is_program = origin not in (None, "human") or record.get("promptSource") == "system"
    if is_program or record.get("commandMode", "prompt") != "prompt":
        return
    if text := _command(text) or as_typed(text):
        is_script = origin is None and _is_script(record.get("entrypoint"), text)
        yield _said(record, text)._replace(by="script" if is_script else "user")


def _is_script(entrypoint: object, text: str) -> bool:
    if entrypoint:
        return is_headless(entrypoint)
    # Earlier versions don't say how they were started. Nobody types a role with chapters.
    return text.startswith("You are ") and "\n## " in text and len(text) > _SCRIPTED_CHARS


def _command(text: str) -> str:
    """A slash command, as it was typed."""
    name = text.lstrip().startswith("<command-") and re.search(
        r"<command-name>/?([^<]{1,200})</", text
    )
    if not name or name[1] in _OWN_COMMANDS:
        return ""
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"/{name[1]} {as_typed(arguments)}".strip()


def _said(record: Record, text: str) -> Said:
    branch, is_linked = string(record.get("gitBranch")), bool(record.get("parentUuid"))
    branch = "" if branch == "HEAD" else branch
    return Said("user", text, time_of(record), branch, is_linked=is_linked)


def _answers(details: Record, output: str) -> list[tuple[str, str]]:
    answers = [(asked, string(answer)) for asked, answer in table(details.get("answers")).items()]
    return answers or re.findall(r'"([^"]{1,2000})"="([^"]{1,2000})"', output)


def _effects(tool: str, given: Record, output: str) -> Iterator[Event]:
    if tool in _EDITORS:
        yield Edited(string(given.get("file_path") or given.get("notebook_path")))
    elif tool == "TodoWrite":
        todos = tables(given.get("todos"))
        yield Listed(
            tuple(Todo("", string(t.get("content")), string(t.get("status"))) for t in todos)
        )
    elif tool == "TaskCreate" and (number := re.search(r"#(\w+)", output)):
        yield Listed((Todo(number[1], string(given.get("subject"))),), is_whole=False)
    elif tool == "TaskUpdate":
        changes = (string(given.get("subject")), string(given.get("status")))
        yield Listed((Todo(str(given.get("taskId")), *changes),), is_whole=False)
    else:
        yield from tool_events(tool)
