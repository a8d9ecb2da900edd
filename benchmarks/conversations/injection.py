"""Whether an agent has a memory by the prompt that needs it, and whether what it gets is of use.

It needs distilled memories, from `--answers`. The labels name only some of the prompts that a
memory bears on, so `ANSWERS.lines.jsonl` gets each injected line with its prompt, for a model that
has not seen them. Its verdicts, lines of `{"id": ..., "bears": true}`, are read from
`ANSWERS.lines-verdicts.jsonl`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import Replay
from benchmarks.conversations.sessions import Prompt, Session, text_of
from carryover.injection.requests import question_in
from carryover.model.ids import short_id
from carryover.model.records import KNOWLEDGE
from carryover.text.quoting import preview

_ID = re.compile(r" \[([0-9a-f]{12})\]")
_BEFORE_CHARS = 500


class Pair(NamedTuple):
    session: str
    source: Prompt
    later: Prompt
    # "briefing", "prompt", "stored" if the agent wasn't given it, or "never saved".
    outcome: str


class Injection(Part):
    needs_server = True

    def __init__(self, answers: Path | None = None) -> None:
        self._answers = answers
        self._pairs: list[Pair] = []
        self._lines: dict[str, dict[str, Any]] = {}
        # How the agent came by each entry in its context.
        self._context: dict[str, str] = {}
        # The entries that were made of, or confirmed by, the message of each time.
        self._memories = defaultdict[datetime | None, set[str]](set)

    def started(self, replay: Replay, session: Session, injected: str) -> None:
        self._context = dict.fromkeys(_ID.findall(injected), "briefing")
        entries = replay.entries()
        times = {entry.id: entry.at for entry in entries}
        for entry in (entry for entry in entries if entry.kind in KNOWLEDGE):
            earlier = map(times.get, (*entry.derived_from, *entry.supersedes))
            for time in (entry.at, entry.repeated, *earlier):
                self._memories[time].add(short_id(entry.id))

    def prompted(self, replay: Replay, session: Session, prompt: Prompt, injected: str) -> None:
        self._context = dict.fromkeys(_ID.findall(injected), "prompt") | self._context
        prompts = replay.repository.prompts
        for source in _needed_by(prompt, prompts):
            if source.uuid not in session.prompts:
                outcome = self._outcome([source, *_saying_the_same(source, prompts)])
                self._pairs.append(Pair(session.name, source, prompt, outcome))
        for line in (line for line in injected.splitlines() if line.startswith("- ")):
            text = _ID.sub("", line[2:])
            key = sha256(f"{prompt.uuid} {text}".encode()).hexdigest()[:8]
            self._lines[key] = {
                "id": key,
                "session": session.name,
                "agent_said_before": _said_before(session, prompt),
                "prompt": question_in(prompt.text),
                "line": text,
            }

    def finished(self, replay: Replay) -> None:
        if self._answers:
            rows = (json.dumps(row, ensure_ascii=False) + "\n" for row in self._lines.values())
            self._answers.with_suffix(".lines.jsonl").write_text("".join(rows), "utf-8")

    def figures(self) -> dict[str, Any]:
        outcomes, verdicts = [pair.outcome for pair in self._pairs], self._verdicts()
        given = outcomes.count("briefing") + outcomes.count("prompt")
        return {
            "Pairs across sessions with the memory in context": share(given, len(outcomes)),
            "Of those whose memory was saved": share(given, given + outcomes.count("stored")),
            "Given by a prompt's injection": outcomes.count("prompt"),
            "Lines injected on prompts": len(self._lines),
            "Bearing on the prompt, of those judged": share(sum(verdicts.values()), len(verdicts)),
        }

    def cases(self) -> Iterator[str]:
        for session, source, later, outcome in self._pairs:
            memory = source.label.memory if source.label else preview(source.text, 200)
            yield f"{outcome:12}{session}: {memory}\n    for: {preview(later.text, 160)}"
        verdicts = self._verdicts()
        for key, row in self._lines.items():
            mark = {True: "bears", False: "BESIDE", None: "injected"}[verdicts.get(key)]
            yield f"{mark:12}{row['session']}: {row['line']}\n    on: {preview(row['prompt'], 240)}"

    def _outcome(self, sources: list[Prompt]) -> str:
        ids = set().union(*(self._memories[source.at] for source in sources))
        ways = [self._context[each] for each in ids if each in self._context]
        return min(ways, default="stored" if ids else "never saved")

    def _verdicts(self) -> dict[str, bool]:
        path = self._answers and self._answers.with_suffix(".lines-verdicts.jsonl")
        lines = path.read_text("utf-8").splitlines() if path and path.exists() else []
        rows = map(json.loads, filter(str.strip, lines))
        return {row["id"]: row["bears"] for row in rows if row["id"] in self._lines}


def _needed_by(later: Prompt, prompts: dict[str, Prompt]) -> Iterator[Prompt]:
    repeats = later.label.repeats if later.label else []
    for source in prompts.values():
        if source.uuid in repeats or (source.label and later.uuid in source.label.needed_by):
            yield source


def _saying_the_same(source: Prompt, prompts: dict[str, Prompt]) -> Iterator[Prompt]:
    """One memory is enough for a prompt and its repeats."""
    repeats = source.label.repeats if source.label else []
    for other in prompts.values():
        if other.uuid in repeats or (other.label and source.uuid in other.label.repeats):
            yield other


def _said_before(session: Session, prompt: Prompt) -> str:
    said = ""
    for record in session.records:
        if record.get("uuid") == prompt.uuid:
            break
        if record["type"] == "assistant":
            said = text_of(record["message"]["content"]) or said
    return said[-_BEFORE_CHARS:]


PART = Injection
