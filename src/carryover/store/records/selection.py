"""An `EntryFilter` as SQL. Listings and both indexes go through here, so they always agree."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from carryover.model.filters import Concern, EntryFilter
from carryover.store.records.access import Access
from carryover.store.records.columns import marks, to_micros

_Condition = tuple[str, Sequence[Any]]
_EQUAL_COLUMNS = (
    "scope", "channel", "session", "branch", "import_run", "external_id", "fingerprint",
)  # fmt: skip
# Written out, so that each is seen to fit its partial index.
_CONCERNS: dict[Concern, str] = {
    "citing": "e.citing = 1",
    "disputed": "e.disputed = 1",
    "about_files": "e.about_files = 1",
    "guarding": "e.guarding = 1",
    "captured": "e.origin IN ('captured', 'distilled') AND e.kind <> 'turn' AND e.verified = 0",
}
# A topic that has since been merged away goes by the one that took its entries.
_TOPIC_THEN = (
    "CASE WHEN past.topic IS NULL OR EXISTS (SELECT 1 FROM topics WHERE workspace = e.workspace"
    " AND id = past.topic) THEN past.topic ELSE e.topic END"
)
STANDING = {"constraint": "rule", "preference": "rule", "goal": "goal"}


class Selection(NamedTuple):
    """For `SELECT ... FROM {tables} WHERE {condition}`, in which `e` is the entry."""

    tables: str
    condition: str
    parameters: list[Any]
    # The columns that hold the selected version's text, key and topic.
    text: str
    version: str
    topic: str


def select(access: Access, where: EntryFilter) -> Selection:
    conditions = [("e.workspace = ?", [access.workspace]), access.visible("e.project")]
    found = [*conditions, *_about(where), *_place(where), *_time(where)]
    condition = " AND ".join(sql for sql, _ in found)
    parameters = [parameter for _, values in found for parameter in values]
    if where.as_of:
        tables = "entries e JOIN versions past ON past.entry = e.key"
        return Selection(tables, condition, parameters, "past.text", "past.key", "past.topic")
    return Selection("entries e", condition, parameters, "e.text", "e.version", "e.topic")


def select_apart(access: Access, where: EntryFilter) -> list[Selection]:
    """A project's entries, and then the other global ones. Asked with OR, every row is read."""
    if not (where.project and where.with_global):
        return [select(access, where)]
    rest = select(access, where._replace(project=None))
    condition = f"{rest.condition} AND e.scope = 'global' AND (e.project IS NULL OR e.project <> ?)"
    return [
        select(access, where._replace(with_global=False)),
        rest._replace(condition=condition, parameters=[*rest.parameters, where.project]),
    ]


def select_texts(access: Access, where: EntryFilter) -> tuple[str, list[Any]]:
    """A query for all the selected texts, and its parameters."""
    parts = select_apart(access, where)
    queries = (f"SELECT {part.text} FROM {part.tables} WHERE {part.condition}" for part in parts)
    return " UNION ALL ".join(queries), [value for part in parts for value in part.parameters]


def _about(where: EntryFilter) -> Iterator[_Condition]:
    then = "past" if where.as_of else "e"
    for column, allowed in (
        ("e.id", where.ids),
        ("e.kind", where.kinds),
        (f"{then}.status", where.statuses),
        (_TOPIC_THEN if where.as_of else "e.topic", where.topics),
    ):
        if allowed is not None:
            yield f"{column} IN ({marks(allowed)})", allowed
    if where.roles is not None:
        named = [role for role in where.roles if role]
        or_none = " OR e.role IS NULL" if None in where.roles else ""
        yield f"(e.role IN ({marks(named)}){or_none})", named
    if (origins := where.origins) is not None:
        either = f"(e.origin IN ({marks(origins)}) OR e.origin_family IN ({marks(origins)}))"
        yield either, [*origins, *origins]
    for name in _EQUAL_COLUMNS:
        if (value := getattr(where, name)) is not None:
            yield f"e.{name} = ?", [value]
    if where.by is not None:
        yield "(SELECT author FROM texts WHERE key = e.text) = ?", [where.by]
    if where.pinned is not None:
        yield f"e.pinned = {int(where.pinned)}", []
    is_active_now = list(where.statuses or ()) == ["active"] and not where.as_of
    standing = [*{STANDING.get(kind) for kind in where.kinds or ()}]
    if is_active_now and len(standing) == 1 and all(standing):
        yield "e.standing = ?", standing
    if where.concern:
        yield _CONCERNS[where.concern], []
    if not (where.with_withheld or where.as_of):
        yield "e.withheld = 0", []


def _place(where: EntryFilter) -> Iterator[_Condition]:
    if where.project:
        sql = "(e.project = ? OR e.scope = 'global')" if where.with_global else "e.project = ?"
        yield sql, [where.project]
    if where.domain is not None:
        of_topic = "SELECT domain FROM topics WHERE workspace = e.workspace AND id = e.topic"
        yield f"COALESCE(e.domain, ({of_topic})) = ?", [where.domain]


def _time(where: EntryFilter) -> Iterator[_Condition]:
    for sql, bound in (
        ("e.at >= ?", to_micros(where.since)),
        ("e.at < ?", to_micros(where.before)),
        ("past.since <= ?", to_micros(where.as_of)),
        ("(past.until IS NULL OR past.until > ?)", to_micros(where.as_of)),
        ("e.expires < ?", to_micros(where.expired_by)),
        ("e.number > ?", where.changed_after),
        ("e.number <= ?", where.changed_through),
    ):
        if bound is not None:
            yield sql, [bound]
    if where.undated is not None:
        yield ("e.at IS NULL" if where.undated else "e.at IS NOT NULL"), []
