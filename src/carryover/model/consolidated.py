"""What consolidation has made of a project, and what a run is handed."""

from datetime import datetime
from typing import NamedTuple

from carryover.model.records import Entry, Topic


class SceneText(NamedTuple):
    topic: Topic
    summary: str
    # Markdown. Empty, like the summary, while the sources of all its parts are retired.
    body: str
    heat: int
    updated: datetime


class Consolidated(NamedTuple):
    scenes: list[SceneText]
    # The rules of each, in order.
    persona: list[Entry]
    doctrine: list[Entry]
    # Atoms that were last changed by then have been read.
    watermark: datetime | None
    waiting: int
    # When the lease of a run that is under way ends.
    held_until: datetime | None


class Window(NamedTuple):
    atoms: list[Entry]
    # How many wait beyond these.
    remaining: int
    so_far: Consolidated
