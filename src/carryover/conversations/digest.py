"""What a run of events amounts to: turns, lasting statements, fixes and a handoff."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path, PurePath
from typing import NamedTuple

from carryover.conversations.cleaning import cleaned
from carryover.conversations.events import Checkpointed, Edited, Event, Ran, Said
from carryover.conversations.fixes import Fixes
from carryover.conversations.handoff import Handoff, is_small_talk
from carryover.conversations.statements import Statement, statements
from carryover.store.records.erasure import Erasure


class Turn(NamedTuple):
    said: Said
    statements: list[Statement]


class Digest:
    """Everything in it is redacted, and free of private and injected text."""

    def __init__(
        self,
        events: Iterable[Event],
        handoff: Handoff,
        root: Path | None,
        erasure: Erasure,
    ) -> None:
        self.turns: list[Turn] = []
        self.fixes = Fixes(list(handoff.failing))
        self.handoff = handoff
        self.checkpointed = False
        self.prompted: datetime | None = None
        self._root, self._erasure = root, erasure
        for event in events:
            self._take(event)
        self.handoff = self.handoff._replace(failing=tuple(self.fixes.failing))

    def _take(self, event: Event) -> None:
        match event:
            case Said():
                self._said(event._replace(text=cleaned(event.text)))
            case Edited(path) if shown := cleaned(self._relative(path)):
                self.handoff = self.handoff.edited(shown)
                self.fixes.changed(f"edited {self.handoff.files[-1]}")
            case Ran():
                self.fixes.ran(event)
            case Checkpointed():
                self.handoff, self.fixes.failing, self.checkpointed = Handoff(), [], True

    def _said(self, said: Said) -> None:
        if not said.text or self._erasure.is_forgotten(content=said.text):
            return
        if said.by == "assistant":
            self.turns.append(Turn(said, []))
            self.handoff = self.handoff.answered(said.text)
            self.fixes.explained(said.text)
            return
        text, rest, kept = said.text, said.text, []
        for statement in statements(text):
            rest = rest.replace(statement.text, "")
            if self._erasure.is_forgotten(content=statement.text):
                text = text.replace(statement.text, "[forgotten]")
            else:
                kept.append(statement)
        self.turns.append(Turn(said._replace(text=text), kept))
        self.prompted = said.at
        # A rule is an entry of its own, and must leave the briefing when it is taken back.
        is_only_request = is_small_talk(rest) and not self.handoff.requests
        self.handoff = self.handoff.asked(text if is_only_request else rest)

    def _relative(self, path: str) -> str:
        inside = self._root and PurePath(path).is_relative_to(self._root)
        return PurePath(path).relative_to(self._root or "").as_posix() if inside else path
