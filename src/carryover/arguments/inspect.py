"""The arguments of `inspect`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.schema import rare
from carryover.arguments.types import NUMBER, Choice, Name, Offset, Reference, Several

View = Literal["status", "entries", "topic", "topics", "sessions", "recent", "history", "graph"]
_Limit = Annotated[int, Field(ge=1, le=1000), NUMBER]


class InspectArguments(Arguments):
    """Read the memory without searching: entries whole by id, or their history; one topic with its
    map; the list of topics, sessions or recent entries; the graph of links; or the store's status.
    Changes nothing. A reply that leaves something out gives next_offset or next_char_offset. To
    find things by meaning, use recall.
    """

    effects = Effects(read_only=True)
    positional = "view"

    view: Choice[View]
    entries: Several[Reference] = Field([], description="Ids, for entries and history.")
    topic: Name | None = Field(None, description="Name or id, for topic and graph.")
    limit: _Limit = Field(20, description="Default 20.")
    offset: Offset = Field(0, description="Rows to skip.")
    char_offset: Offset = Field(0, description="Where to go on in a long entry.")

    project: Reference | None = rare("Id, name or path. Default: this one.")

    @model_validator(mode="after")
    def _fits_the_view(self) -> Self:
        if self.view == "topic" and not self.topic:
            raise ValueError("topic is required for this view. List them with view topics")
        if self.view == "history" and not self.entries:
            raise ValueError("entries is required for this view: the ids whose history to show")
        return self
