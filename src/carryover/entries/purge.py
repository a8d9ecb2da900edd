"""Clearing erased entries from the store's bytes and from its backups.

That can only follow the erasure's commit, so the commit notes the debt. If the process is killed in
between, the next `forget`, sync or server pays it.
"""

from collections.abc import Sequence
from contextlib import suppress

from carryover.entries.context import Context
from carryover.entries.erase import Erasure, erase, repeat_cuts
from carryover.model.codec import pack
from carryover.model.errors import StoreError
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import new_id
from carryover.store.records.access import EVERYWHERE
from carryover.store.transaction import Transaction
from carryover.system.hook_files import folder_of
from carryover.system.whole_files import discard
from carryover.text.sameness import fingerprint

OWED = "purges owed"
# Entries leave tombstones. This is the like for a topic, session or project.
FORGOTTEN_GROUPS = "groups forgotten"


def owe_purge(tx: Transaction, entry_ids: Sequence[str]) -> None:
    tx.state.put(OWED, new_id(), list(entry_ids))


def note_group(tx: Transaction, erasure: Erasure) -> None:
    """So that restoring a backup that `forget` couldn't reach doesn't bring it back."""
    if erasure.filter():
        group = Erasure((), erasure.topic, erasure.session, erasure.project, person=tx.person)
        tx.state.put(FORGOTTEN_GROUPS, new_id(), pack(group))


def purge(context: Context, erasure: Erasure | None = None, texts: Sequence[str] = ()) -> list[str]:
    """Clear what is owed, and `erasure` with its texts. Returns where some may remain."""
    with context.read_everywhere() as work:
        owed = work.tx.state.latest(OWED)
    if erasure is None and not owed:
        return []
    erasure = erasure or Erasure()
    entries = {*erasure.entries, *(entry for entry_ids in owed.values() for entry in entry_ids)}
    everything = erasure._replace(entries=sorted(entries))

    def clear(backup: Transaction) -> None:
        with context.read_everywhere() as work:
            repeat_cuts(work.tx, backup)
        theirs = backup.seen_from(EVERYWHERE).for_person(erasure.person)
        strays = _strays(context, theirs, everything, texts)
        erase(backup, everything._replace(entries=[*everything.entries, *strays]))
        if erasure.person:
            # What is owed may be anyone's.
            erase(backup, Erasure(everything.entries))

    # It holds no text, but it could confirm a guess at a word.
    discard(folder_of(context.config.home, "cues"))
    left = context.store.purge(context.workspace, clear)
    # A store that was busy or full is tried again. An unreadable backup would be tried for ever.
    if owed and context.store.location not in left:
        with suppress(StoreError), context.write_everywhere() as work:
            for name in owed:
                work.tx.state.delete(OWED, name)
    return left


def _strays(
    context: Context, backup: Transaction, erasure: Erasure, texts: Sequence[str]
) -> list[str]:
    """A backup's entries of that topic or text that the store lacks, as after an undo."""
    filters = [EVERY_ENTRY._replace(fingerprint=mark) for mark in set(map(fingerprint, texts))]
    filters += [EVERY_ENTRY._replace(topics=[erasure.topic])] if erasure.topic else []
    found = {entry.id for where in filters for entry in backup.entries.find(where)}
    with context.read_everywhere() as work:
        stored = work.tx.for_person(None).entries
        return [one for one in found.difference(erasure.entries) if not stored.get(one)]
