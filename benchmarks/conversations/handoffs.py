"""Whether each session's handoff leads with its last task, and quotes only what a person typed."""

import re
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from benchmarks.conversations.part import Part, share
from benchmarks.conversations.replay import RECORDED_HOME, Replay
from benchmarks.conversations.sessions import Session
from carryover.entries.context import open_context
from carryover.model.filters import EntryFilter
from carryover.system.config import load_config

# Enough of a prompt to tell it from the others.
_OPENING_CHARS = 40
_NOT_THE_USERS = ("the agent's plan", "Chose “")


class Handoffs(Part):
    def __init__(self) -> None:
        self._cases: list[str] = []
        self._handoffs = self._labelled = self._leading = self._naming = self._misquoting = 0
        self._failing = 0

    def ended(self, replay: Replay, session: Session) -> None:
        recorded = f"{RECORDED_HOME}/{replay.folder.name}"
        text = _handoff(replay, session).replace(replay.folder.as_posix(), recorded)
        lines = dict(line.split(": ", 1) for line in text.splitlines())
        parts = (lines.get(label, "").split(" | ") for label in ("Request", "Then", "Earlier"))
        quotes = [quote for part in parts for quote in part if quote]
        misquoted = [quote for quote in quotes if not _was_typed(quote, replay)]
        self._handoffs += bool(text)
        self._misquoting += bool(misquoted)
        self._failing += "Still failing" in lines
        if misquoted or "Still failing" in lines:
            self._cases.append(f"{session.name}: {misquoted or lines['Still failing']}\n")
        if label := session.handoff:
            task = session.prompts[label.task_uuid].text
            leads = _quotes(lines.get("Request", ""), task)
            self._labelled += 1
            self._leading += leads
            self._naming += any(_quotes(quote, task) for quote in quotes)
            verdict = "leads" if leads else "MISSES"
            self._cases.append(f"{session.name} {verdict}: {label.task} {label.open}\n{text}\n")

    def figures(self) -> dict[str, Any]:
        return {
            "Lead with the labelled prompt of the last task": share(self._leading, self._labelled),
            "Quote that prompt somewhere": share(self._naming, self._labelled),
            "Quote as the user's what nobody typed": share(self._misquoting, self._handoffs),
            "Say that a command still fails": share(self._failing, self._handoffs),
        }

    def cases(self) -> Iterable[str]:
        return self._cases


def _handoff(replay: Replay, session: Session) -> str:
    context = open_context(load_config(replay.home), replay.folder)
    with closing(context.store), context.read() as work:
        stored = work.tx.sessions.with_alias(work.project_id, f"claude:{session.id}")
        entry = stored and work.tx.entries.first(EntryFilter(roles=["handoff"], session=stored.id))
    return entry.content if entry else ""


def _was_typed(quote: str, replay: Replay) -> bool:
    """A session that continues another quotes that one. A bare command is no counted prompt."""
    prompts = replay.repository.prompts.values()
    # One that was saved as a rule is left out from between the others.
    sentence = max(quote.partition("…")[0].split(". "), key=len)
    is_exempt = quote.startswith(("/", *_NOT_THE_USERS))
    return is_exempt or any(_quotes(sentence, prompt.text) for prompt in prompts)


def _quotes(quote: str, prompt: str) -> bool:
    opening = _letters(quote.partition("…")[0])[:_OPENING_CHARS]
    return bool(opening) and opening in _letters(prompt)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)


PART = Handoffs
