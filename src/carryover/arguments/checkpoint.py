"""The arguments of `checkpoint`."""

from typing import Annotated

from pydantic import BeforeValidator, Field, WithJsonSchema

from carryover.arguments.base import Arguments, Effects, from_json
from carryover.arguments.learn import LearnArguments
from carryover.arguments.schema import rare
from carryover.arguments.types import Choice, Many, Name, Object, Reference, Several, Text
from carryover.model.limits import CHECKPOINT_MEMORIES
from carryover.model.records import Scope


def as_object(memory: object) -> object:
    """Bare text stands for a memory with that content."""
    memory = from_json(memory)
    return {"content": memory} if isinstance(memory, str) else memory


# The agent has read learn's schema already, so it isn't spelled out twice.
_OUTLINE = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("content", "kind", "topic")},
    "required": ["content"],
}
_Memory = Annotated[LearnArguments, BeforeValidator(as_object), WithJsonSchema(_OUTLINE)]

# Those that are unknown come back in the reply.
_TOPICS = 50


class CheckpointArguments(Arguments):
    """Save where the session stands: call it when a task is finished, and before the conversation
    ends. The summary opens the next session's briefing, and memories are stored as by learn, all or
    nothing. Repeating the call stores nothing twice. Returns episode_id and a result per memory.
    For one fact in mid-work, use learn.
    """

    # Not open_world: it reaches only the remotes that the user set up, and no argument names one.
    effects = Effects(idempotent=True)
    positional = "summary"

    summary: Text = Field(description="A paragraph: the work, its choices and its loose ends.")
    memories: Many[_Memory] = Field(
        [],
        max_length=CHECKPOINT_MEMORIES,
        description="Up to 50 not yet saved, each with any of learn's arguments.",
    )
    topics_touched: Several[Name] = Field(
        [], max_length=_TOPICS, description="Topics that you used without writing."
    )
    run_id: Name | None = Field(None, description="Your key for this call, to make retries safe.")

    channel: Name | None = rare("Where the conversation took place.")
    dedup: bool = rare("False stores even repeats.", True)
    project: Reference | None = rare("Id, name or path. Default: this one.")
    scope: Choice[Scope] | None = rare("The memories' default. Outside any project, give global.")
    session: Name | None = rare("Your own name for the conversation.")
    by: Name | None = rare("Who wrote the summary, and any memory that names no author.")
    metadata: Object | None = rare("Any JSON object, kept with the summary.")
