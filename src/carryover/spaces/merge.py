"""Which of an entry's fields travel, and what two changes to one entry come to. No I/O."""

from typing import Any

from carryover.entries.membership import Space
from carryover.model.people import WORDING, author_of, is_restated
from carryover.model.records import Entry
from carryover.spaces.format import EntryOp, Fields, TeamFields
from carryover.text.scrubber import Scrubber

_STRONGER_LAST = ("active", "done", "superseded", "retracted")


def carried(space: Space) -> tuple[str, ...]:
    """The fields that are written in an operation as they are."""
    return tuple((Fields if space.personal else TeamFields).model_fields)


def compared(space: Space) -> tuple[str, ...]:
    """The fields in which a change is news to the space."""
    return (*carried(space), "topic", *(["project"] if space.personal else []))


def differ(one: Entry, other: Entry, fields: tuple[str, ...]) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in fields)


def taking(entry: Entry, source: Entry, fields: tuple[str, ...]) -> Entry:
    return entry._replace(**{name: getattr(source, name) for name in fields})


def fits(space: Space, kind: str) -> bool:
    return kind not in (("turn",) if space.personal else ("turn", "preference", "episode"))


def stays_home(space: Space, entry: Entry) -> str | None:
    """Why an entry is not for this space, as the name of a count, whatever its topic."""
    if not fits(space, entry.kind):
        return f"{entry.kind}s"
    if entry.role == "commit":
        return "commits"
    if space.personal:
        return None
    if entry.role:
        # Consolidation writes from everything that the user has saved.
        return "consolidated"
    if entry.origin in ("captured", "distilled") and not entry.verified:
        return "unreviewed_captures"
    if entry.origin.startswith("team:") and entry.origin != space.origin:
        return "from_other_spaces"
    return None


def stated(space: Space, op: EntryOp, onto: Entry) -> Entry:
    """An entry with what an operation says, and the rest as it was."""
    values: dict[str, Any] = {name: getattr(op.entry, name) for name in carried(space)}
    # The store scrubs neither, since on this machine no user writes them.
    values |= {
        name: Scrubber().text(values[name]) for name in ("origin", "commit") if values.get(name)
    }
    return onto._replace(**values)


def attributed(space: Space, entry: Entry, before: Entry | None, by: str | None) -> Entry:
    """What a teammate writes, rewords, widens or revives is theirs: not a rule, and not pinned."""
    if space.personal:
        return entry
    theirs = entry._replace(origin=space.origin, pinned=False, role=None)
    if before is None or differ(entry, before, WORDING):
        return theirs._replace(by=by or "a teammate", quote=None)
    if is_restated(entry, before):
        return theirs._replace(by=author_of(entry, by) or by)
    return entry


def reworded_apart(base: Entry | None, mine: Entry, theirs: Entry) -> bool:
    """Whether both sides reworded the same part, each in its own way."""
    return any(
        getattr(mine, name) != getattr(theirs, name)
        and (
            base is None or getattr(base, name) not in (getattr(mine, name), getattr(theirs, name))
        )
        for name in WORDING
    )


def merged(base: Entry, mine: Entry, theirs: Entry, fields: tuple[str, ...]) -> Entry:
    """Their version, with each change that was made here since the two parted."""
    changes = {
        name: _field(name, getattr(base, name), getattr(mine, name), getattr(theirs, name))
        for name in fields
        if getattr(mine, name) != getattr(base, name)
    }
    return theirs._replace(**changes)


def _field(name: str, base: Any, mine: Any, theirs: Any) -> Any:
    if theirs == base:
        return mine
    if type(mine) is tuple and name != "sources":
        dropped = set(base) - (set(mine) & set(theirs))
        return tuple(item for item in dict.fromkeys((*theirs, *mine)) if item not in dropped)
    if name == "repeated" and mine and theirs:
        return max(mine, theirs)
    if name == "status":
        return max(mine, theirs, key=_STRONGER_LAST.index)
    return mine
