"""A memory from fields that someone else named and filled in.

Only the text has to be right. A value that can't be used is kept in the metadata, with a warning.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, get_args

from carryover.arguments.learn import LearnArguments
from carryover.arguments.types import moment
from carryover.model.dialects import CRYSTAL_KINDS, rating_of
from carryover.model.errors import InvalidInput
from carryover.model.records import Entry, Kind, Source, Status
from carryover.transfer.items import Item, Notice, Skipped
from carryover.transfer.times import Dates

# Each field's other names, the best first.
_NAMES = {
    "content": "memory text fact note notes body observation statement message description summary",
    "kind": "type memory_type",
    "topic": "subject category section area",
    "title": "name heading",
    "tags": "tag keywords labels",
    "at": "date created created_at created_on created_time date_created added timestamp time",
    "by": "author created_by speaker who owner user",
    "due": "due_date deadline",
    "status": "state",
    "importance": "priority",
    "rationale": "reason why",
    "sources": "url link",
    "session": "session_id",
    **dict.fromkeys(("external_id", "project", "scope", "domain", "channel", "entities"), ""),
    **dict.fromkeys(("confidence", "temporal", "shelf_life", "metadata", "verified"), ""),
}
DATE_FIELDS = ("at", "due", "verified")

KINDS: dict[str, Kind] = {
    **CRYSTAL_KINDS,
    **{kind: kind for kind in get_args(Kind)},
    **dict.fromkeys(("task", "todo", "to_do"), "goal"),
    **dict.fromkeys(("bug", "gotcha", "pitfall", "known_issue"), "error"),
    **dict.fromkeys(("user", "feedback"), "preference"),
    **dict.fromkeys(("note", "project", "reference"), "fact"),
}
STATUSES: dict[str, Status] = {
    **{status: status for status in get_args(Status)},
    **dict.fromkeys(("open", "current", "accepted", "todo", "pending", "in_progress"), "active"),
    **dict.fromkeys(("closed", "complete", "completed", "resolved"), "done"),
    **dict.fromkeys(("archived", "deprecated", "obsolete", "outdated", "replaced"), "superseded"),
    **dict.fromkeys(("deleted", "rejected", "cancelled", "canceled", "wrong"), "retracted"),
}
_AS_GIVEN = (
    "title", "rationale", "domain", "channel", "importance", "confidence", "external_id",
    "metadata", "temporal", "shelf_life", "by",
)  # fmt: skip
_RATINGS = {"lowest": 1, "low": 2, "medium": 3, "normal": 3, "high": 4, "highest": 5, "critical": 5}
_NO_VALUE = ("", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none", "\\n")
_FREE_TEXT = ("content", "topic", "title", "by", "external_id", "project", "session")


def plain_name(name: object) -> str:
    """`created_at`, of "Created At" and of "createdAt"."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", str(name)))
    return "_".join(re.findall(r"[^\W_]+", parted.casefold()))


def meanings(names: list[str], without: tuple[str, ...] = ()) -> dict[str, str]:
    """For each of these names that stands for a field of a memory, that field."""
    given = {plain_name(name).replace("_", ""): name for name in reversed(names)}
    found = {}
    for field, others in _NAMES.items():
        spellings = (spelling.replace("_", "") for spelling in (field, *others.split()))
        name = next((given[each] for each in spellings if each in given), None)
        if name is not None and field not in without:
            found[name] = field
    return found


def renamed(fields: Mapping[str, Any], meaning: Mapping[str, str]) -> dict[str, Any]:
    """Under Carryover's names. The fields that mean nothing to it become `others`."""
    others = {name: v for name, v in fields.items() if name not in meaning and v not in ("", None)}
    return {meaning[name]: v for name, v in fields.items() if name in meaning} | {"others": others}


