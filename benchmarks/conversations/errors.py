"""What the agent is given when a command fails as one did before, and ahead of a command."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import Replay
from benchmarks.conversations.sessions import Session, blocks, text_of
from benchmarks.corpora import DATA
from carryover.text.quoting import preview


class Case(NamedTuple):
    session: str
    command: str
    has_failed: bool
    is_repeat: bool
    # The note that its session has had on it beforehand, and what its failure brought.
    before: str
    after: str


class Errors(Part):
    """Each call meets the store as earlier sessions left it, in a context of its own."""

    def __init__(self) -> None:
        self._repeats = json.loads((DATA / "guards.json").read_bytes())["repeated_failures"]
        self._cases: list[Case] = []
        self._played: set[str] = set()

    def started(self, replay: Replay, session: Session, injected: str) -> None:
        if session.name in self._played:
            return
        self._played.add(session.name)
        results = (one for record in session.records for one in blocks(record, "tool_result"))
        errors = {r["tool_use_id"]: text_of(r["content"]) for r in results if r.get("is_error")}
        for call in (one for record in session.records for one in blocks(record, "tool_use")):
            if call["name"] != "Bash":
                continue
            given = {"tool_name": "Bash", "tool_input": call["input"]}
            before = replay.fire("PreToolUse", session, session_id=f"{session.id}-notes", **given)
            error = errors.get(call["id"])
            given |= {"session_id": call["id"], "error": error}
            after = replay.fire("PostToolUseFailure", session, **given) if error else ""
            facts = (call["input"].get("command", ""), bool(error), call["id"] in self._repeats)
            self._cases.append(Case(session.name, *facts, before, after))

    def figures(self) -> dict[str, Any]:
        repeats = [case for case in self._cases if case.is_repeat]
        others = [case for case in self._cases if case.has_failed and not case.is_repeat]
        return {
            "Repeated failures given a fix": share(
                sum(bool(c.after) for c in repeats), len(repeats)
            ),
            "Other failures given one": share(sum(bool(c.after) for c in others), len(others)),
            "Commands given a note beforehand": share(
                sum(bool(case.before) for case in self._cases), len(self._cases)
            ),
        }

    def cases(self) -> Iterable[str]:
        for case in self._cases:
            if case.is_repeat or case.before or case.after:
                kind = "repeat" if case.is_repeat else "failure" if case.has_failed else "passed"
                yield f"{kind:8}{case.session}: {preview(case.command, 120)}"
                for name, text in (("before", case.before), ("after", case.after)):
                    yield from (
                        f"  {name} {line}" for line in text.splitlines() if line[:2] == "- "
                    )


PART = Errors
