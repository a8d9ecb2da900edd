"""What distilling is handed after each session, and how good the memories of a model were.

With `--answers`, the memories that a model gave (see `distil_agent`) are committed again through
the tool, each after its session. `ANSWERS.judge.jsonl` then gets each memory with its message, for
a model that has not seen the labels. Its verdicts, lines of `{"id": ..., "keep": true}`, are read
from `ANSWERS.verdicts.jsonl`.
"""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import Replay
from benchmarks.conversations.sessions import Prompt, Session
from carryover import CarryoverError, Memory
from carryover.model.records import Entry

Row = dict[str, Any]

# A prompt is in a window if a message there has this share of its words. One that was rewound and
# sent again is held by its second sending.
_WORDS_HELD = 0.9
_CONTEXT_CHARS = 600
# What a background run gets of the reply.
_HANDED = ("lease", "conversations", "known", "pairs", "hint")


class Distil(Part):
    def __init__(self, answers: Path | None = None) -> None:
        self._path = answers
        self._answers = _rows(answers)
        self._prompts: dict[str, Prompt] = {}
        self._repository: dict[str, str] = {}
        self._held: set[str] = set()
        self._quoted: set[str] = set()
        self._chars = self._windows = 0
        self._memories: dict[str, Row] = {}
        self._refused: list[str] = []

    def ended(self, replay: Replay, session: Session) -> None:
        self._prompts |= session.prompts
        self._repository |= dict.fromkeys(session.prompts, session.name)
        with replay.memory() as memory:
            while "conversations" in (reply := memory.consolidate("begin")):
                self._read(replay, memory, session, dict(reply))
            memory.consolidate("abort", lease=reply["lease"])

    def finished(self, replay: Replay) -> None:
        if self._path:
            lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in self._memories.values())
            self._path.with_suffix(".judge.jsonl").write_text("".join(lines), "utf-8")

    def figures(self) -> dict[str, Any]:
        lasting = [uuid for uuid, prompt in self._prompts.items() if prompt.label]
        figures = {
            "Lasting prompts in a window": share(len(self._held & {*lasting}), len(lasting)),
            "Characters of windows for each prompt": self._chars // len(self._prompts),
            "Windows": self._windows,
        }
        if not self._path:
            return figures
        sure = [uuid for uuid in lasting if (label := self._prompts[uuid].label) and label.sure]
        verdicts = self._verdicts()
        kept = sum(verdict["keep"] for verdict in verdicts.values())
        return figures | {
            "Sure lasting prompts with a memory": share(sum(map(self._is_kept, sure)), len(sure)),
            "All lasting prompts": share(sum(map(self._is_kept, lasting)), len(lasting)),
            "Memories": f"{len(self._memories)}, and {len(self._refused)} refused",
            "Worth keeping, of those judged": share(kept, len(verdicts)),
        }

    def cases(self) -> Iterator[str]:
        for uuid, prompt in self._prompts.items():
            if prompt.label and uuid not in self._held:
                yield f"NOT HELD {self._repository[uuid]}: {prompt.text[:300]!r}"
            elif prompt.label and self._path and not self._is_kept(uuid):
                mark = "MISSED" if prompt.label.sure else "missed (borderline)"
                yield f"{mark} {self._repository[uuid]}: {prompt.text[:400]!r}"
                yield f"    wanted: {prompt.label.memory}"
        verdicts = self._verdicts()
        for key, row in self._memories.items():
            verdict = verdicts.get(key)
            mark = "saved" if not verdict else "good" if verdict["keep"] else "JUNK"
            why = f"\n    why: {verdict.get('why')}" if mark == "JUNK" and verdict else ""
            yield f"{mark} {row['repo']} {row['kind']}, {row['said_by']}: {row['memory']}{why}"
        yield from (f"REFUSED {problem}" for problem in self._refused)

    def _read(self, replay: Replay, memory: Memory, session: Session, reply: Row) -> None:
        handed = {name: reply.get(name) for name in _HANDED}
        self._chars += len(json.dumps(handed, ensure_ascii=False))
        self._windows += 1
        rows = [row for each in reply["conversations"] for row in each["messages"]]
        turns = [memory.records.entry(row["entry_id"]).entry for row in rows]
        shown = [set(row["content"].split()) for row in rows if row["role"] == "user"]
        for prompt in session.prompts.values():
            words = set(prompt.text.split())
            if any(len(words & message) >= _WORDS_HELD * len(words) for message in shown):
                self._held.add(prompt.uuid)
        answers = [
            (answer, cited)
            for answer in self._answers
            if answer["repo"] == replay.repository.name and (cited := _cited(answer, turns))
        ]
        stored = {e.content: e.id for e in replay.entries() if e.topic} if answers else {}
        while True:
            memories = [_arguments(answer, cited, stored) for answer, cited in answers]
            try:
                memory.consolidate("commit", lease=reply["lease"], memories=memories)
                break
            except CarryoverError as error:
                answer, _ = answers.pop(int(str(error).partition("[")[2].partition("]")[0]))
                self._refused.append(f"{answer['content']}: {error}")
        for answer, cited in answers:
            self._answers.remove(answer)
            self._quoted |= {one.uuid for turn in cited for one in _prompts_of(turn, session)}
            self._note(answer, cited, turns)

    def _note(self, answer: Row, cited: list[Entry], turns: list[Entry]) -> None:
        if answer["confirms"]:
            return
        key = sha256(f"{answer['repo']} {answer['content']}".encode()).hexdigest()[:8]
        quoted = next((turn for turn in cited if answer["quote"] in turn.content), cited[0])
        before = turns[: turns.index(quoted)][-1:]
        self._memories[key] = {
            "id": key,
            "repo": answer["repo"].rpartition("__")[2],
            "memory": answer["content"],
            "kind": answer.get("kind"),
            "said_by": quoted.by,
            "before": "".join(turn.content[-_CONTEXT_CHARS // 2 :] for turn in before),
            "message": " ".join(_around(answer["quote"], turn.content) for turn in cited),
        }

    def _is_kept(self, uuid: str) -> bool:
        """One memory is enough for the prompts that say the same."""
        prompt = self._prompts[uuid]
        return any(
            other.text.startswith(prompt.text)
            or (other.label and uuid in other.label.repeats)
            or (prompt.label and other.uuid in prompt.label.repeats)
            for other in map(self._prompts.__getitem__, self._quoted)
        )

    def _verdicts(self) -> dict[str, Row]:
        rows = _rows(self._path and self._path.with_suffix(".verdicts.jsonl"))
        return {row["id"]: row for row in rows if row["id"] in self._memories}


def _prompts_of(turn: Entry, session: Session) -> Iterable[Prompt]:
    return (one for one in session.prompts.values() if turn.by == "user" and one.at == turn.at)


def _cited(answer: Row, turns: list[Entry]) -> list[Entry]:
    """Empty unless the quoted message is among these."""
    wanted = [(by, datetime.fromisoformat(at)) for by, at in answer["from"]]
    cited = [turn for turn in turns if (turn.by, turn.at) in wanted]
    return cited if len(wanted) == 1 or any(answer["quote"] in t.content for t in cited) else []


def _arguments(answer: Row, cited: list[Entry], stored: dict[str, str]) -> Row:
    """What it confirmed or replaced may not have been said yet, in the order of the sessions."""
    ids = {
        name: [stored[text] for text in answer[name] if text in stored]
        for name in ("supersedes", "confirms")
    }
    given = {name: value for name, value in answer.items() if name != "repo"}
    confirms = next(iter(ids["confirms"]), None)
    return given | ids | {"from": [turn.id for turn in cited], "confirms": confirms}


def _around(quote: str, message: str) -> str:
    """Of a message that is cited but not quoted, the end, which the user replied to."""
    if quote not in message:
        return message[-2 * _CONTEXT_CHARS :]
    start = max(message.find(quote) - _CONTEXT_CHARS, 0)
    return message[start : start + len(quote) + 2 * _CONTEXT_CHARS]


def _rows(path: Path | None) -> list[Row]:
    lines = path.read_text("utf-8").splitlines() if path and path.exists() else []
    return [json.loads(line) for line in lines if line.strip()]


PART = Distil
