"""Reading entries, by an `EntryFilter` as SQL. They are written as versions (`versions.py`).

Listings and both indexes go through `select`, so they always agree.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, get_args

from carryover.model.filters import EVERY_ENTRY, Concern, EntryFilter, Order
from carryover.model.people import TEAMMATE, seen_by
from carryover.model.records import Entry, Kind
from carryover.store.engine import Row
from carryover.store.records.access import Access, Log, Records
from carryover.store.records.columns import (
    NO_LIMIT,
    batches,
    id_range,
    load,
    marks,
    padded,
    to_micros,
)
from carryover.store.records.counts import counts_table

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
    "unjudged": "e.unjudged = 1",
    "captured": "e.origin IN ('captured', 'distilled') AND e.kind <> 'turn' AND e.verified = 0",
    "told": "e.origin IN ('captured', 'distilled', 'import:client-history')"
    " AND e.kind NOT IN ('turn', 'episode')",
}
# A topic that has since been merged away goes by the one that took its entries.
_TOPIC_THEN = (
    "CASE WHEN past.topic IS NULL OR EXISTS (SELECT 1 FROM topics WHERE workspace = e.workspace"
    " AND id = past.topic) THEN past.topic ELSE e.topic END"
)
STANDING = {"constraint": "rule", "preference": "rule", "goal": "goal"}
_ORDERS: dict[Order, str] = {
    "newest": "e.at DESC NULLS LAST, e.key DESC",
    "oldest": "e.at NULLS FIRST, e.key",
    "written": "e.key",
    "changed": "e.number DESC",
    "important": "e.importance DESC, e.at DESC NULLS LAST, e.key DESC",
    "due": "e.due NULLS LAST, e.importance DESC, e.key DESC",
    "expiring": "e.expires, e.key",
}
_LOGGED_AFTER = (
    "e.id IN (SELECT subject_id FROM log WHERE workspace = ? AND number > ?) AND +e.number > ?"
)
_PAGE = 500
# Fewer entries than this are quicker to sort than to look for in order.
_SORTED = 2_000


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
    """A search asks for one filter's SQL many times. Only a write can change what is hidden."""
    last = access.selected
    if last is None or last[0] is not where or access.writes:
        last = access.selected = (where, _selection(access, where))
    selection: Selection = last[1]
    return selection


def _selection(access: Access, where: EntryFilter) -> Selection:
    conditions = [("e.workspace = ?", [access.workspace]), access.visible_entry()]
    found = [*conditions, *_about(where), *_whose(access, where), *_place(where), *_time(where)]
    condition = " AND ".join(sql for sql, _ in found)
    parameters = [parameter for _, values in found for parameter in values]
    if where.as_of:
        tables = "entries e JOIN versions past ON past.entry = e.key"
        return Selection(tables, condition, parameters, "past.text", "past.key", "past.topic")
    return Selection("entries e", condition, parameters, "e.text", "e.version", "e.topic")


def select_apart(access: Access, where: EntryFilter) -> list[Selection]:
    """A project's entries, its parents', and the other global ones. With OR, every row is read."""
    if not (where.project and where.with_global):
        return [select(access, where)]
    rest = select(access, where._replace(project=None))
    condition = f"{rest.condition} AND e.scope = 'global' AND (e.project IS NULL OR e.project <> ?)"
    own = where._replace(with_global=False)
    parents = [
        select(access, own._replace(project=parent))
        for parent in sorted(set(where.parents) - {where.project})
    ]
    return [
        select(access, own),
        *(part._replace(condition=f"{part.condition} AND e.scope <> 'global'") for part in parents),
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
        ("e.id", where.ids and padded(where.ids)),
        ("e.kind", where.kinds),
        (f"{then}.status", where.statuses),
        (_TOPIC_THEN if where.as_of else "e.topic", where.topics and padded(where.topics)),
    ):
        if allowed is not None:
            yield f"{column} IN ({marks(allowed)})", allowed
    if where.roles is not None:
        named = [role for role in where.roles if role]
        or_none = " OR e.role IS NULL" if None in where.roles else ""
        yield f"(e.role IN ({marks(named)}){or_none})", named
    for name in _EQUAL_COLUMNS:
        if (value := getattr(where, name)) is not None:
            yield f"e.{name} = ?", [value]
    standing = [*set(map(STANDING.get, where.kinds or ()))]
    is_standing = len(standing) == 1 and all(standing) and not where.as_of
    if is_standing and list(where.statuses or ()) == ["active"]:
        yield "e.standing = ?", standing
    if where.concern:
        yield _CONCERNS[where.concern], []
    if not (where.with_withheld or where.as_of):
        yield "e.withheld = 0", []


