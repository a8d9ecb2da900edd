"""JSON Schemas from the declarations: small, and plain enough for every client to take."""

import inspect
from typing import Any

from pydantic import BaseModel, Field
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from carryover.arguments.base import Arguments

_KEPT = ("type", "enum", "description", "minimum", "maximum", "required")
_LARGEST_WORTH_STATING = 100_000


class _NoNulls(GenerateJsonSchema):
    """An optional argument is just not required. Some clients reject `anyOf`."""

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def rare(description: str, default: Any = None) -> Any:
    """An argument that is accepted and documented, but too seldom used to advertise."""
    return Field(default, description=description, json_schema_extra={"rare": True})


def terse(description: str, default: Any = None, *, listed: str = "", **limits: Any) -> Any:
    """An argument of which the tool list gives the name, the type, and only `listed` in words."""
    return Field(default, description=description, json_schema_extra={"listed": listed}, **limits)


def description_of(declaration: type[Arguments]) -> str:
    return " ".join((inspect.getdoc(declaration) or "").split())


def schema_of(declaration: type[BaseModel], *, with_rare: bool = False) -> dict[str, Any]:
    full = declaration.model_json_schema(schema_generator=_NoNulls)
    full.pop("description", None)
    return _plain(full, full.get("$defs", {}), with_rare)


def _plain(node: dict[str, Any], definitions: dict[str, Any], with_rare: bool) -> dict[str, Any]:
    if "$ref" in node:
        definition = definitions[node["$ref"].rpartition("/")[2]]
        node = definition | {"description": None} | node
    if "listed" in node and not with_rare:
        node = node | {"description": node["listed"] or None}
    plain = {key: node[key] for key in _KEPT if node.get(key) is not None}
    if "const" in node:
        plain["enum"] = [node["const"]]
    if plain.get("maximum", 0) > _LARGEST_WORTH_STATING:
        del plain["maximum"]
    if "items" in node:
        plain["items"] = _plain(node["items"], definitions, with_rare)
    if "properties" in node:
        plain["properties"] = {
            name: _plain(child, definitions, with_rare)
            for name, child in node["properties"].items()
            if with_rare or not child.get("rare")
        }
    return plain
