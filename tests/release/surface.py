"""All that outside programs may rely on, as one line for each promise."""

import hashlib
import inspect
from pathlib import Path

import click

import carryover
from carryover.arguments.schema import schema_of
from carryover.cli.main import group
from carryover.memory import context_of
from carryover.server.http import gate
from carryover.server.tool_sets import SETS, load_tool_sets
from carryover.store.postgres import schema as postgres
from carryover.store.sqlite import schema as sqlite
from carryover.system import config
from carryover.transfer import export as exporting
from carryover.transfer import formats
from carryover.web.app import build_app
from tests.release.replies import reply_fields

RELEASED = Path(__file__).with_name("surface.txt")
# Such a line is a demand on callers: it may go, but a released thing may not gain one.
DEMANDS = " demands "


def surface(scratch):
    return {
        *_library(),
        *_tools(),
        *reply_fields(scratch),
        *_commands(group, "command carryover"),
        *_settings(),
        *_routes(scratch),
        *_formats(),
        *_migrations(),
    }


def breaks(released, current):
    gone = {line for line in released - current if DEMANDS not in line}
    demanded = {line for line in current - released if DEMANDS in line}
    return sorted(gone | {line for line in demanded if line.partition(DEMANDS)[0] in released})


def _library():
    for name in carryover.__all__:
        yield f"class {name}"
        public = getattr(carryover, name)
        bases = (base.__name__ for base in public.__mro__[1:-1])
        yield from (f"class {name} is {base}" for base in bases if base != "BaseException")
    for name, method in inspect.getmembers(carryover.Memory, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            yield (subject := f"method Memory.{name}")
            for place, taken in enumerate(list(inspect.signature(method).parameters.values())[1:]):
                if taken.kind is taken.POSITIONAL_OR_KEYWORD:
                    yield f"{subject} takes {taken.name} at {place}"
                is_open = taken.kind is taken.VAR_KEYWORD
                yield f"{subject} takes {'keywords' if is_open else taken.name}"
                if taken.default is taken.empty and not is_open:
                    yield f"{subject}{DEMANDS}{taken.name}"


def _tools():
    for name in SETS:
        [tool_set] = load_tool_sets(name)
        yield from (f"prompt {name} {prompt.name}" for prompt in tool_set.prompts)
        for tool in tool_set.tools:
            yield from _schema(
                f"tool {name} {tool.name}", schema_of(tool.arguments, with_rare=True)
            )
            for field in (tool.output_schema or {}).get("properties", {}):
                yield f"tool {name} {tool.name} gives {field}"


def _schema(subject, schema):
    yield subject
    yield from (f"{subject}{DEMANDS}{name}" for name in schema.get("required", ()))
    yield from (f"{subject} may be {choice}" for choice in schema.get("enum", ()))
    for bound in ("type", "minimum", "maximum"):
        if bound in schema and schema[bound] not in ("object", "array"):
            yield f"{subject} has {bound} {schema[bound]}"
    if "items" in schema:
        yield from _schema(f"{subject}[]", schema["items"])
    for name, field in schema.get("properties", {}).items():
        yield from _schema(f"{subject}.{name}", field)


def _commands(command, subject):
    yield subject
    words = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        is_word = parameter in words
        names = [f"word {words.index(parameter)}"] if is_word else parameter.opts
        form = " alone" if getattr(parameter, "is_flag", False) else ""
        for name in (*names, *parameter.secondary_opts):
            yield f"{subject} takes {name}{form}"
        for choice in getattr(parameter.type, "choices", ()):
            yield f"{subject} takes {names[0]} {choice}"
        if parameter.required:
            yield f"{subject}{DEMANDS}{names[0]}"
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _commands(command.get_command(context, name), f"{subject} {name}")


def _settings():
    yield from (f"setting {name}" for name in config.SETTINGS)
    yield from (f"setting models may be {choice}" for choice in config.MODEL_CHOICES)


def _routes(scratch):
    yield f"route server {gate.MCP_PATH}"
    yield f"route server {gate.MCP_PATH} takes header {gate.PROJECT_HEADER}"
    yield f"route server {gate.HEALTH_PATH}"
    with carryover.Memory(scratch / "web", models="off") as memory:
        for route in build_app(context_of(memory)).routes:
            # The mounted assets have no methods, and only the pages refer to them.
            methods = getattr(route, "methods", set()) - {"HEAD"}
            yield from (f"route web {method} {route.path}" for method in methods)


def _formats():
    yield from (f"format import {name}" for name in (*formats.FORMATS, *formats.OTHER_NAMES))
    yield from (f"format export {name}" for name in exporting.FORMATS)


def _migrations():
    for engine, schema in (("sqlite", sqlite), ("postgres", postgres)):
        for migration in schema.MIGRATIONS:
            digest = hashlib.sha256(";".join(migration.statements).encode()).hexdigest()
            yield f"migration {engine} {migration.version} is {digest[:16]}"