def _whose(access: Access, where: EntryFilter) -> Iterator[_Condition]:
    """The conditions on fields that each person reads otherwise, as `seen_by` gives them."""
    own, person = access.own("e.author") if access.has_company() else ("TRUE", [])
    if (origins := where.origins) is not None:
        either = f"(e.origin IN ({marks(origins)}) OR e.origin_family IN ({marks(origins)}))"
        if person and {"team", TEAMMATE}.intersection(origins):
            yield f"({either} OR NOT {own})", [*origins, *origins, *person]
        else:
            yield f"{either} AND {own}", [*origins, *origins, *person]
    if where.by is not None:
        said = "(SELECT author FROM texts WHERE key = e.text)"
        yield f"CASE WHEN {own} THEN {said} ELSE e.author END = ?", [*person, where.by]
    if where.pinned is not None and access.person:
        named = "REPLACE(e.pinned_by, ?, '') <> e.pinned_by"
        pinned = f"(e.pinned = 1 AND (e.pinned_by IS NULL OR {named}))"
        yield pinned if where.pinned else f"NOT {pinned}", [name_list([access.person])]
    elif where.pinned is not None:
        yield f"e.pinned = {int(where.pinned)}", []
    if person and (where.session or where.concern == "captured"):
        yield own, person
    if person and where.as_of:
        yield access.own("past.owner")


def name_list(people: Sequence[str]) -> str:
    return "".join(f"\n{person}\n" for person in people)


def _place(where: EntryFilter) -> Iterator[_Condition]:
    if where.project and where.with_global:
        projects = [where.project, *where.parents]
        yield f"(e.project IN ({marks(projects)}) OR e.scope = 'global')", projects
    elif where.project:
        yield "e.project = ?", [where.project]
    if where.outside:
        yield f"e.project NOT IN ({marks(where.outside)})", where.outside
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


