"""The fields by which a reply's row says how far to trust its entry."""

from datetime import datetime

from carryover.model.ids import short_id
from carryover.model.replies import Reply, compact, day
from carryover.model.retrieved import Retrieved
from carryover.text.freshness import days_named, last_checked, shelf_of
from carryover.text.quoting import preview

STALE_WARNING = "Check a possibly_stale row before using it, or say that it may be out of date."

_LISTED = 5
_REFERENCE_CHARS = 200


def cautions(row: Retrieved) -> Reply:
    """Nothing, for an entry that applies here and that nothing disputes."""
    entry, said = row.entry, row.said_since
    names = [(preview(source.reference, _REFERENCE_CHARS), source) for source in row.sources]
    return compact(
        conflicts_with=[short_id(other) for other in row.conflicts[:_LISTED]],
        newer=row.newer and short_id(row.newer[0]),
        narrower=row.narrower and short_id(row.narrower[0]),
        caution=_caution(row),
        said_since=said
        and {"entry_id": short_id(said.turn), "content": said.content, "added": day(said.at)},
        days={one.words: one.day.isoformat() for one in days_named(entry)[:_LISTED]},
        branch=row.unmerged and entry.branch,
        unmerged=row.unmerged,
        temporal=entry.temporal == "historical" and entry.temporal,
        sources=[name for name, _ in names[:_LISTED]],
        sources_moved_to=[source.moved_to for _, source in names if source.moved_to][:_LISTED],
        sources_unchecked=[name for name, source in names if source.unchecked][:_LISTED],
    )


def _caution(row: Retrieved) -> str | None:
    if row.narrower:
        return "A narrower entry wins where it applies."
    if set(row.newer) & set(row.conflicts):
        return "A newer entry disagrees, so this one may be history."
    return "A newer entry may have replaced this one." if row.newer else None


def staleness_fields(row: Retrieved, now: datetime) -> Reply:
    if row.stale is None:
        return {}
    shelf = shelf_of(row.entry)
    return compact(
        reason=row.stale.reason,
        next_step=row.stale.next_step,
        age_days=row.stale.age_days,
        last_verified=day(last_checked(row.entry, now)),
        shelf_life=shelf.life,
    ) | {"shelf_inferred": shelf.inferred}


def standing(row: Retrieved) -> Reply:
    """All that is known against an entry that is read by its id."""
    if row.entry.status != "active":
        return {}
    shelf, noted = shelf_of(row.entry), cautions(row)
    # The entry's own row lists all its sources.
    noted.pop("sources", None)
    return noted | compact(
        shelf_life=shelf.life,
        shelf_inferred=shelf.inferred,
        shelf_reason=shelf.reason,
        possibly_stale=row.stale and row.stale.reason,
        next_step=row.stale and row.stale.next_step,
    )
