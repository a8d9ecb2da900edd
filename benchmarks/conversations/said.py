"""Whether a default `recall` finds something that was said once, asked about in other words.

Only the very message counts, though an agent often says the same thing in another.
"""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import Replay
from benchmarks.corpora import DATA
from carryover.model.ids import short_id


class Case(NamedTuple):
    question: str
    is_users: bool
    is_found: bool
    said: list[dict[str, Any]]


class Said(Part):
    needs_server = True

    def __init__(self) -> None:
        self._questions = json.loads((DATA / "said_questions.json").read_bytes())["questions"]
        self._cases: list[Case] = []

    def finished(self, replay: Replay) -> None:
        entries = replay.entries()
        records = (record for session in replay.repository.sessions for record in session.records)
        with replay.memory() as memory:
            for record in (each for each in records if each.get("uuid") in self._questions):
                at = datetime.fromisoformat(record["timestamp"])
                # The turn, and any memory that was made of it.
                right = {short_id(e.id) for e in entries if e.at == at and e.kind != "episode"}
                question = self._questions[record["uuid"]]
                reply = memory.recall(question)
                said = reply.get("said", [])
                is_found = any(row["entry_id"] in right for row in (*reply["results"], *said))
                self._cases.append(Case(question, record["type"] != "assistant", is_found, said))

    def figures(self) -> dict[str, Any]:
        groups = {
            "Found": self._cases,
            "Found, of the user's": [case for case in self._cases if case.is_users],
            "Found, of the agent's": [case for case in self._cases if not case.is_users],
        }
        characters = sum(len(row["content"]) for case in self._cases for row in case.said)
        return {
            name: share(sum(case.is_found for case in cases), len(cases))
            for name, cases in groups.items()
        } | {"Characters of excerpts in a reply": f"{characters / max(len(self._cases), 1):,.0f}"}

    def cases(self) -> Iterable[str]:
        for case in self._cases:
            yield f"{'found' if case.is_found else 'MISSED'}  {case.question}"
            for row in case.said:
                yield f"    {row['by']}, {row['match']}: {' '.join(row['content'].split())}"


PART = Said
