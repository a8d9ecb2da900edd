"""What a hook does besides injecting. Each errand imports what it needs when it runs.

An errand takes the context, the event and the seconds that are left. One that has captured
something returns a few words on how much. One that fails is recorded, and stops no other.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from carryover.hooks.capturing import capture_errands
from carryover.hooks.events import Event

if TYPE_CHECKING:
    from carryover.entries.context import Context

Errand = Callable[["Context", Event, float], str | None]


def errands_for(event: Event) -> list[Errand]:
    """They run in this order, before anything is injected. Any errand opens the store."""
    errands = capture_errands(event)
    if event.moment in ("start", "stop"):
        errands.append(_sync_spaces)
    if event.moment in ("stop", "end"):
        errands.append(_start_consolidation)
    return errands


def _sync_spaces(context: "Context", event: Event, seconds: float) -> None:
    from carryover.spaces.background import sync_soon

    sync_soon(context)


def _start_consolidation(context: "Context", event: Event, seconds: float) -> None:
    from carryover.consolidation.background import start_if_due

    start_if_due(context)
