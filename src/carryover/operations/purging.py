"""Clearing erased entries from the store's bytes and from its backups.

That can only follow the erasure's commit, so the commit notes the debt. If the process is killed in
between, the next `forget`, sync or server pays it.
"""

from collections.abc import Sequence
from contextlib import suppress

from carryover.domain.errors import StoreError
from carryover.domain.ids import new_id
from carryover.operations.context import Context
from carryover.operations.erasing import Doomed, erase
from carryover.store.transaction import Transaction

_OWED = "purges owed"


def owe_purge(tx: Transaction, entry_ids: Sequence[str]) -> None:
    if entry_ids:
        tx.state.put(_OWED, new_id(), list(entry_ids))


def purge(context: Context, doomed: Doomed | None = None) -> list[str]:
    """Clear what is owed, and `doomed`. Returns the places that may still hold some of it."""
    with context.read_everywhere() as work:
        owed = work.tx.state.latest(_OWED)
    if doomed is None and not owed:
        return []
    doomed = doomed or Doomed()
    entries = {*doomed.entries, *(entry for entry_ids in owed.values() for entry in entry_ids)}
    everything = doomed._replace(entries=sorted(entries))
    left = context.store.purge(context.workspace, context.clock, lambda tx: erase(tx, everything))
    # A store that was busy or full is tried again. An unreadable backup would be tried for ever.
    if owed and context.store.location not in left:
        with suppress(StoreError), context.write_everywhere() as work:
            for name in owed:
                work.tx.state.delete(_OWED, name)
    return left