class Entries(Records):
    def get(self, entry_id: str) -> Entry | None:
        """An entry of any status, if it is visible."""
        return next(iter(self._entries(EVERY_ENTRY, "e.id = ?", [entry_id])), None)

    def with_prefix(self, prefix: str) -> list[Entry]:
        return self._entries(EVERY_ENTRY, "e.id BETWEEN ? AND ?", id_range(prefix))

    def find(
        self, where: EntryFilter, order: Order = "newest", limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Entry]:
        by, page = _ORDERS[order], "LIMIT ? OFFSET ?"
        if order == "changed" and counts_table(where):
            if self.count(where) < _SORTED:
                # The sign keeps it off the index of all changes, which it might read to the end.
                by = f"+{by}"
            elif limit + offset < _SORTED:
                # The end of the log spares sorting them all, if it has enough of them.
                start = Log(self._access).cursor().number - _SORTED
                values = [self._workspace, start, start, limit, offset]
                found = self._entries(where, f"{_LOGGED_AFTER} ORDER BY +{by} {page}", values)
                if len(found) == limit:
                    return found
        return self._entries(where, f"TRUE ORDER BY {by} {page}", [limit, offset])

    def latest(self, where: EntryFilter, limit: int, offset: int = 0) -> list[Entry]:
        """`find` by "newest". It reads only the end of each kind's index."""
        kinds = where.kinds or get_args(Kind)
        # Joined to the versions, a query for several kinds would read each to its start.
        groups = [[kind] for kind in kinds] if where.as_of else [kinds]
        parts = [
            p for some in groups for p in select_apart(self._access, where._replace(kinds=some))
        ]
        order = f"ORDER BY {_ORDERS['newest']} LIMIT ?"
        ends = " UNION ALL ".join(
            f"SELECT * FROM (SELECT e.key, e.at FROM {p.tables} WHERE {p.condition} {order}) e"
            for p in parts
        )
        page = f"e.key IN (SELECT e.key FROM ({ends}) e {order} OFFSET ?)"
        values = [value for part in parts for value in (*part.parameters, offset + limit)]
        then = EVERY_ENTRY._replace(as_of=where.as_of)
        return self._entries(then, f"{page} {order}", [*values, limit, offset, limit])

    def first(self, where: EntryFilter, order: Order = "newest") -> Entry | None:
        return next(iter(self.find(where, order, limit=1)), None)

    def stream(self, where: EntryFilter) -> Iterator[Entry]:
        """Any number of entries, in the order written, a page in memory at a time."""
        last = 0
        while rows := self._select(where, "e.key > ? ORDER BY e.key LIMIT ?", [last, _PAGE]):
            yield from map(self._entry, rows)
            last = rows[-1][2]

    def numbered(self, where: EntryFilter, limit: int = NO_LIMIT) -> list[tuple[int, Entry]]:
        """Entries with the log number of their latest version, the longest unchanged first."""
        chosen = select(self._access, where)
        rows = self._rows(
            "SELECT v.details, t.content, o.number FROM"
            f" (SELECT e.number, {chosen.version} AS version, {chosen.text} AS text"
            f" FROM {chosen.tables} WHERE {chosen.condition} ORDER BY e.number LIMIT ?) o"
            " JOIN versions v ON v.key = o.version JOIN texts t ON t.key = o.text"
            " ORDER BY o.number",
            [*chosen.parameters, limit],
        )
        return [(row[2], self._entry(row)) for row in rows]

    def numbers(self, where: EntryFilter) -> dict[str, int]:
        """Like `numbered`, with only the ids."""
        chosen = select(self._access, where)
        sql = f"SELECT e.id, e.number FROM {chosen.tables} WHERE {chosen.condition} ORDER BY 2"
        return {row[0]: row[1] for row in self._rows(sql, chosen.parameters)}

    def text_keys(self, where: EntryFilter, limit: int = NO_LIMIT) -> dict[str, int]:
        """What the indexes know each entry by, by its id and the newest first."""
        chosen = select(self._access, where)
        rows = self._rows(
            f"SELECT e.id, {chosen.text} FROM {chosen.tables} WHERE {chosen.condition}"
            f" ORDER BY {_ORDERS['newest']} LIMIT ?",
            [*chosen.parameters, limit],
        )
        return {row[0]: row[1] for row in rows}

    def by_text(self, texts: Sequence[int], where: EntryFilter) -> dict[int, Entry]:
        """The entries behind the matches of an index, for those that pass the filter."""
        column = select(self._access, where).text
        return {
            row[3]: self._entry(row)
            for batch in batches(texts)
            for row in self._select(where, f"{column} IN ({marks(batch)})", batch)
        }

    def count(self, where: EntryFilter) -> int:
        if counts_table(where):
            return sum(self.count_by("kind", where).values())
        texts, parameters = select_texts(self._access, where)
        return int(self._rows(f"SELECT COUNT(*) FROM ({texts}) e", parameters)[0][0])

    def count_up_to(self, where: EntryFilter, most: int) -> int:
        """A count whose cost doesn't grow with the store."""
        chosen = select(self._access, where)
        some = f"SELECT 1 FROM {chosen.tables} WHERE {chosen.condition} LIMIT ?"
        return int(self._rows(f"SELECT COUNT(*) FROM ({some}) e", [*chosen.parameters, most])[0][0])

    def count_by(
        self, field: Literal["kind", "status", "topic", "project", "session"], where: EntryFilter
    ) -> dict[Any, int]:
        chosen = select(self._access, where)
        kept = counts_table(where, field)
        counted = f"SUM(e.entries) FROM {kept} e" if kept else f"COUNT(*) FROM {chosen.tables}"
        rows = self._rows(
            f"SELECT e.{field}, {counted} WHERE {chosen.condition} GROUP BY 1 ORDER BY 1",
            chosen.parameters,
        )
        return {row[0]: int(row[1]) for row in rows}

    def derived_from(self, entry_id: str) -> list[Entry]:
        """The entries made directly from this one, of any status."""
        made_from = "e.key IN (SELECT entry FROM derivations WHERE workspace = ? AND source = ?)"
        return self._entries(EVERY_ENTRY, made_from, [self._workspace, entry_id])

    def _entries(self, where: EntryFilter, tail: str, parameters: Sequence[Any]) -> list[Entry]:
        return [self._entry(row) for row in self._select(where, tail, parameters)]

    def _select(self, where: EntryFilter, tail: str, parameters: Sequence[Any]) -> list[Row]:
        chosen = select(self._access, where)
        return self._rows(
            f"SELECT v.details, t.content, e.key, t.key FROM {chosen.tables}"
            f" JOIN versions v ON v.key = {chosen.version} JOIN texts t ON t.key = {chosen.text}"
            f" WHERE {chosen.condition} AND {tail}",
            [*chosen.parameters, *parameters],
        )

    def _entry(self, row: Row) -> Entry:
        return seen_by(self._access.person, load(Entry, row[0], content=row[1]))
