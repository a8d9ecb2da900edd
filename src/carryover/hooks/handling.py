"""What is done for each event."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from carryover.config import Config
from carryover.hooks.errands import errands_for
from carryover.hooks.events import Event
from carryover.hooks.output import can_inject, output_for

if TYPE_CHECKING:
    from carryover.operations.context import Context

_LOCK_WAIT_MS = 1_000
# Kept back from errands, for whatever follows them.
_SPARE_SECONDS = 0.75


class Watch(Protocol):
    def seconds_left(self) -> float: ...
    def note(self, outcome: str, detail: str) -> None: ...
    def fail(self, error: BaseException) -> None: ...


class Handling:
    def __init__(self, config: Config, event: Event, watch: Watch) -> None:
        self._config, self._event, self._watch = config, event, watch

    def run(self) -> None:
        self._run_errands()
        if can_inject(self._event) and self._event.moment in ("start", "subagent"):
            from carryover.operations.wake import briefing

            with self._context.read() as work:
                if work.place.mode == "off":
                    return
                made = briefing(work, 4000)
            print(output_for(self._event, made.text), flush=True)
            self._watch.note("injected", f"{len(made.shown)} entries")

    def _run_errands(self) -> None:
        for errand in errands_for(self._event):
            try:
                context = self._context
                seconds = self._watch.seconds_left() - _SPARE_SECONDS
                if captured := errand(context, self._event, seconds):
                    self._watch.note("captured", captured)
            except Exception as error:
                self._watch.fail(error)

    @cached_property
    def _context(self) -> "Context":
        """This process loads no model. A server fills in the vectors of what it captures."""
        from carryover.operations.context import open_context

        values = {**self._config.values, "models": "off", "lock_wait_ms": _LOCK_WAIT_MS}
        context = open_context(self._config._replace(values=values), Path(self._event.folder))
        conversation = self._event.conversation or context.conversation
        return context._replace(client=self._event.client, conversation=conversation)
