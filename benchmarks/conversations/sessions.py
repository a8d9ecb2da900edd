"""A folder of labelled Claude Code sessions.

It holds `<repository>/<NN>.jsonl`, `labels.jsonl` and `handoffs.jsonl`. Which messages a person
typed is decided here, apart from Carryover's own reader, so that the reader can be scored.
"""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

Record = dict[str, Any]

_COMMAND = re.compile(r"<command-name>(.*?)</command-name>(?:.*<command-args>(.*)</c)?", re.S)
_ADDED = re.compile(r"<(system-reminder|system[-_]instruction|ide_\w+)>.*?</\1>", re.S)
_PROGRAMS = re.compile(
    r"<[a-z_-]+[ >]|\[Request interrupted|Tool loaded\.|Implement the following plan:"
    r"|You are (?:implementing|an? )|Full transcript available at|Continue from where you left off"
)
_REASON = "the user said:"
_ARGUMENT_WORDS = 3


class Label(NamedTuple):
    """What is lasting in a prompt. The last three are the uuids of other prompts."""

    sure: bool
    kind: str
    scope: str
    memory: str
    repeats: list[str]
    replaces: list[str]
    needed_by: list[str]


class Prompt(NamedTuple):
    uuid: str
    text: str
    at: datetime
    # None if nothing in it is lasting.
    label: Label | None
    # The reason given for refusing a tool call, for which a client fires no prompt hook.
    is_refusal: bool


class Handoff(NamedTuple):
    task: str
    task_uuid: str | None
    open: list[str]
    trivial: bool


class Session(NamedTuple):
    repository: str
    number: str
    records: list[Record]
    # Those that a person typed, by uuid and in order.
    prompts: dict[str, Prompt]
    handoff: Handoff | None

    @property
    def id(self) -> str:
        return next(record["sessionId"] for record in self.records if "sessionId" in record)

    @property
    def name(self) -> str:
        return f"{self.repository}/{self.number}"


class Repository(NamedTuple):
    name: str
    sessions: list[Session]
    # That of all the repositories.
    folder: Path

    @property
    def prompts(self) -> dict[str, Prompt]:
        return {uuid: one for session in self.sessions for uuid, one in session.prompts.items()}


def repositories(folder: Path, wanted: Sequence[str] = ()) -> Iterator[Repository]:
    """Those whose names contain one of `wanted`, or all."""
    labels = {row["uuid"]: _fill(Label, row) for row in _rows(folder / "labels.jsonl")}
    handoffs = {
        (row["repo"], row["session"]): _fill(Handoff, row)
        for row in _rows(folder / "handoffs.jsonl")
    }
    for path in sorted(folder.iterdir()):
        if path.is_dir() and (not wanted or any(w.lower() in path.name.lower() for w in wanted)):
            files = sorted(path.glob("*.jsonl"))
            yield Repository(path.name, [_session(f, labels, handoffs) for f in files], folder)


def blocks(record: Record, kind: str) -> list[Record]:
    content = record.get("message", {}).get("content")
    return [block for block in content if block["type"] == kind] if type(content) is list else []


def text_of(content: str | list[Record] | None) -> str:
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if block["type"] == "text")
    return content or ""


def submitted(record: Record) -> str:
    """What the prompt hook is given for a record, whoever wrote it. Empty if it doesn't fire."""
    if record["type"] == "attachment":
        return text_of(record["attachment"].get("prompt"))
    if record["type"] != "user" or record.get("isMeta") or record.get("isCompactSummary"):
        return ""
    text = text_of(record["message"]["content"])
    if text.startswith("<command-") and (command := _COMMAND.search(text)):
        return " ".join(filter(None, command.groups()))
    return "" if text.startswith(("<local-command-", "<bash-", "[Request interrupted")) else text


def _session(path: Path, labels: dict[str, Label], handoffs: dict[Any, Handoff]) -> Session:
    records, prompts = list(_rows(path)), {}
    for record in records:
        reason = _refusal(record)
        if text := reason or _typed(record):
            uuid, at = record["uuid"], datetime.fromisoformat(record["timestamp"])
            prompts[uuid] = Prompt(uuid, text, at, labels.get(uuid), bool(reason))
    key = (path.parent.name, path.stem)
    return Session(*key, records, prompts, handoffs.get(key))


def _typed(record: Record) -> str:
    text = _ADDED.sub("", submitted(record)).strip()
    is_command = text_of(record.get("message", {}).get("content")).startswith("<command-")
    if is_command and len(text.split()) <= _ARGUMENT_WORDS:
        return ""
    return "" if _PROGRAMS.match(text) else text


def _refusal(record: Record) -> str:
    results = (text_of(block.get("content")) for block in blocks(record, "tool_result"))
    refused = next((text for text in results if text.startswith("The user doesn't want to")), "")
    reason = refused.partition(_REASON)[2].partition("\n\nNote: ")[0].strip()
    return "" if reason.startswith("The user wants to clarify") else reason


def _rows(path: Path) -> Iterator[Record]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def _fill(shape: Any, row: Record) -> Any:
    return shape(*(row.get(field) for field in shape._fields))
