"""What the tool sets declare their tools with."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from carryover.arguments.base import Arguments
from carryover.arguments.types import NUMBER
from carryover.memory import Memory
from carryover.model.replies import Reply
from carryover.tools import Answer, Tool

_Given = TypeVar("_Given", bound=Arguments)

Schema = dict[str, Any]
Fraction = Annotated[float, Field(ge=0, le=1), NUMBER]

STRING: Schema = {"type": "string"}
INTEGER: Schema = {"type": "integer"}
DECIMAL: Schema = {"type": "number"}
BOOLEAN: Schema = {"type": "boolean"}


class CamelArguments(Arguments):
    """Arguments whose names are written `likeThis`."""

    model_config = ConfigDict(alias_generator=to_camel)


def tool(
    name: str,
    arguments: type[_Given],
    run: Callable[[Memory, _Given], Answer | Reply],
    output_schema: Schema | None = None,
    title: str | None = None,
) -> Tool:
    return Tool(
        name,
        arguments,
        lambda memory, sent: run(memory, arguments.read(sent)),
        output_schema,
        title,
    )


def object_of(required: Schema, /, **optional: Schema) -> Schema:
    schema = {"type": "object", "properties": required | optional}
    return schema | {"required": list(required)} if required else schema


def array_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}
