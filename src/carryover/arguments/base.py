"""Reading arguments leniently, and saying exactly what is wrong with those that can't be read."""

import json
import reprlib
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from carryover.model.errors import InvalidArgument
from carryover.text.quoting import preview
from carryover.text.scrubber import Scrubber, valid_text

_ERRORS_SHOWN = 3
_QUOTING = reprlib.Repr()
# Long enough that a credential is seen whole, and taken out, before the text is cut.
_QUOTING.maxstring = 10_000
_PROBLEMS = {
    "missing": "is required",
    "string_too_short": "is empty. Give it some text",
    "string_too_long": "is over the limit of {max_length:,} characters. Shorten or split it",
    "too_long": "is over the limit of {max_length:,} items. Send fewer",
    "too_short": "is empty. Give at least {min_length}",
    "value_error": "{error}",
}


class Effects(NamedTuple):
    """What calling a tool may do, from which clients decide whether to ask the user."""

    read_only: bool = False
    destructive: bool = False
    idempotent: bool = False
    open_world: bool = False


class Arguments(BaseModel):
    """A null means the default, and an unknown name is an error that suggests the nearest."""

    model_config = ConfigDict(
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        # A server only needs the validators of the tools that get called.
        defer_build=True,
    )

    effects: ClassVar[Effects] = Effects()
    # The argument that the command takes without an option's name.
    positional: ClassVar[str | None] = None

    @classmethod
    def read(cls, given: Any) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problems = [_explain(detail) for detail in error.errors()[:_ERRORS_SHOWN]]
            raise InvalidArgument(" ".join(problems)) from None

    @model_validator(mode="before")
    @classmethod
    def _known_and_given(cls, given: Any) -> Any:
        given = from_json(given)
        if not isinstance(given, Mapping):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in given:
            if name not in known:
                nearest = get_close_matches(str(name)[:100].lower(), known, n=1)
                advice = f"Did you mean {nearest[0]}?" if nearest else f"Use: {', '.join(known)}"
                raise ValueError(f"Unknown argument {shown(name)}. {advice}")
        return {name: _plain(value) for name, value in given.items() if value is not None}


def from_json(value: Any) -> Any:
    """The array or object that a client wrapped in a string; any other value as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        return _plain(json.loads(value))
    except (ValueError, RecursionError):
        return value


def shown(value: Any) -> str:
    """A caller's value, short and safe enough to quote in an error."""
    return preview(Scrubber().text(_QUOTING.repr(value)), 60)


def _plain(value: Any) -> Any:
    """Pydantic refuses text with half a surrogate pair. Deeper text is mended as it is stored."""
    if isinstance(value, list | tuple):
        return [valid_text(item) if isinstance(item, str) else item for item in value]
    return valid_text(value) if isinstance(value, str) else value


def _explain(detail: ErrorDetails) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in detail["loc"])
    if template := _PROBLEMS.get(detail["type"]):
        problem = template.format(**detail.get("ctx", {}))
    else:
        expected = detail["msg"].removeprefix("Input ").partition(", unable")[0]
        expected = "should be an object" if detail["type"] == "model_type" else expected
        problem = f"{expected.partition(', got')[0]}, not {shown(detail['input'])}"
    separator = ": " if detail["type"] == "value_error" else " "
    sentence = f"{path.lstrip('.')}{separator}{problem}" if path else problem
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."
