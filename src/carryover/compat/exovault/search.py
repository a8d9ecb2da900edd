"""`search_memories`."""

from datetime import datetime, timedelta
from itertools import accumulate
from typing import Annotated

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Choice, Name, Query
from carryover.compat.declare import CamelArguments, Fraction
from carryover.compat.exovault.memories import KINDS, TYPES, MemoryType, brief, details, has_expired
from carryover.compat.exovault.vaults import VaultId, in_vault, vault_id
from carryover.memory import Memory
from carryover.model.errors import InvalidArgument
from carryover.model.filters import EntryFilter
from carryover.model.limits import RECALL_RESULTS
from carryover.model.records import Entry
from carryover.model.replies import ROWS_CHARS, Reply, compact, fitting
from carryover.model.retrieved import Retrieved
from carryover.text.sameness import content_words

_TopK = Annotated[int, Field(ge=1, le=RECALL_RESULTS), NUMBER]
_Days = Annotated[float, Field(ge=1, le=365), NUMBER]

_THRESHOLD = 0.4
_COMPACT_CHARS = 200
_ROW_OVERHEAD = 500
_COMPARED_CHARS = 1_000
_PLACE_COST = 0.1
_AGELESS_IMPORTANCE = 4
# The most of its relevance that age takes from a memory. Unless the caller asks for it, age only
# decides between near equals: any more, and the right answer leads less often.
_DECAY_ASKED, _DECAY_UNASKED = 0.7, 0.1


class SearchArguments(CamelArguments):
    """Search saved memories by meaning and by keyword, before you ask the user something they may
    have said or decide something again. Changes nothing. Returns memories, best first; don't guess
    from one whose score is under 0.5, and check one with possiblyStale or a warning before relying
    on it.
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
    decay_half_life: _Days = Field(
        30, description="Favours recent memories: the days in which recency halves."
    )
    diversity: Fraction = Field(
        0.7, description="1 orders by relevance alone; less favours unlike memories. Default 0.7."
    )


def search(memory: Memory, given: SearchArguments) -> Reply:
    if not (given.query or given.entity):
        raise InvalidArgument("query is required, unless you give an entity.")
    there, now, query = in_vault(memory, given.vault_id), memory.now(), given.query or ""
    records = there.records
    # With no vault named or configured, the search spans them all.
    where = (EntryFilter() if there is memory else records.caller().applying)._replace(
        kinds=KINDS[given.memory_type] if given.memory_type else list(TYPES),
        statuses=None if given.include_archived else ["active"],
    )

    def keep(entry: Entry) -> bool:
        is_about = not given.entity or given.entity.casefold() in map(str.casefold, entry.entities)
        is_of_type = given.memory_type in (None, TYPES[entry.kind])
        return is_about and is_of_type and (given.include_archived or not has_expired(entry, now))

    def is_close(row: Retrieved) -> bool:
        if given.threshold is not None:
            return row.confidence >= given.threshold
        return row.confidence >= _THRESHOLD or bool(records.terms(query, row.entry))

    def rank(rows: list[Retrieved]) -> list[Retrieved]:
        close = list(filter(is_close, rows))
        # Neither age nor likeness puts a weak match before a strong one.
        strong, weak = [r for r in close if r.strong], [r for r in close if not r.strong]
        ranked = [*_recent_and_varied(strong, given, now), *_recent_and_varied(weak, given, now)]
        return records.with_linked(ranked, where, keep)

    if given.entity:
        return _reply(there, given, "entity", records.listed(where, "newest", given.top_k, keep))
    found = records.search([query], where, given.top_k, keep=keep, rank=rank)
    return _reply(there, given, "hybrid" if found.by_meaning else "keyword", found.rows)


def _recent_and_varied(
    rows: list[Retrieved], given: SearchArguments, now: datetime
) -> list[Retrieved]:
    """Maximal marginal relevance: next is the most relevant row, less its likeness to any above."""
    # Many rows are equally sure to match, and their order tells those apart.
    relevance = [
        sure / (1 + place * _PLACE_COST) * _recency(rows[place].entry, given, now)
        for place, sure in enumerate(accumulate((row.confidence for row in rows), min))
    ]
    best = max(relevance, default=0) or 1
    words = [content_words(row.entry.content[:_COMPARED_CHARS]) for row in rows]
    likeness, chosen = dict.fromkeys(range(len(rows)), 0.0), []

    def worth(place: int) -> float:
        return given.diversity * relevance[place] / best - (1 - given.diversity) * likeness[place]

    while likeness:
        chosen.append(last := max(likeness, key=worth))
        del likeness[last]
        for place in likeness:
            shared = len(words[place] & words[last]) / (len(words[place] | words[last]) or 1)
            likeness[place] = max(likeness[place], shared)
    return [rows[place] for place in chosen]


def _recency(entry: Entry, given: SearchArguments, now: datetime) -> float:
    if entry.importance >= _AGELESS_IMPORTANCE or entry.last_said is None:
        return 1.0
    days = max((now - entry.last_said) // timedelta(days=1), 0)
    most = _DECAY_ASKED if "decay_half_life" in given.model_fields_set else _DECAY_UNASKED
    return 1 - most * (1 - float(0.5 ** (days / given.decay_half_life)))


def _reply(memory: Memory, given: SearchArguments, mode: str, found: list[Retrieved]) -> Reply:
    records = memory.records
    vaults: dict[str | None, str] = {each.id: vault_id(each) for each in records.projects()}
    room = max(_COMPACT_CHARS, ROWS_CHARS // (2 * len(found) or 1) - _ROW_OVERHEAD)
    rows = fitting(
        brief(row, _COMPACT_CHARS if given.compact else room)
        | ({} if given.compact else details(row.entry, vaults.get(row.entry.project)))
        | compact(score=not given.entity and round(row.confidence, 3), relationType=row.link)
        for row in found
    )
    matches = [] if given.entity else [row.entry for row in found if not row.link]
    is_cut = len(rows) < len(found)
    return {
        "searchMode": mode,
        "memories": rows,
        "semanticMatchCount": len(matches) if mode == "hybrid" else 0,
        "blindIndexMatchCount": sum(bool(records.terms(given.query or "", e)) for e in matches),
        "graphExpansionCount": sum(bool(row.link) for row in found),
        "unitsUsed": 0,
    } | compact(hint=is_cut and "More matched than a reply holds. Use compact, or narrow it.")
