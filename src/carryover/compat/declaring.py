"""What the tool sets declare their tools with."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from carryover.arguments.base import Arguments
from carryover.arguments.types import NUMBER
from carryover.entries.context import Context
from carryover.memory import Memory, context_of
from carryover.model.replies import Reply
from carryover.tools import Answer, Tool

_Given = TypeVar("_Given", bound=Arguments)

Schema = dict[str, Any]
Fraction = Annotated[float, Field(ge=0, le=1), NUMBER]

STRING: Schema = {"type": "string"}
INTEGER: Schema = {"type": "integer"}
DECIMAL: Schema = {"type": "number"}
BOOLEAN: Schema = {"type": "boolean"}
OBJECT: Schema = {"type": "object"}


class CamelArguments(Arguments):
    """Arguments whose names are written `likeThis`."""

    model_config = ConfigDict(alias_generator=to_camel)


def tool(
    name: str,
    arguments: type[_Given],
    run: Callable[[Context, _Given], Answer | Reply],
    output_schema: Schema | None = None,
    title: str | None = None,
) -> Tool:
    def read_and_run(memory: Memory, given: Mapping[str, Any]) -> Answer | Reply:
        return run(context_of(memory), arguments.read(given))

    return Tool(name, arguments, read_and_run, output_schema, title)


def object_of(required: Schema, /, **optional: Schema) -> Schema:
    schema = {"type": "object", "properties": required | optional}
    return schema | {"required": list(required)} if required else schema


def array_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}
