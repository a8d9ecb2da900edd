"""The arguments of `checkpoint`."""

from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from carryover.arguments.base import Arguments, Effects, from_json
from carryover.arguments.learn import LearnArguments
from carryover.arguments.schema import rare, terse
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
    """Save where the work stands when a task is finished, and before the conversation ends. The
    summary opens the next session's briefing. Safe to repeat.
    """

    # Not open_world: it reaches only the remotes that the user set up, and no argument names one.
    effects = Effects(idempotent=True)
    positional = "summary"

    summary: Text = terse(
        "A paragraph: the work, its choices and its loose ends.",
        ...,
        listed="The work, its choices and its loose ends.",
    )
    memories: Many[_Memory] = terse(
        "Up to 50 not yet saved, each with any of learn's arguments.",
        [],
        listed="Not yet saved; each as for learn.",
        max_length=CHECKPOINT_MEMORIES,
    )
    topics_touched: Several[Name] = terse(
        "Topics that you used without writing.", [], max_length=_TOPICS
    )
    run_id: Name | None = rare("Your key for this call, to make retries safe.")

    channel: Name | None = rare("Where the conversation took place.")
    dedup: bool = rare("False stores even repeats.", True)
    project: Reference | None = rare("Id, name or path. Default: this one.")
    scope: Choice[Scope] | None = rare("The memories' default. Outside any project, give global.")
    session: Name | None = rare("Your own name for the conversation.")
    by: Name | None = rare("Who wrote the summary, and any memory that names no author.")
    metadata: Object | None = rare("Any JSON object, kept with the summary.")
