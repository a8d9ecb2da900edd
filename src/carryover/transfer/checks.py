"""Checking the records of an export. `codec.unpack` is for what Carryover stored itself."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, create_model

from carryover.model.errors import InvalidInput
from carryover.model.json_limits import is_storable
from carryover.model.limits import ENTRY_CHARS, NESTING, REDACTED_GROWTH
from carryover.model.records import Entry

_CONFIG = ConfigDict(extra="forbid", str_max_length=REDACTED_GROWTH * ENTRY_CHARS)

_Id = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
_Rating = Annotated[int, Field(ge=1, le=5)]
_Time = Annotated[
    datetime, AfterValidator(lambda t: t.replace(tzinfo=t.tzinfo or UTC).astimezone(UTC))
]
_ID_FIELDS = (
    "id", "project", "topic", "topics", "session", "parent", "source", "target", "entry",
    "supersedes", "superseded_by", "conflicts_with", "derived_from", "look_alikes", "holds_with",
)  # fmt: skip
# What a record's own hints leave open: hooks import the records, so those can't name pydantic.
_ID_HINTS: dict[Any, Any] = {str: _Id, str | None: _Id | None, tuple[str, ...]: tuple[_Id, ...]}
_HINTS: dict[Any, Any] = {
    datetime: _Time,
    datetime | None: _Time | None,
    int: Annotated[int, Field(ge=0, le=2**31)],
}
_FIELDS: dict[str, Any] = {
    "content": Annotated[str, Field(pattern=r"\S")],
    "importance": _Rating,
    "confidence": _Rating,
    "scene_heat": _Rating | None,
    "scene_heats": dict[str, _Rating],
    "strength": Annotated[float, Field(ge=0, le=1)],
}


def checked(record_type: Any, fields: Any) -> Any:
    """The reverse of `codec.pack`. Raises `InvalidInput`, naming the field that is wrong."""
    if not is_storable(fields, NESTING + 4):
        raise InvalidInput(f"It should be plain JSON, at most {NESTING} levels deep.")
    try:
        return _as_record(record_type)(_model(record_type).model_validate(fields))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(str(step) for step in problem["loc"] if step != "entry") or "record"
        raise InvalidInput(f"{place[:100]}: {problem['msg']}.") from None
    except OverflowError:
        raise InvalidInput("It has a time that is out of range.") from None


def _as_record(record_type: Any) -> Callable[[Any], Any]:
    return lambda model: record_type(
        **{name: getattr(model, name) for name in model.model_fields_set}
    )


@cache
def _model(record_type: Any) -> Any:
    optional = record_type._field_defaults
    fields: dict[str, Any] = {
        name: (_narrowed(name, hint), None if name in optional else ...)
        for name, hint in record_type.__annotations__.items()
    }
    return create_model(record_type.__name__, __config__=_CONFIG, **fields)


def _narrowed(name: str, hint: Any) -> Any:
    if hint is Entry:
        return Annotated[_model(Entry), AfterValidator(_as_record(Entry))]
    return _FIELDS.get(name) or (_ID_HINTS if name in _ID_FIELDS else _HINTS).get(hint, hint)
