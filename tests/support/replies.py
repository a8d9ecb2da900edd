"""Holds every reply that a test gets from `Memory` to its declaration and its output schema."""

from functools import cache, wraps
from typing import Literal, get_args, get_origin, is_typeddict

from jsonschema import Draft202012Validator

from carryover.arguments.verbs import VERBS
from carryover.replies.schema import fields_of
from carryover.tools import NATIVE


def checked(call):
    @wraps(call)
    def call_and_check(memory, name, arguments):
        reply = call(memory, name, arguments)
        if not isinstance(reply, str):
            verb = VERBS[name]
            use = str(arguments.get(verb.arguments.positional)).strip().lower()
            missing = list(undeclared(reply, verb.other_replies.get(use, verb.reply), name))
            assert not missing, f"Declare in carryover/replies/: {missing}"
            _validator(name).validate(reply)
        return reply

    return call_and_check


def undeclared(value, hint, path):
    """The fields and choices that an output schema would let pass."""
    if is_typeddict(hint):
        declared = {field.name: field.type for field in fields_of(hint)}
        for name, item in value.items():
            if name in declared:
                yield from undeclared(item, declared[name], f"{path}.{name}")
            else:
                yield f"{path}.{name}"
    elif get_origin(hint) is list:
        for item in value:
            yield from undeclared(item, get_args(hint)[0], f"{path}[]")
    elif get_origin(hint) is Literal and value not in get_args(hint):
        yield f"{path} = {value}"


@cache
def _validator(name):
    return Draft202012Validator(next(t.output_schema for t in NATIVE.tools if t.name == name))


def fields_in(schema):
    for name, field in schema.get("properties", {}).items():
        yield name
        yield from fields_in(field.get("items", field))
    for other in schema.get("anyOf", []):
        yield from fields_in(other)
