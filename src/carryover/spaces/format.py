"""What a space's repository holds, as docs/formats.md describes it. It is read as untrusted."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    TypeAdapter,
    ValidationError,
)

from carryover.model.ids import new_id
from carryover.model.json_limits import is_storable
from carryover.model.limits import ENTRY_CHARS, NAME_CHARS, REDACTED_GROWTH, REQUEST_BYTES
from carryover.model.records import (
    Guard,
    Kind,
    Retirement,
    Role,
    Scope,
    ShelfLife,
    Source,
    Status,
    Temporal,
)
from carryover.model.replies import compact
from carryover.text.decoding import as_utf8
from carryover.text.quoting import counted

FORMAT = 2
MARKER = "space.json"
LARGEST_FILE = 4 * REQUEST_BYTES

_FILE_BYTES = 1024 * 1024
_OPERATIONS_PATH = re.compile(r"ops/[\w.-]{1,100}/[\w.-]{1,100}\.jsonl(?:\.age)?", re.ASCII)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank")
    return text


def _in_utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC)
    except OverflowError:
        raise ValueError("is out of range") from None


def _storable(value: Any) -> Any:
    if not is_storable(value):
        raise ValueError("is nested too deeply, or has a number that isn't finite")
    return value


Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
Ids = Annotated[tuple[Id, ...], Field(max_length=10_000)]
Name = Annotated[str, Field(max_length=REDACTED_GROWTH * NAME_CHARS)]
Note = Annotated[str, Field(max_length=REDACTED_GROWTH * ENTRY_CHARS)]
Notes = Annotated[tuple[Note, ...], Field(max_length=1000)]
Time = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Rating = Annotated[int, Field(ge=1, le=5)]
Object = Annotated[dict[str, JsonValue], AfterValidator(_storable)]


class _Model(BaseModel):
    """Unknown fields are ignored, so that one can be added without a new format."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Marker(_Model):
    v: int
    id: Id
    personal: bool
    encrypted: bool = False

    def as_file(self) -> dict[str, bytes]:
        """By its path, and in today's format."""
        return {MARKER: f"{json.dumps(self.model_dump() | {'v': FORMAT})}\n".encode()}


class ProjectName(_Model):
    """A project, by what another machine can recognise it by."""

    id: Id
    name: Name
    aliases: Notes = ()


class TopicName(_Model):
    id: Id
    name: Annotated[Name, AfterValidator(_not_blank)]
    is_global: bool = False


class _Source(_Model):
    reference: Note
    fingerprint: Object = {}


class _Guard(_Model):
    commands: Notes = ()
    paths: Notes = ()


class _Retirement(_Model):
    status: Status
    branch: Name
    commit: Name | None = None
    at: Time


def _as(record: Callable[..., object]) -> AfterValidator:
    return AfterValidator(lambda checked: record(**dict(checked)))


class TeamFields(_Model):
    """The fields of an entry that a team gets. A line here is all that makes one travel."""

    content: Annotated[Note, AfterValidator(_not_blank)]
    kind: Kind = "fact"
    status: Status = "active"
    title: Name | None = None
    rationale: Note | None = None
    tags: tuple[Name, ...] = ()
    entities: tuple[Name, ...] = ()
    domain: Name | None = None
    channel: Name | None = None
    importance: Rating = 3
    confidence: Rating = 3
    due: Time | None = None
    at: Time | None = None
    repeated: Time | None = None
    temporal: Temporal | None = None
    shelf_life: ShelfLife | None = None
    verified: Time | None = None
    sources: tuple[Annotated[_Source, _as(Source)], ...] = ()
    paths: Notes = ()
    guard: Annotated[_Guard, _as(Guard)] | None = None
    supersedes: Ids = ()
    superseded_by: Id | None = None
    conflicts_with: Ids = ()
    look_alikes: Ids = ()
    holds_with: Ids = ()
    branch: Name | None = None
    commit: Name | None = None
    retirements: tuple[Annotated[_Retirement, _as(Retirement)], ...] = ()


class Fields(TeamFields):
    """With those that only the user's own machines get."""

    scope: Scope = "project"
    role: Role | None = None
    pinned: bool = False
    external_id: Note | None = None
    metadata: Object = {}
    confirmations: Annotated[int, Field(ge=0, lt=2**31)] = 0
    origin: Name = "own"
    by: Name | None = None
    session: Id | None = None
    derived_from: Ids = ()
    quote: Note | None = None


