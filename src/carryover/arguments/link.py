"""The arguments of `link`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from carryover.arguments.base import Arguments
from carryover.arguments.schema import rare, terse
from carryover.arguments.types import NUMBER, Name, Reference, Several

_Strength = Annotated[float, Field(gt=0, le=1), NUMBER]


class LinkArguments(Arguments):
    """Tie two topics (names) or two entries (ids), so that inspect shows them side by side."""

    source: Name | None = terse("A topic's name, or an entry's id.")
    target: Name | None = terse("Another such.")
    type: Name | None = terse("Such as dependency. Default related.")
    strength: _Strength | None = rare("Default 0.5.")
    remove: bool = terse("True unlinks them.", False)

    topics: Several[Name] = rare("Two topics, in place of source and target.", [])
    entries: Several[Reference] = rare("Two entries, in place of source and target.", [])
    note: Name | None = rare("What ties them.")
    project: Reference | None = rare("Id, name or path. Default: this one.")

    @model_validator(mode="after")
    def _has_two_ends(self) -> Self:
        if len([*self.topics, *self.entries, *filter(None, (self.source, self.target))]) != 2:
            raise ValueError("Give source and target: two topics, or two entries' ids")
        return self