def memory_of(
    fields: Mapping[str, Any], where: str, dates: Dates, **placing: Any
) -> Iterator[Item | Notice | Skipped]:
    """From `learn`'s arguments, `status`, `verified` and `others`. `placing` goes on the item."""
    usable, unusable = {}, {}
    for name, value in fields.items():
        if name != "others" and not _is_blank(name, value):
            try:
                usable[name] = _read(name, value, where, dates)
            except InvalidInput as error:
                unusable[name] = (value, str(error))
    status, verified = usable.pop("status", "active"), usable.pop("verified", None)
    if not str(usable.get("content", "")).strip():
        yield Skipped(where, "It has no text.")
        return
    try:
        item = _checked(usable, unusable, where, dates.now)
    except InvalidInput as error:
        yield Skipped(where, str(error))
        return
    kept = {**fields.get("others", {}), **{name: given for name, (given, _) in unusable.items()}}
    try:
        metadata = LearnArguments.read({"content": "-", "metadata": kept}).metadata if kept else {}
    except InvalidInput as error:
        metadata, unusable["others"] = {}, (None, f"Its other fields are left out. {error}")
    for _, problem in unusable.values():
        yield Notice(where, problem)
    entry = item.entry._replace(
        status=status, verified=verified, metadata={**(metadata or {}), **item.entry.metadata}
    )
    yield item._replace(entry=entry, **placing)


def item_of(fields: Mapping[str, Any], where: str, now: datetime) -> Item:
    """Checks the fields as `learn` does. Unlike there, a memory with no date stays undated."""
    given = LearnArguments.read(fields)
    entry = Entry(
        "",
        given.content,
        given.kind,
        tags=tuple(dict.fromkeys(given.tags)),
        entities=tuple(dict.fromkeys(given.entities)),
        due=moment("due", given.due, now),
        at=moment("at", given.at, now),
        paths=tuple(dict.fromkeys(given.paths)),
        guard=given.guard.record() if given.guard else None,
        sources=tuple(map(Source, given.sources)),
        **{name: value for name in _AS_GIVEN if (value := getattr(given, name))},
    )
    return Item(
        entry,
        where,
        project=given.project or None,
        scope=given.scope,
        topic=given.topic or None,
        session=given.session or None,
        dedup=given.dedup,
        supersedes=given.supersedes,
        related=given.related,
    )


def _is_blank(name: str, value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().casefold() in (_NO_VALUE[:1] if name in _FREE_TEXT else _NO_VALUE)
    return value is None or value in ([], {})


def _read(name: str, value: Any, where: str, dates: Dates) -> Any:
    if name in DATE_FIELDS:
        return dates.read(value, where)
    if name == "kind":
        return _one_of(KINDS, name, value, "fact")
    if name == "status":
        return _one_of(STATUSES, name, value, "active")
    if name in ("importance", "confidence"):
        return _rating(name, value)
    if name in ("tags", "entities") and isinstance(value, str) and not value.startswith('["'):
        value = re.split(r"[,;|\n]|\s(?=#)", value.strip("[]"))
    if name in ("tags", "entities") and isinstance(value, list):
        return [str(item).strip(" #'\t") for item in value if item is not None]
    if name == "by" and isinstance(value, list):
        return ", ".join(map(str, value))
    return value.strip() if isinstance(value, str) else value


def _one_of(known: Mapping[str, str], name: str, value: Any, default: str) -> str:
    word = plain_name(value)
    if found := known.get(word) or known.get(word.removesuffix("s")):
        return found
    raise InvalidInput(f"There is no {name} {str(value)[:40]!r}, so it is taken as {default}.")


def _rating(name: str, value: Any) -> Any:
    """1 to 5 as they are, a word, or a share: 0.8 or 80%."""
    text = str(value).strip().casefold().replace(",", ".")
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return _RATINGS.get(text, value)
    is_share = number < 1 or text.endswith("%") or (text == "1.0" and name == "confidence")
    return rating_of(number) if is_share and 0 <= number <= 1 else number


def _checked(
    usable: dict[str, Any], unusable: dict[str, tuple[Any, str]], where: str, now: datetime
) -> Item:
    """Moves what `learn` would refuse from the usable fields to the others."""
    try:
        return item_of(usable, where, now)
    except InvalidInput:
        item_of({"content": usable["content"]}, where, now)
    for name in [name for name in usable if name != "content"]:
        try:
            item_of({"content": "-", name: usable[name]}, where, now)
        except InvalidInput as error:
            unusable[name] = (usable.pop(name), str(error))
    return item_of(usable, where, now)
