"""The declared replies as JSON Schemas."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, Required, get_args, get_origin, is_typeddict

Schema = dict[str, Any]

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


class ReplyField(NamedTuple):
    name: str
    type: Any
    required: bool
    meaning: str


def fields_of(reply: Any) -> Iterator[ReplyField]:
    for name, hint in reply.__annotations__.items():
        hint = get_args(hint)[0] if get_origin(hint) is Required else hint
        hint, meaning = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
        yield ReplyField(name, hint, name in reply.__required_keys__, meaning)


def output_schema(*replies: type) -> Schema:
    """A schema that each of a tool's replies fits.

    It names no choices and allows other fields, as clients refuse a reply that doesn't fit, and
    may keep a schema while the server is upgraded.
    """
    schemas = [schema_of(reply) for reply in replies]
    return schemas[0] if len(schemas) == 1 else {"type": "object", "anyOf": schemas}


@cache
def schema_of(hint: Any) -> Schema:
    if is_typeddict(hint):
        fields = list(fields_of(hint))
        schema = {"type": "object", "properties": {f.name: schema_of(f.type) for f in fields}}
        required = [field.name for field in fields if field.required]
        return schema | {"required": required} if required else schema
    if get_origin(hint) is list:
        return {"type": "array", "items": schema_of(get_args(hint)[0])}
    return {"type": "string" if get_origin(hint) is Literal else _TYPES[get_origin(hint) or hint]}
