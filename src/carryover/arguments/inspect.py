"""The arguments of `inspect`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.schema import rare, terse
from carryover.arguments.types import NUMBER, Choice, Name, Offset, Reference, Several

View = Literal["status", "entries", "topic", "topics", "sessions", "recent", "history", "graph"]
_Limit = Annotated[int, Field(ge=1, le=1000), NUMBER]


class InspectArguments(Arguments):
    """Read without searching: entries or their history by id, a topic, lists, links (graph) or
    status. Go on from a reply's next_offset or next_char_offset.
    """

    effects = Effects(read_only=True)
    positional = "view"

    view: Choice[View]
    entries: Several[Reference] = terse("Ids, for the views entries, history and graph.", [])
    topic: Name | None = terse("Name or id, for the views topic, entries, recent and graph.")
    limit: _Limit = terse("Default 20.", 20)
    offset: Offset = terse("Rows to skip.", 0)
    char_offset: Offset = terse("Where to go on in a long entry.", 0)

    project: Reference | None = rare("Id, name or path. Default: this one.")

    @model_validator(mode="after")
    def _fits_the_view(self) -> Self:
        if self.view == "topic" and not self.topic:
            raise ValueError("topic is required for this view. List them with view topics")
        if self.view == "history" and not self.entries:
            raise ValueError("entries is required for this view: the ids whose history to show")
        return self
