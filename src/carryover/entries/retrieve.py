"""Every read that an agent sees comes through here.

Only this knows what applies on the current branch, what may be stale, and which of two entries that
disagree comes first. The store has already hidden other workspaces and isolated projects.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, count, islice

from carryover.entries.context import Work
from carryover.entries.order import newest_first
from carryover.entries.trust import GIT_SECONDS, Trust
from carryover.model.filters import EntryFilter, Order
from carryover.model.records import CLAIMS, Entry
from carryover.model.retrieved import Results, Retrieved
from carryover.search.searcher import Effort

Keep = Callable[[Entry], bool]

# Rows beyond the limit, to take the places of those that rank lower here or are left out.
_SPARE = 3
_DEEPER = (200, 2_000)
_PAGE = 500
# Imported entries were never compared on the way in, so the leading rows are compared now.
_COMPARED = 8
_ECHO = 0.8


def _any(entry: Entry) -> bool:
    return True


def search(
    work: Work,
    queries: Sequence[str],
    where: EntryFilter,
    limit: int,
    *,
    effort: Effort = "best",
    least: float = 0.0,
    keep: Keep = _any,
    git_seconds: float = GIT_SECONDS,
) -> Results:
    """The best entries for a question, of which `queries` are phrasings.

    `least` is the lowest confidence wanted. `keep` is for a condition that a filter can't state:
    the search goes deeper while it turns too many away.
    """
    trust = Trust(work, where.as_of, git_seconds)
    for depth in (limit + _SPARE, *(deeper for deeper in _DEEPER if deeper > limit + _SPARE)):
        found = work.context.searcher.search(
            work.tx, queries, where, limit=depth, effort=effort, now=where.as_of or work.now
        )
        sure = [row for row in found.rows if row.confidence >= least]
        rows = list(_applying(trust, where, _without_echoes(sure), keep))
        if keep is _any or len(rows) >= limit or len(sure) < len(found.rows) or not found.has_more:
            break
    rows = _newer_first(work, trust, _merged_first(trust, rows), where, keep, _COMPARED)
    shown = [trust.checked(row) for row in rows[:limit]]
    return found._replace(rows=shown, has_more=found.has_more or len(rows) > limit)


def listed(
    work: Work,
    where: EntryFilter,
    order: Order,
    limit: int,
    *,
    keep: Keep = _any,
    git_seconds: float = GIT_SECONDS,
) -> list[Retrieved]:
    """The first entries in an order, but each behind any newer one that disagrees with it."""
    trust = Trust(work, where.as_of, git_seconds)
    entries = _in_order(work, where, order, min(limit + _SPARE, _PAGE) if keep is _any else _PAGE)
    rows = list(islice(_applying(trust, where, map(Retrieved, entries), keep), limit))
    return [trust.checked(row) for row in _newer_first(work, trust, rows, where, keep)[:limit]]


def described(
    work: Work,
    entries: Iterable[Entry],
    where: EntryFilter | None = None,
    *,
    git_seconds: float = GIT_SECONDS,
) -> list[Retrieved]:
    """Entries that were asked for by id or by page, so that none is left out or moved."""
    trust = Trust(work, where.as_of if where else None, git_seconds)
    rows = [Retrieved(entry) for entry in entries]
    conflicts = _conflicts(work, trust, rows, 0)
    return [trust.checked(_with_conflicts(row, conflicts)) for row in rows]


def _in_order(work: Work, where: EntryFilter, order: Order, page: int) -> Iterator[Entry]:
    for offset in count(0, page):
        entries = work.tx.entries.find(where, order, page, offset)
        yield from entries
        if len(entries) < page:
            return


def _applying(
    trust: Trust, where: EntryFilter, rows: Iterable[Retrieved], keep: Keep
) -> Iterator[Retrieved]:
    """What a merged branch replaced is retired here, though its status doesn't say so yet."""
    for row in rows:
        if keep(row.entry) and (where.statuses is None or not trust.is_replaced(row.entry)):
            yield row._replace(entry=trust.as_here(row.entry))


