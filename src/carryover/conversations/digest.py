"""What an exchange amounts to: turns, unmistakable statements, fixes and a handoff."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from carryover.conversations.events import Checkpointed, Edited, Event, Listed, Planned, Ran, Said
from carryover.conversations.exchanges import Exchange
from carryover.conversations.fixes import Fixes
from carryover.conversations.handoff import Handoff
from carryover.conversations.statements import Statement, statements
from carryover.entries.context import Work
from carryover.entries.words import FORGOTTEN
from carryover.model.filters import EVERY_ENTRY
from carryover.model.projects import as_path
from carryover.model.records import NO_METADATA, Entry
from carryover.text.private import GAP

# How far a hook's time for a turn can be from a transcript's, which may be that of its prompt.
_EARLIER, _LATER = timedelta(minutes=1), timedelta(hours=1)
_CLIENTS_OWN = {".claude", ".codex", ".copilot", ".gemini"}


class Turn(NamedTuple):
    """The entry has what was said, by whom and when. Whoever stores it fills in the rest."""

    entry: Entry
    statements: list[Statement]


class Digest:
    def __init__(
        self, work: Work | None, exchange: Exchange, handoff: Handoff, seen_until: datetime | None
    ) -> None:
        """A turn up to `seen_until` may be stored already, by an import or from a copied file.

        With no store to ask, nothing counts as stored or forgotten.
        """
        self._work, self._seen_until = work, seen_until
        self.turns: list[Turn] = []
        self.fixes = Fixes(handoff.failing)
        self.handoff = handoff
        self.checkpointed = False
        self.prompted: datetime | None = None
        self.last_said: datetime | None = None
        self._is_under_way = not exchange.opens
        self._root = as_path(work.place.site.root) if work and work.place.site else None
        for event in exchange.events:
            self._take(event)
            self._is_under_way = True
        self.handoff = self.handoff._replace(failing=tuple(self.fixes.failing))
        if exchange.by_script:
            self.handoff = handoff

    def _take(self, event: Event) -> None:
        match event:
            case Said() if event.text.replace(GAP, "").strip():
                self._said(self._as_stored(event))
            case Edited(path) if shown := self._shown(path):
                self.handoff = self.handoff.edited(shown)
                self.fixes.edited(shown)
            case Ran():
                self.handoff = self.handoff.ran()
                self.fixes.ran(event)
            case Listed():
                self.handoff = self.handoff.listed(event)
            case Planned(title):
                self.handoff = self.handoff.planned(title)
            case Checkpointed():
                self.handoff, self.fixes.failing, self.checkpointed = Handoff(), [], True

    def _as_stored(self, said: Said) -> Said:
        """A turn that the store has already may have had forgotten words cut out of it."""
        if self._work and said.at and self._seen_until and said.at <= self._seen_until:
            turns = EVERY_ENTRY._replace(kinds=["turn"], project=self._work.project_id)
            then = turns._replace(since=said.at, before=said.at + timedelta(microseconds=1))
            for turn in self._work.tx.entries.find(then):
                if turn.by == said.by and turn.content.endswith(said.text):
                    return said._replace(is_new=False)
                if turn.by == said.by and FORGOTTEN in turn.content:
                    return said._replace(text=turn.content, question="", is_new=False)
        return said._replace(is_new=False) if self._was_reported(said) else said

    def _was_reported(self, said: Said) -> bool:
        work, until = self._work, self._seen_until
        if not (work and until and said.reported_by and said.at and said.at - _EARLIER <= until):
            return False
        turns = EVERY_ENTRY._replace(kinds=["turn"], project=work.project_id)
        before = min(said.at + _LATER, until + timedelta(microseconds=1))
        for turn in work.tx.entries.find(turns._replace(since=said.at - _EARLIER, before=before)):
            if (turn.by, turn.content) == (said.by, said.text) and turn.session:
                session = work.tx.sessions.get(turn.session)
                if session and session.client in (said.reported_by, None):
                    return True
        return False

    def _said(self, said: Said) -> None:
        text = f"Asked: {said.question}\nAnswer: {said.text}" if said.question else said.text
        if self._is_forgotten(text):
            return
        found: list[Statement] = []
        if said.by == "assistant":
            self.handoff = self.handoff.answered(text)
            self.fixes.explained(text)
        elif said.question:
            self.handoff = self.handoff.told(f"Chose “{said.text}” for: {said.question}")
        elif said.by == "user":
            text, found = self._prompt(text)
            self.prompted = said.at
        self.handoff = self.handoff._replace(branch=said.branch or self.handoff.branch)
        self.last_said = said.at or self.last_said
        if said.is_new:
            metadata = {"question": True} if said.question else NO_METADATA
            entry = Entry("", text, "turn", by=said.by, at=said.at, metadata=metadata)
            self.turns.append(Turn(entry, found))

    def _prompt(self, text: str) -> tuple[str, list[Statement]]:
        """Less the sentences that have been forgotten, and with its statements."""
        found = statements(text)
        sentences = re.split(r"(?<=[.!?])\s+|\n", text)
        for words in {*sentences, *(statement.text for statement in found)}:
            if " " in words and self._is_forgotten(words):
                text = text.replace(words, FORGOTTEN)
        found = [statement for statement in found if statement.quote in text]
        request = text.replace(FORGOTTEN, "")
        for statement in found:
            # A rule is an entry of its own, and must leave the briefing when it is taken back.
            request = request.replace(statement.quote, "")
        task, self.handoff = (
            self.handoff.task,
            self.handoff.asked(request, is_aside=self._is_under_way),
        )
        if task != self.handoff.task:
            # The user may have mended it meanwhile.
            self.fixes.failing = [failure._replace(stands=False) for failure in self.fixes.failing]
        return text, found

    def _is_forgotten(self, text: str) -> bool:
        return self._work is not None and self._work.tx.erasure.is_forgotten(content=text)

    def _shown(self, name: str) -> str:
        """Empty for the client's own plans and notes."""
        path = type(self._root)(name) if self._root else as_path(name)
        if self._root and path.is_relative_to(self._root):
            return path.relative_to(self._root).as_posix()
        return "" if GAP in name or _CLIENTS_OWN.intersection(path.parts) else name