class Step(_Model):
    """A state of one record. Its place in that record's history is all that orders it."""

    id: Id
    version: Id
    follows: Id | None = None
    # One more than that of the version it follows, so that a lost line leaves the order known.
    depth: Annotated[int, Field(ge=1, lt=2**53)]
    by: Name | None = None


class EntryOp(Step):
    op: Literal["entry"]
    entry: Fields
    project: ProjectName | None = None
    topic: TopicName | None = None
    note: Note | None = None
    # The entries that this one was split from by conflicts, the nearest last.
    split_from: Ids = ()
    # Its author had forgotten this text, and then said it again.
    again: bool = False


class RemoveOp(Step):
    """An entry was taken back, as by undoing an import. Unlike a forgotten one it may return."""

    op: Literal["remove"]


class TopicOp(Step):
    op: Literal["topic"]
    name: Annotated[Name, AfterValidator(_not_blank)]
    project: ProjectName | None = None
    summary: Note | None = None
    domain: Name | None = None
    tags: tuple[Name, ...] = ()
    scene_heat: Rating | None = None


class LinkOp(Step):
    """From `id` to `target`. With no type, the link was removed."""

    op: Literal["link"]
    target: Id
    between: Literal["topics", "entries"]
    type: Name | None = None
    strength: Annotated[float, Field(ge=0, le=1)] = 0
    touched: Time | None = None
    note: Note | None = None


class ForgetOp(_Model):
    op: Literal["forget"]
    id: Id


Operation = EntryOp | RemoveOp | TopicOp | LinkOp | ForgetOp
_OPERATION: TypeAdapter[Operation] = TypeAdapter(
    Annotated[Operation, Field(discriminator="op")], config=ConfigDict(defer_build=True)
)


class Unreadable(ValueError):
    """Its message never quotes the line."""


class Reading(NamedTuple):
    operations: list[Operation]
    # What was skipped, as a sentence.
    problem: str | None


def is_operations_file(path: str) -> bool:
    return bool(_OPERATIONS_PATH.fullmatch(path))


def lines_of(data: bytes) -> list[bytes]:
    """A file may have been through an editor that adds a byte-order mark, or saves as UTF-16."""
    return as_utf8(data).splitlines()


def read_operations(data: bytes) -> Reading:
    """Every line that can be used. One bad line costs no other."""
    operations, first, skipped = [], "", 0
    for number, line in enumerate(lines_of(data), 1):
        try:
            if line.strip():
                operations.append(read_line(line))
        except Unreadable as error:
            first, skipped = first or f"line {number} {error}", skipped + 1
    count = counted(skipped, "line")
    return Reading(operations, f"Skipped {count}: {first}." if skipped else None)


def read_line(line: bytes) -> Operation:
    if len(line) > REQUEST_BYTES:
        raise Unreadable(f"is over the limit of {REQUEST_BYTES:,} bytes")
    try:
        version = _Versioned.model_validate_json(line).v
    except ValidationError:
        raise Unreadable("is not a JSON object with a format number") from None
    if version > FORMAT:
        raise Unreadable("needs a newer Carryover")
    try:
        return _OPERATION.validate_json(line)
    except ValidationError as error:
        path = [step for step in error.errors()[0]["loc"][1:3] if isinstance(step, str)]
        raise Unreadable(f"has no valid {'.'.join(path) or 'op'}") from None


def write_line(fields: dict[str, Any]) -> bytes:
    """Raises `Unreadable` rather than write what no other device would take."""
    line = json.dumps(
        compact(v=FORMAT, **fields), ensure_ascii=False, separators=(",", ":")
    ).encode()
    read_line(line)
    return line


def new_files(device: str, lines: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    """Random names, so that not even a copied home folder can make two devices write one file."""
    data = bytearray()
    for line in lines:
        if data and len(data) + len(line) > _FILE_BYTES:
            yield _new_path(device), bytes(data)
            data.clear()
        data += line + b"\n"
    if data:
        yield _new_path(device), bytes(data)


def read_marker(data: bytes) -> Marker:
    try:
        data = b"\n".join(lines_of(data))
        if _Versioned.model_validate_json(data).v > FORMAT:
            raise Unreadable("This space needs a newer Carryover. Upgrade it.")
        return Marker.model_validate_json(data)
    except ValidationError:
        raise Unreadable(f"Its {MARKER} is damaged, or is not Carryover's.") from None


class _Versioned(_Model):
    v: Annotated[int, Field(ge=1, strict=True)]


def _new_path(device: str) -> str:
    return f"ops/{device}/{new_id()[-16:]}.jsonl"
