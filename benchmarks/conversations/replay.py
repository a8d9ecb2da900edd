"""One repository's sessions, played through the hooks into a fresh store.

The hooks run in this process and have no deadline, so a busy machine gives the same figures.
Each sees the transcript as far as it had got, and the clock shows the date of the last record.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from datetime import UTC, datetime
from io import StringIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import time_machine

from benchmarks.conversations.part import Part
from benchmarks.conversations.sessions import (
    Record,
    Repository,
    Session,
    blocks,
    submitted,
    text_of,
)
from benchmarks.places import ROOT
from carryover import Memory
from carryover.entries.context import Context, open_context
from carryover.hooks.events import read_event
from carryover.hooks.hook import Hook
from carryover.hooks.listener import answering_hooks
from carryover.hooks.steps import take_steps
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Entry
from carryover.system.config import load_config

# Where the sessions were recorded.
RECORDED_HOME = "/home/dev"
# In seconds, in place of a hook's deadline.
_PATIENCE = 600
# Shared with the tests.
_MODELS = str(ROOT / ".tools" / "models")


class Replay:
    def __init__(self, repository: Repository, scratch: Path, clock: Any) -> None:
        self.repository, self._scratch, self._clock = repository, scratch, clock
        self.home = scratch / "store"
        self.folder = scratch / "work" / repository.name.rpartition("__")[2]
        self.folder.mkdir(parents=True)
        self._git("init", "--initial-branch=main")
        self._git("commit", "--allow-empty", "--message=Start")
        self._branch = "main"
        self.server: Context | None = None

    def memory(self, **settings: Any) -> Memory:
        """The store as an agent in the repository sees it now. The caller closes it."""
        return Memory(self.home, folder=self.folder, **settings)

    def entries(self) -> list[Entry]:
        """Everything in the store, turns and retired entries included."""
        context = open_context(load_config(self.home), self.folder)
        with closing(context.store), context.read_everywhere() as work:
            return work.tx.entries.find(EVERY_ENTRY)

    def fire(self, event: str, session: Session, **fields: Any) -> str:
        """What the hook injected."""
        payload = {
            "hook_event_name": event,
            "session_id": session.id,
            "transcript_path": str(self._transcript(session)),
            "cwd": str(self.folder),
        }
        read = read_event(json.dumps(payload | fields).encode(), "claude")
        outcomes: dict[str, str] = {}
        with redirect_stdout(StringIO()) as output:
            take_steps(Hook(load_config(self.home), read, time.monotonic() + _PATIENCE, outcomes))
        if "failed" in outcomes:
            raise SystemExit(f"{event} failed in {session.name}: {outcomes['failed']}")
        reply = json.loads(output.getvalue() or "{}")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def play(self, session: Session, parts: Sequence[Part]) -> None:
        self._move_to(next(record for record in session.records if "cwd" in record))
        self._start(session, parts, "startup")
        commands: dict[str, str] = {}
        for record, ends_turn in zip(session.records, _turn_ends(session.records), strict=True):
            self._move_to(record)
            self._prompt(session, parts, record)
            self._write(session, record)
            for call in blocks(record, "tool_use"):
                if call["name"] == "Bash":
                    commands[call["id"]] = call["input"].get("command", "")
            for result in blocks(record, "tool_result"):
                if result.get("is_error") and (command := commands.get(result["tool_use_id"])):
                    self._fail(session, parts, command, text_of(result["content"]))
            if record.get("subtype") == "compact_boundary":
                self.fire("PreCompact", session, trigger="auto")
                self._start(session, parts, "compact")
            elif ends_turn:
                answer = text_of(record["message"]["content"])
                self.fire("Stop", session, last_assistant_message=answer)
        self.fire("SessionEnd", session, reason="other")
        for part in parts:
            part.ended(self, session)
        if self.server:
            # As a server does between calls.
            self.server.catch_up(limit=None)

    def _start(self, session: Session, parts: Sequence[Part], source: str) -> None:
        injected = self.fire("SessionStart", session, source=source)
        for part in parts:
            part.started(self, session, injected)

    def _prompt(self, session: Session, parts: Sequence[Part], record: Record) -> None:
        text = submitted(record)
        injected = self.fire("UserPromptSubmit", session, prompt=text) if text else ""
        if prompt := session.prompts.get(record.get("uuid", "")):
            for part in parts:
                part.prompted(self, session, prompt, injected)

    def _fail(self, session: Session, parts: Sequence[Part], command: str, output: str) -> None:
        if not output.startswith("The user doesn't want to"):
            call = {"tool_name": "Bash", "tool_input": {"command": command}}
            injected = self.fire("PostToolUseFailure", session, error=output, **call)
            for part in parts:
                part.failed(self, session, output, injected)

    def _move_to(self, record: Record) -> None:
        """To the record's date and branch."""
        if "timestamp" in record:
            self._clock.move_to(datetime.fromisoformat(record["timestamp"]).timestamp())
        branch = record.get("gitBranch")
        if branch and branch not in ("HEAD", self._branch):
            self._git("checkout", "-B", branch)
            self._branch = branch

    def _write(self, session: Session, record: Record) -> None:
        recorded = next(one["cwd"] for one in session.records if "cwd" in one)
        root = PurePosixPath(*PurePosixPath(recorded).parts[:4])
        line = json.dumps(record, ensure_ascii=False)
        if root.is_relative_to(RECORDED_HOME):
            line = line.replace(str(root), self.folder.as_posix())
        with self._transcript(session).open("a", encoding="utf-8") as file:
            print(line, file=file)
        now = datetime.now(UTC).timestamp()
        os.utime(self._transcript(session), (now, now))

    def _transcript(self, session: Session) -> Path:
        return self._scratch / f"{session.id}.jsonl"

    def _git(self, *arguments: str) -> None:
        author = ("-c", "user.name=Replay", "-c", "user.email=replay@example.com")
        command = ["git", *author, "-c", "commit.gpgsign=false", *arguments]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)


