"""`search_memories`."""

from typing import Annotated

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Choice, Name, Query
from carryover.compat.declaring import CamelArguments, Fraction
from carryover.compat.exovault.memories import KINDS, TYPES, MemoryType, brief, has_expired, whole
from carryover.compat.exovault.vaults import VaultId, in_vault
from carryover.compat.looking import best_matches, listed, shared_terms
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidArgument
from carryover.model.filters import EntryFilter
from carryover.model.limits import RECALL_RESULTS
from carryover.model.records import Entry
from carryover.model.replies import ROWS_CHARS, Reply, compact, fitting
from carryover.model.retrieved import Retrieved

_TopK = Annotated[int, Field(ge=1, le=RECALL_RESULTS), NUMBER]
_Days = Annotated[float, Field(ge=1, le=365), NUMBER]

_THRESHOLD = 0.4
_COMPACT_CHARS = 200
_ROW_OVERHEAD = 500
_IGNORED = "Accepted, and has no effect."


class SearchArguments(CamelArguments):
    """Search saved memories by meaning and by keyword, before you ask the user something they may
    have said or decide something again. Changes nothing. Returns memories, best first; don't guess
    from one whose score is under 0.5, and check one marked possiblyStale before relying on it.
    """

    effects = Effects(read_only=True)

    query: Query | None = Field(None, description="A question or a few words.")
    entity: Name | None = Field(None, description="List this entity's memories, not the query's.")
    top_k: _TopK = Field(10, description="Default 10.")
    threshold: Fraction | None = Field(
        None, description="The lowest score to return. Default: 0.4, or any shared keyword."
    )
    vault_id: VaultId = None
    memory_type: Choice[MemoryType] | None = Field(None, description="Only this type.")
    include_archived: bool = Field(False, description="Also replaced, closed and expired ones.")
    compact: bool = Field(False, description="Only 200 characters of each, and no details.")
    decay_half_life: _Days | None = Field(None, description=_IGNORED)
    diversity: Fraction | None = Field(None, description=_IGNORED)


def search(context: Context, given: SearchArguments) -> Reply:
    if not (given.query or given.entity):
        raise InvalidArgument("query is required, unless you give an entity.")
    scoped = in_vault(context, given.vault_id)
    context.catch_up()
    with scoped.read() as work:
        # With no vault named or configured, the search spans them all.
        where = (EntryFilter() if scoped is context else work.applying)._replace(
            kinds=KINDS[given.memory_type] if given.memory_type else list(TYPES),
            statuses=None if given.include_archived else ["active"],
        )
        return _by_entity(work, given, where) if given.entity else _by_query(work, given, where)


def _by_entity(work: Work, given: SearchArguments, where: EntryFilter) -> Reply:
    wanted = (given.entity or "").casefold()

    def keep(entry: Entry) -> bool:
        return wanted in map(str.casefold, entry.entities) and _is_shown(work, given, entry)

    entries = listed(work, where, "newest", keep, given.top_k)
    return _reply("entity", [_row(work, given, entry, len(entries)) for entry in entries])


def _by_query(work: Work, given: SearchArguments, where: EntryFilter) -> Reply:
    query = given.query or ""
    found = best_matches(work, query, where, lambda e: _is_shown(work, given, e), given.top_k)
    hits = [hit for hit in found.rows if _is_close(hit, query, given.threshold)]
    rows = [
        _row(work, given, hit.entry, len(hits)) | {"score": round(hit.confidence, 3)}
        for hit in hits
    ]
    by_keyword = sum(shared_terms(query, hit.entry) > 0 for hit in hits)
    return _reply(
        "hybrid" if found.by_meaning else "keyword",
        rows,
        len(hits) if found.by_meaning else 0,
        by_keyword,
    )


def _is_shown(work: Work, given: SearchArguments, entry: Entry) -> bool:
    return given.include_archived or not has_expired(work, entry)


def _is_close(hit: Retrieved, query: str, threshold: float | None) -> bool:
    if threshold is not None:
        return hit.confidence >= threshold
    return hit.confidence >= _THRESHOLD or shared_terms(query, hit.entry) > 0


def _row(work: Work, given: SearchArguments, entry: Entry, rows: int) -> Reply:
    if given.compact:
        return brief(work, entry, _COMPACT_CHARS)
    return whole(work, entry, max(_COMPACT_CHARS, ROWS_CHARS // (2 * rows) - _ROW_OVERHEAD))


def _reply(mode: str, rows: list[Reply], by_meaning: int = 0, by_keyword: int = 0) -> Reply:
    shown = fitting(rows)
    is_cut = len(shown) < len(rows)
    return {
        "searchMode": mode,
        "memories": shown,
        "semanticMatchCount": by_meaning,
        "blindIndexMatchCount": by_keyword,
        "graphExpansionCount": 0,
        "unitsUsed": 0,
    } | compact(hint=is_cut and "More matched than a reply holds. Use compact, or narrow it.")
