"""What was saved without the user's asking, and that they have not yet kept or corrected."""

from carryover.entries.context import Work
from carryover.model.filters import EntryFilter


def unseen(work: Work) -> EntryFilter:
    """Verifying, editing or pinning an entry counts as having seen it."""
    return work.applying._replace(concern="captured", roles=[None], pinned=False)


def count_unseen(work: Work, after: int = 0) -> int:
    """How many `review` would list. With `after`, only those saved since that log number."""
    return work.tx.entries.count(unseen(work)._replace(changed_after=after))
