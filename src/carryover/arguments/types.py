"""The kinds of value that arguments take, each read as leniently as stays unambiguous."""

import json
import os
from datetime import date, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from carryover.arguments.base import from_json
from carryover.model.errors import InvalidInput
from carryover.model.json_limits import is_storable
from carryover.model.limits import ENTRY_CHARS, LIST_ITEMS, NAME_CHARS, NESTING, QUERY_CHARS
from carryover.text.dates import parse_time, time_ahead
from carryover.text.private import without_private
from carryover.text.scrubber import valid_text

_T = TypeVar("_T")
_REFERENCE_CHARS = 4096
_NOT_PLAIN = f"should be plain JSON, nested within the limit of {NESTING} levels"


def _listed(value: Any) -> Any:
    """One value stands for a list of it."""
    value = from_json(value)
    values = value if isinstance(value, list) else [value]
    return [item for item in values if item is not None and item != ""]


def _split(value: Any) -> Any:
    """As `_listed`, and "a, b" is two."""
    value = from_json(value)
    return _listed([item.strip() for item in value.split(",")] if isinstance(value, str) else value)


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    return value


def _written(value: Any) -> Any:
    """Paths and dates, as the library's callers have them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.isoformat() if isinstance(value, date) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank. Give it some text")
    return text


def _not_private(text: str) -> str:
    if text.strip() and not without_private(text).strip():
        raise ValueError("is all marked as private, so none of it can be used")
    return text


def _public(text: str) -> str:
    return without_private(_not_private(text))


def _small(metadata: Any) -> Any:
    try:
        text = json.dumps(from_json(metadata), ensure_ascii=False, default=dict)
    except (TypeError, ValueError, RecursionError):
        raise ValueError(_NOT_PLAIN) from None
    if len(text) > ENTRY_CHARS:
        raise ValueError(f"is over the limit of {ENTRY_CHARS:,} characters as JSON")
    if not is_storable(plain := json.loads(valid_text(text))):
        raise ValueError(_NOT_PLAIN)
    return plain


def _trimmed(limit: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, max_length=limit)


# The store takes private spans out. This is for a text that would then be empty.
NOT_PRIVATE = AfterValidator(_not_private)

Text = Annotated[
    str, Field(min_length=1, max_length=ENTRY_CHARS), AfterValidator(_not_blank), NOT_PRIVATE
]
Query = Annotated[
    str,
    Field(min_length=1, max_length=QUERY_CHARS),
    AfterValidator(_not_blank),
    AfterValidator(_public),
]
# For the next four, an empty string is as good as leaving the argument out.
Note = Annotated[str, _trimmed(ENTRY_CHARS)]
Name = Annotated[str, _trimmed(NAME_CHARS)]
# An id, a path or a URL.
Reference = Annotated[str, _trimmed(_REFERENCE_CHARS), BeforeValidator(_written)]
# Read with `moment`, since "7d" needs the clock.
When = Annotated[Name, BeforeValidator(_written)]

Offset = Annotated[int, Field(ge=0, le=2**31), BeforeValidator(_number)]
Rating = Annotated[int, Field(ge=1, le=5), BeforeValidator(_number)]
Object = Annotated[dict[str, Any], BeforeValidator(_small)]
# For an int whose bounds its own Field gives: `Annotated[int, Field(ge=1), NUMBER]`.
NUMBER = BeforeValidator(_number)

# One of a Literal's values, in any case.
Choice = Annotated[_T, BeforeValidator(_lower)]
# A list of values that may hold commas themselves.
Many = Annotated[list[_T], BeforeValidator(_listed)]
# A list of short values, which may also come as "a, b".
Several = Annotated[list[_T], Field(max_length=LIST_ITEMS), BeforeValidator(_split)]
# Not `Several`, as a glob may hold a comma: *.{js,ts}.
Globs = Annotated[list[Name], Field(max_length=LIST_ITEMS), BeforeValidator(_listed)]


def distinct(values: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value for value in values if without_private(value)))


def moment(
    name: str, when: str | None, now: datetime, *, end_of_day: bool = False
) -> datetime | None:
    """The time that a `When` argument names."""
    try:
        return parse_time(when, now, end_of_day=end_of_day) if when else None
    except InvalidInput as error:
        raise InvalidInput(f"{name}: {error}") from None


def deadline(when: str | None, now: datetime) -> datetime | None:
    """The time that `due` names. Here `7d` is a week from now, not a week ago."""
    return time_ahead(when or "", now) or moment("due", when, now)
