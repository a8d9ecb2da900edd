"""What was written lately, as context for a run."""

from carryover.briefing.atoms import pool
from carryover.entries.context import Work
from carryover.model.records import Version


def latest_changes(work: Work, limit: int) -> list[Version]:
    """The last version of each entry that changed lately, the newest first. Turns don't count."""
    where = pool(work)._replace(statuses=None, roles=None, with_withheld=True)
    entries = work.tx.entries.find(where, "changed", limit)
    return [work.tx.versions.history(entry.id)[-1] for entry in entries]