def _without_echoes(rows: Sequence[Retrieved]) -> list[Retrieved]:
    """Drop a consolidated entry that only repeats its source, which takes the better place."""
    if not any(row.entry.role and row.entry.derived_from for row in rows):
        return list(rows)
    from carryover.text.sameness import overlap

    found = {row.entry.id: row for row in rows}
    kept: dict[str, Retrieved] = {}
    for row in rows:
        sources = (found[other] for other in row.entry.derived_from if other in found)
        echoed = (s for s in sources if overlap(s.entry.content, row.entry.content) >= _ECHO)
        original = next(echoed, row) if row.entry.role else row
        kept.setdefault(original.entry.id, original)
    return list(kept.values())


def _merged_first(trust: Trust, rows: Sequence[Retrieved]) -> list[Retrieved]:
    """An unmerged branch's strong matches follow the others' strong ones, and so do its weak."""
    here, unmerged = list[Retrieved](), list[Retrieved]()
    for row in rows:
        (unmerged if trust.is_unmerged(row.entry) else here).append(row)
    cut = max((place for place, row in enumerate(here, 1) if row.strong), default=0)
    strong, weak = [r for r in unmerged if r.strong], [r for r in unmerged if not r.strong]
    return [*here[:cut], *strong, *here[cut:], *weak]


class _Conflicts:
    """Which entries disagree with which, and their order in time."""

    def __init__(self, work: Work, pairs: Sequence[tuple[Entry, Entry]]) -> None:
        self._opposed = defaultdict[str, set[str]](set)
        for one, other in pairs:
            self._opposed[one.id].add(other.id)
            self._opposed[other.id].add(one.id)
        self.ids = [e.id for e in newest_first(work.tx, (e for pair in pairs for e in pair))]

    def around(self, entry: Entry) -> tuple[list[str], list[str]]:
        """Those that disagree with it: the newer, and the older."""
        if not (opposed := self._opposed.get(entry.id)):
            return [], []
        place = self.ids.index(entry.id)
        newer, older = self.ids[:place], self.ids[place:]
        return [one for one in newer if one in opposed], [one for one in older if one in opposed]


def _conflicts(work: Work, trust: Trust, rows: Sequence[Retrieved], compared: int) -> _Conflicts:
    """Those that were noted in saving, and any among the first few rows."""
    pairs = [(row.entry, other) for row in rows for other in trust.conflicts(row.entry)]
    claims = [row.entry for row in rows[:compared] if row.entry.kind in CLAIMS]
    if len(claims) > 1:
        # Its patterns are slow to compile, and a hook seldom has two rows.
        from carryover.entries.conflicts import in_conflict

        pairs += [p for p in combinations(claims, 2) if in_conflict(*p) and trust.may_conflict(*p)]
    return _Conflicts(work, pairs)


def _with_conflicts(row: Retrieved, conflicts: _Conflicts) -> Retrieved:
    newer, older = conflicts.around(row.entry)
    return row._replace(newer=newer, older=older) if newer or older else row


def _newer_first(
    work: Work,
    trust: Trust,
    rows: list[Retrieved],
    where: EntryFilter,
    keep: Keep,
    compared: int = 0,
) -> list[Retrieved]:
    """Put the newer of two entries that disagree ahead, even if it was not among the rows."""
    conflicts = _conflicts(work, trust, rows, compared)
    if not conflicts.ids:
        return rows
    found = {row.entry.id: row for row in rows}
    ids = [one for one in conflicts.ids if where.ids is None or one in where.ids]
    wanted = filter(keep, work.tx.entries.find(where._replace(ids=ids)))
    allowed = {entry.id: entry for entry in wanted if not trust.is_unmerged(entry)}
    ordered: dict[str, Retrieved] = {}
    for row in rows:
        for newer in filter(allowed.__contains__, conflicts.around(row.entry)[0]):
            # A correction answers whatever the entry that it corrects would have.
            own = found.get(newer, row._replace(start=0))
            confidence = max(own.confidence, row.confidence)
            ordered.setdefault(newer, own._replace(entry=allowed[newer], confidence=confidence))
        ordered.setdefault(row.entry.id, row)
    return [_with_conflicts(row, conflicts) for row in ordered.values()]