def replay_all(repository: Repository, parts: Sequence[Part]) -> None:
    with replaying(repository, with_server=any(part.needs_server for part in parts)) as replay:
        for session in repository.sessions:
            replay.play(session, parts)
        for part in parts:
            part.finished(replay)


@contextmanager
def replaying(repository: Repository, *, with_server: bool) -> Iterator[Replay]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory())).resolve()
        stack.enter_context(patch.dict(os.environ, _environment(scratch, with_server), clear=True))
        began = next(one for one in repository.sessions[0].records if "timestamp" in one)
        start = datetime.fromisoformat(began["timestamp"]).timestamp()
        replay = Replay(repository, scratch, stack.enter_context(time_machine.travel(start)))
        if with_server:
            server = replay.server = open_context(load_config(replay.home), replay.folder)
            stack.callback(server.store.close)
            stack.enter_context(answering_hooks(server))
        yield replay


def _environment(scratch: Path, with_server: bool) -> dict[str, str]:
    """None of the user's own settings, and nothing that would start a real client."""
    own = ("CARRYOVER_", "CLAUDE")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
        "CLAUDE_CONFIG_DIR": str(scratch / "claude"),
        "CARRYOVER_MODELS": "default" if with_server else "off",
        "CARRYOVER_MODEL_CACHE": os.environ.get("CARRYOVER_MODEL_CACHE", _MODELS),
        "CARRYOVER_DEBUG": "1",
        "CARRYOVER_KEEP_BACKUPS": "0",
        "CARRYOVER_SERVER_WAIT_MS": "600000",
    }


def _turn_ends(records: list[Record]) -> list[bool]:
    """For each record, whether the agent stops there: it answers, and no more of its own follow."""
    ends, goes_on = [], False
    for record in reversed(records):
        is_agents = record["type"] == "assistant"
        ends.append(is_agents and not goes_on and not blocks(record, "tool_use"))
        if record["type"] in ("user", "assistant"):
            said = text_of(record["message"]["content"])
            goes_on = is_agents or not said or said.startswith("[Request interrupted")
    return ends[::-1]
