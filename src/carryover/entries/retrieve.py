"""Every read that an agent sees comes through here.

Only this knows what applies on the current branch, what may be stale, and which of two entries on
one subject comes first. The store has already hidden other workspaces and isolated projects.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from itertools import combinations, islice

from carryover.entries import past_records
from carryover.entries.context import Work
from carryover.entries.order import newest_first
from carryover.entries.said_since import with_said_since
from carryover.entries.trust import GIT_SECONDS, Trust, is_narrower
from carryover.model.filters import EntryFilter, Order
from carryover.model.records import CLAIMS, Entry
from carryover.model.retrieved import Results, Retrieved
from carryover.search.searcher import Effort

Keep = Callable[[Entry], bool]

# Rows beyond the limit, to take the places of those that rank lower here or are left out.
_SPARE = 3
_DEEPER = (200, 2_000)
_PAGE = 500
# Strong matches are counted among the first few rows, and among more if half of those are.
_COUNTED = (6, 50)
# Imported entries were never compared on the way in, so the leading rows are compared now.
_COMPARED = 8
_ECHO = 0.8
_AHEAD = 2
# Of two look-alikes saved in one sitting, the later needs this share of the other's score to lead.
_SITTING, _NEARLY_AS_GOOD = timedelta(hours=1), 0.9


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
    echoes: bool = False,
    git_seconds: float = GIT_SECONDS,
) -> Results:
    """The best entries for a question, of which `queries` are phrasings.

    `least` is the lowest bearing wanted. `keep` is for a condition that a filter can't state:
    the search goes deeper while it turns too many away. `echoes` keeps a bullet that only repeats
    its source.
    """
    if where.roles is None and past_records.has_commits(work, where):
        # Apart, or thousands of commits would take the places of memories among the candidates.
        find = partial(search, work, queries, limit=limit, least=least, keep=keep)
        memories = find(past_records.without_commits(where), effort=effort, git_seconds=git_seconds)
        commits = find(where._replace(roles=["commit"]), effort="fast", git_seconds=0)
        return past_records.with_commits(memories, commits.rows, limit)
    trust = Trust(work, where.as_of, git_seconds)
    for depth in (limit + _SPARE, *(deeper for deeper in _DEEPER if deeper > limit + _SPARE)):
        found = work.context.searcher.search(
            work.tx, queries, where, limit=depth, effort=effort, now=where.as_of or work.now
        )
        sure = [row for row in found.rows if row.bearing >= least]
        rows = list(_applying(trust, where, sure if echoes else _without_echoes(sure), keep))
        if keep is _any or len(rows) >= limit or len(sure) < len(found.rows) or not found.has_more:
            break
    rows = _merged_first(trust, past_records.outcomes_first(rows))
    rows = _newer_first(work, trust, rows, where, keep, _COMPARED)
    shown = _shown(work, trust, where, rows[:limit])
    return found._replace(rows=shown, has_more=found.has_more or len(rows) > limit)


def count_strong(work: Work, queries: Sequence[str], where: EntryFilter) -> int:
    """For matches that a reply only tells of."""
    for depth in _COUNTED:
        found = work.context.searcher.search(
            work.tx, queries, where, limit=depth, effort="fast", now=where.as_of or work.now
        )
        strong = [row for row in found.rows if row.strong]
        if 2 * len(strong) < depth or not found.has_more:
            break
    return len([*_applying(Trust(work, where.as_of, 0), where, _without_echoes(strong), _any)])


def listed(
    work: Work,
    where: EntryFilter,
    order: Order,
    limit: int,
    *,
    keep: Keep = _any,
    git_seconds: float = GIT_SECONDS,
) -> list[Retrieved]:
    """The first entries in an order, but each behind any newer one that may replace it."""
    trust = Trust(work, where.as_of, git_seconds)
    entries = _in_order(work, where, order, min(limit + _SPARE, _PAGE))
    rows = list(islice(_applying(trust, where, map(Retrieved, entries), keep), limit))
    return _shown(work, trust, where, _newer_first(work, trust, rows, where, keep)[:limit])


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
    pairs = _Pairs(work, trust, rows, 0)
    return [trust.checked(pairs.marked(row)) for row in rows]


def _shown(work: Work, trust: Trust, where: EntryFilter, rows: list[Retrieved]) -> list[Retrieved]:
    checked = [trust.checked(row) for row in rows]
    return checked if where.as_of else with_said_since(work, checked)


def _in_order(work: Work, where: EntryFilter, order: Order, page: int) -> Iterator[Entry]:
    """The pages grow, as the first is usually enough."""
    offset = 0
    while True:
        entries = work.tx.entries.find(where, order, page, offset)
        yield from entries
        if len(entries) < page:
            return
        offset, page = offset + page, min(4 * page, _PAGE)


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
    """An unmerged branch's rows follow the others' that bear on the question as much."""
    here, unmerged = list[Retrieved](), list[Retrieved]()
    for row in rows:
        (unmerged if trust.is_unmerged(row.entry) else here).append(row)
    cut = max((place for place, row in enumerate(here, 1) if row.bears), default=0)
    close, far = [r for r in unmerged if r.bears], [r for r in unmerged if not r.bears]
    return [*here[:cut], *close, *here[cut:], *far]


class _Pairs:
    """The unjudged pairs that some rows are in: those noted in saving, and conflicts among them."""

    def __init__(self, work: Work, trust: Trust, rows: Sequence[Retrieved], compared: int) -> None:
        entries = [row.entry for row in rows]
        trust.read_pairs(entries)
        pairs = [(entry, other) for entry in entries for other in trust.unjudged(entry)]
        found = _conflicts_among(trust, entries[:compared])
        noted = [(a, b) for a, b in pairs if a.id in b.conflicts_with or b.id in a.conflicts_with]
        self._conflicts = {frozenset((a.id, b.id)) for a, b in (*noted, *found)}
        self._pairs = {frozenset((a.id, b.id)) for a, b in (*pairs, *found)}
        self.entries = newest_first(work.tx, (e for pair in (*pairs, *found) for e in pair))

    def marked(self, row: Retrieved) -> Retrieved:
        entry, ids = row.entry, [one.id for one in self.entries]
        if entry.id not in ids:
            return row
        others = [one for one in self.entries if frozenset((one.id, entry.id)) in self._pairs]
        later = ids[: ids.index(entry.id)]
        # The narrower wins where it applies, however old it is.
        newer = [one.id for one in others if one.id in later and not is_narrower(entry, one)]
        return row._replace(
            newer=newer,
            older=[one.id for one in others if one.id not in newer],
            conflicts=[o.id for o in others if frozenset((o.id, entry.id)) in self._conflicts],
            narrower=[one.id for one in others if is_narrower(one, entry)],
        )


def _conflicts_among(trust: Trust, entries: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    claims = [entry for entry in entries if entry.kind in CLAIMS]
    pairs = [pair for pair in combinations(claims, 2) if not _were_compared(*pair)]
    if not pairs:
        return []
    # Its patterns are slow to compile, and a hook seldom has two rows.
    from carryover.entries.conflicts import in_conflict

    return [pair for pair in pairs if in_conflict(*pair) and trust.may_conflict(*pair)]


def _were_compared(one: Entry, other: Entry) -> bool:
    """`learn` compares a new entry with those of its project that are stored already."""
    is_learned = one.origin == other.origin == "own" and not (one.external_id or other.external_id)
    return is_learned and one.project == other.project and one.at != other.at


def _newer_first(
    work: Work,
    trust: Trust,
    rows: list[Retrieved],
    where: EntryFilter,
    keep: Keep,
    compared: int = 0,
) -> list[Retrieved]:
    """Put the newer or narrower of a pair ahead, even if it was not among the rows."""
    pairs = _Pairs(work, trust, rows, compared)
    if not pairs.entries:
        return rows
    found = {row.entry.id: row for row in rows}
    absent = [one.id for one in pairs.entries if one.id not in found]
    ids = [one for one in absent if where.ids is None or one in where.ids]
    # What replaces a rule may have been saved as a fact, or under another topic.
    is_claims = where.kinds and set(where.kinds) <= set(CLAIMS)
    wider = where._replace(ids=ids, topics=None, kinds=CLAIMS if is_claims else where.kinds)
    passing = {*found, *(work.tx.entries.numbers(wider) if ids else ())}
    wanted = (entry for entry in pairs.entries if entry.id in passing and keep(entry))
    allowed = {entry.id: entry for entry in wanted if not trust.is_unmerged(entry)}
    ordered: dict[str, Retrieved] = {}

    def place(row: Retrieved, behind: frozenset[str]) -> None:
        row = pairs.marked(row)
        others = [allowed[one] for one in (*row.narrower, *row.newer) if one in allowed]
        for ahead in _likeliest(row, others, found, is_brought=bool(behind)):
            if ahead.id not in ordered and ahead.id not in behind:
                # It answers whatever the entry that it may replace would have.
                own = found.get(ahead.id) or Retrieved(ahead, score=row.score)
                place(own.as_sure_as(row), behind | {row.entry.id})
        ordered.setdefault(row.entry.id, row)

    for row in rows:
        place(row, frozenset())
    return list(ordered.values())


def _likeliest(
    row: Retrieved, others: list[Entry], found: Mapping[str, Retrieved], *, is_brought: bool
) -> list[Entry]:
    """Which go ahead of a row. Were it all of them, and all of theirs, they would bury it."""
    if not others:
        return []
    from carryover.text.changes import tells_of_change

    sure = (*row.conflicts, *row.narrower)
    others = [o for o in others if o.id in sure or _may_lead(found.get(o.id) or Retrieved(o), row)]
    likely = [o for o in others if o.id in sure or tells_of_change(o.content, row.entry.content)]
    if likely or is_brought or not others:
        return sorted(likely, key=lambda one: one.id not in sure)[:_AHEAD]
    return [min(others, key=lambda one: [*found, one.id].index(one.id))]


def _may_lead(later: Retrieved, row: Retrieved) -> bool:
    """What is saved in one sitting seldom replaces itself without saying so."""
    from carryover.text.changes import overturns, tells_of_change

    one, other = later.entry, row.entry
    if not (one.last_said and other.last_said and one.session == other.session):
        return True
    return (
        abs(one.last_said - other.last_said) > _SITTING
        or later.score >= _NEARLY_AS_GOOD * row.score
        or (
            tells_of_change(one.content, other.content) and (later.strong or overturns(one.content))
        )
    )
