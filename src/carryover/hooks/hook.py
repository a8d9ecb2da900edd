"""What each step of a hook works with: the event, the time that is left, the store, the agent."""

import json
import os
import sys
import time
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from carryover.hooks.events import Event
from carryover.hooks.sockets import ask_a_server
from carryover.injection.record import Injection, Mark, history_of, in_context, record
from carryover.injection.requests import Answer, Kind, Request
from carryover.model.errors import CarryoverError, StoreError
from carryover.system.config import Config

if TYPE_CHECKING:
    from carryover.entries.context import Context
    from carryover.remote.server import Server

_LOCK_WAIT_MS = 1_000
# How long a remote server may take over one reply. Every tool call waits, and nobody for a stop.
_PATIENCE = {"call": 1.5, "tool": 1.5, "stop": 5.0, "compact": 5.0}
_USUAL_PATIENCE = 2.5
# Kept back for making do without the reply.
_SPARE_SECONDS = 0.4
_NOTICE = (
    "<carryover-notice>Carryover's memory is unavailable, which the user may want to know. "
    "{} `carryover doctor` has more.</carryover-notice>"
)


class Hook:
    def __init__(
        self, config: Config, event: Event, deadline: float, outcomes: dict[str, str]
    ) -> None:
        self.config, self.event = config, event
        self._deadline, self._outcomes = deadline, outcomes
        self.has_replied = False
        self.exit_code = 0

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def note(self, outcome: str, detail: str) -> None:
        """For `doctor`, so never with memory text."""
        self._outcomes[outcome] = detail

    @cached_property
    def server(self) -> "Server | None":
        """The remote Carryover, if one is used in place of a local store."""
        if not self.config.server_url:
            return None
        from carryover.remote.server import Server

        patience = _PATIENCE.get(self.event.moment, _USUAL_PATIENCE)
        return Server(self.config, patience, self._deadline - _SPARE_SECONDS)

    @cached_property
    def context(self) -> "Context":
        """This process loads no model. A server fills in the vectors of what it captures."""
        from carryover.entries.context import open_context

        values = {**self.config.values, "lock_wait_ms": _LOCK_WAIT_MS}
        config = self.config._replace(values=values, by_keyword=True)
        context = open_context(config, Path(self.event.folder))
        conversation = self.event.conversation or context.conversation
        return context._replace(
            client=self.event.client, conversation=conversation, server=self.server
        )

    @cached_property
    def history(self) -> list[Injection]:
        """Events that name no session can't be told apart, so they have no past."""
        conversation = self.event.conversation
        return history_of(self.config.home, conversation) if conversation else []

    @property
    def is_attended(self) -> bool:
        """Whether a person types the prompts, as in an app that drives a headless client."""
        return not self.event.is_scripted or self.config.is_on("headless_is_typed")

    def inject(self, *requests: Request, message: str = "") -> None:
        """Gives the agent what it lacks of the answers to requests, and the user a message."""
        if not self.event.can_inject:
            return
        seen, since = in_context(self.history, self.event.agent)
        folder, answers = str(self.event.sender.folder), list[Answer]()
        for request in requests:
            try:
                answer = self.answer(request._replace(seen=seen, since=since, client_folder=folder))
            except StoreError as error:
                self._give_notice(error)
                raise
            answers.append(answer)
            seen = [*seen, *(reason.entry for reason in answer.reasons)]
        text = "\n\n".join(answer.text for answer in answers if answer.text)
        if output := self.event.output(text, message):
            self.reply(output)
        if text:
            count = sum(len(answer.reasons) for answer in answers)
            self.note("injected", f"{count} {'entry' if count == 1 else 'entries'}")
        for request, answer in zip(requests, answers, strict=True):
            if answer.text:
                self.record(request.kind, answer)
            if request.is_first and answer.is_task:
                self.record("task", Answer())

    def reply(self, output: object) -> None:
        """At most once in a run. It is in ASCII, which every pipe's encoding leaves alone."""
        self.has_replied = True
        print(json.dumps(output), flush=True)

    def refuse(self, reason: str) -> None:
        """In the place of `reply`, for a client that `denies_by_failing`."""
        self.has_replied, self.exit_code = True, 2
        sys.stderr.buffer.write(reason.encode(errors="replace"))

    def record(self, kind: Kind | Mark, answer: Answer) -> None:
        event = self.event
        conversation = event.conversation or f"{event.client}:"
        details = (event.agent, answer.project, len(answer.text), answer.reasons)
        record(self.config.home, Injection(datetime.now(UTC), conversation, kind, *details))

    def answer(self, request: Request) -> Answer:
        if self.server and not request.call:
            from carryover.injection.from_server import ask_the_server
            from carryover.remote.server import Caller

            event = self.event
            caller = Caller(Path(event.folder), event.conversation or "local:", event.client)
            answer = ask_the_server(self.server, caller, request)
            self.note("ran", "the remote server was asked")
            return answer
        # A briefing needs no model, and at the start of a session its server is still starting.
        # Nor does a tool call, but a server has its connection to a database open already.
        has_database = self.config.database_url and not self.server
        if request.kind in ("prompt", "failure") or (request.call and has_database):
            if answered := ask_a_server(self.config, self.event, request):
                self.note("ran", "a server answered")
                return answered
            self.note("ran", "searched by keyword")
        from carryover.injection.answers import answer_to

        return answer_to(self.context, request)

    def _give_notice(self, error: StoreError) -> None:
        """Once in a session. If that can't be recorded, it is better never given."""
        from carryover.text.quoting import quoted

        is_given = any(injection.kind == "notice" for injection in self.history)
        if self.event.conversation and not self.event.agent and not is_given:
            self.record("notice", Answer())
            self.reply(self.event.output(_NOTICE.format(quoted(str(error)))))


def failure(error: BaseException) -> str:
    """Its cause, for `doctor`. An unforeseen error's text may hold anything, a memory included."""
    if os.environ.get("CARRYOVER_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    is_known = isinstance(error, CarryoverError | OSError)
    return str(error) if is_known else f"Unexpected {type(error).__name__}."
