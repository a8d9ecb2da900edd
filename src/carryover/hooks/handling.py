"""What is done for each event."""

import os
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from carryover.hooks.calling import ask_a_server
from carryover.hooks.errands import errands_for
from carryover.hooks.events import Event
from carryover.hooks.output import can_inject, output_for
from carryover.hooks.prompts import question_in
from carryover.injection.occasions import Occasion, Offer
from carryover.injection.record import (
    Injection,
    Kind,
    drop_old_histories,
    history_of,
    in_context,
    record,
    standing,
)
from carryover.model.errors import StoreError
from carryover.system.config import Config
from carryover.text.quoting import counted

if TYPE_CHECKING:
    from carryover.entries.context import Context

_LOCK_WAIT_MS = 1_000
# Kept back from errands, for whatever follows them.
_SPARE_SECONDS = 0.75
_CLIENT_FOLDERS = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}
_NOTICE = (
    "<carryover-notice>Carryover's memory is unavailable, which the user may want to know. "
    "{} `carryover doctor` has more.</carryover-notice>"
)


class Watch(Protocol):
    def seconds_left(self) -> float: ...
    def note(self, outcome: str, detail: str) -> None: ...
    def fail(self, error: BaseException) -> None: ...


class Handling:
    def __init__(self, config: Config, event: Event, watch: Watch) -> None:
        self._config, self._event, self._watch = config, event, watch

    def run(self) -> None:
        event, home = self._event, self._config.home
        if event.moment == "call":
            from carryover.hooks.joining import note_call

            note_call(home, event)
        self._run_errands()
        if event.moment == "start":
            self._begin_context()
        if can_inject(event) and (occasion := self._occasion()):
            self._inject(occasion)

    def _begin_context(self) -> None:
        from carryover.hooks.joining import drop_old_notes

        source = self._event.text("source")
        if source == "compact" or (self._history and source != "resume"):
            self._record("reset", Offer())
        drop_old_histories(self._config.home)
        drop_old_notes(self._config.home)

    def _occasion(self) -> Occasion | None:
        event = self._event
        if event.moment in ("start", "subagent"):
            occasion = Occasion("start" if event.moment == "start" else "subagent")
        elif event.moment == "prompt":
            question = question_in(event.text("prompt"))
            occasion = Occasion("prompt", question, standing=standing(self._history))
        else:
            from carryover.hooks.commands import command_of

            command = command_of(event)
            if not command or not command.failed:
                return None
            occasion = Occasion("failure", command.output)
        seen, since = in_context(self._history, event.agent)
        client_folder = os.environ.get(_CLIENT_FOLDERS.get(event.client, ""), "")
        return occasion._replace(seen=seen, since=since, client_folder=client_folder)

    def _inject(self, occasion: Occasion) -> None:
        try:
            offer = self._offer(occasion)
        except StoreError as error:
            self._give_notice(error)
            raise
        if offer.text:
            self._print(offer.text)
            self._watch.note("injected", counted(len(offer.reasons), "entry", "entries"))
            self._record(occasion.kind, offer)

    def _offer(self, occasion: Occasion) -> Offer:
        # A briefing needs no model, and at the start of a session its server is still starting.
        needs_search = occasion.kind in ("prompt", "failure")
        if needs_search and (offer := ask_a_server(self._config, self._event, occasion)):
            self._watch.note("ran", "a server answered")
            return offer
        from carryover.injection.offering import offer_for

        if needs_search:
            self._watch.note("ran", "searched by keyword")
        return offer_for(self._context, occasion)

    def _give_notice(self, error: StoreError) -> None:
        """Once in a session. If that can't be recorded, it is better never given."""
        is_due = self._event.conversation and not any(
            injection.kind == "notice" for injection in self._history
        )
        if is_due and not self._event.agent and self._record("notice", Offer()):
            from carryover.text.quoting import quoted

            self._print(_NOTICE.format(quoted(str(error))))

    def _print(self, text: str) -> None:
        print(output_for(self._event, text), flush=True)

    def _record(self, kind: Kind, offer: Offer) -> bool:
        event, now = self._event, datetime.now(UTC)
        details = (event.agent, offer.project, len(offer.text), offer.reasons)
        try:
            record(self._config.home, Injection(now, self._conversation, kind, *details))
        except OSError as error:
            self._watch.fail(error)
            return False
        return True

    def _run_errands(self) -> None:
        for errand in errands_for(self._event):
            try:
                context = self._context
                seconds = self._watch.seconds_left() - _SPARE_SECONDS
                if captured := errand(context, self._event, seconds):
                    self._watch.note("captured", captured)
            except Exception as error:
                self._watch.fail(error)

    @property
    def _conversation(self) -> str:
        return self._event.conversation or f"{self._event.client}:"

    @cached_property
    def _history(self) -> list[Injection]:
        """Events that name no session can't be told apart, so they have no past."""
        conversation = self._event.conversation
        return history_of(self._config.home, conversation) if conversation else []

    @cached_property
    def _context(self) -> "Context":
        """This process loads no model. A server fills in the vectors of what it captures."""
        from carryover.entries.context import open_context

        values = {**self._config.values, "models": "off", "lock_wait_ms": _LOCK_WAIT_MS}
        context = open_context(self._config._replace(values=values), Path(self._event.folder))
        conversation = self._event.conversation or context.conversation
        return context._replace(client=self._event.client, conversation=conversation)
