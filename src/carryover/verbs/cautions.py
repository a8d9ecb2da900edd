"""The fields by which a reply's row says how far to trust its entry."""

from carryover.entries.ranking import Rivals
from carryover.entries.trust import Trust
from carryover.git.sources import is_url
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, day
from carryover.text.freshness import age_days, last_checked, shelf_of
from carryover.text.quoting import preview

STALE_WARNING = "Check a possibly_stale row before using it, or say that it may be out of date."

_LISTED = 5
_REFERENCE_CHARS = 200


def cautions(trust: Trust, entry: Entry, rivals: Rivals | None) -> Reply:
    """Nothing, for an entry that applies here and that nothing disputes."""
    newer, older = rivals or Rivals()
    unmerged = trust.is_unmerged(entry)
    findings = [
        (preview(source.reference, _REFERENCE_CHARS), finding)
        for source, finding in trust.findings(entry)
    ]
    unchecked = (
        name for name, found in findings if found.state == "unchecked" and not is_url(name)
    )
    return compact(
        conflicts_with=[short_id(other) for other in (*newer, *older)[:_LISTED]],
        caution=newer and "A newer entry disagrees, so this one may be history.",
        branch=unmerged and entry.branch,
        unmerged=unmerged,
        temporal=entry.temporal == "historical" and entry.temporal,
        sources=[name for name, _ in findings[:_LISTED]],
        sources_moved_to=[found.path for _, found in findings if found.path][:_LISTED],
        sources_unchecked=list(unchecked)[:_LISTED],
    )


def staleness_fields(trust: Trust, entry: Entry) -> Reply:
    stale = trust.staleness(entry)
    if stale is None:
        return {}
    shelf = shelf_of(entry)
    return compact(
        reason=stale.reason,
        next_step=stale.next_step,
        age_days=age_days(entry, trust.now),
        last_verified=day(last_checked(entry, trust.now)),
        shelf_life=shelf.life,
    ) | {"shelf_inferred": shelf.inferred}


def as_stale(trust: Trust, entry: Entry, row: Reply) -> Reply | None:
    """The row as `possibly_stale` has it, if it belongs there."""
    fields = staleness_fields(trust, entry)
    if not fields:
        return None
    return {"last_known" if name == "content" else name: v for name, v in row.items()} | fields


def standing(trust: Trust, entry: Entry) -> Reply:
    """All that is known against an entry that is read by its id."""
    if entry.status != "active":
        return {}
    shelf, stale = shelf_of(entry), trust.staleness(entry)
    noted = cautions(trust, entry, Rivals(older=[other.id for other in trust.rivals(entry)]))
    # The entry's own row lists all its sources.
    noted.pop("sources", None)
    return noted | compact(
        shelf_life=shelf.life,
        shelf_inferred=shelf.inferred,
        shelf_reason=shelf.reason,
        possibly_stale=stale and stale.reason,
        next_step=stale and stale.next_step,
    )
