"""What the user has decided since a backup, which restoring it must not undo."""

from carryover.admin.keys import REVOKED
from carryover.entries.erase import Erasure, erase, repeat_cuts
from carryover.entries.purge import FORGOTTEN_GROUPS, OWED
from carryover.spaces.restore import keep_memberships
from carryover.store.protocol import Carry
from carryover.store.records.access import EVERYWHERE
from carryover.store.transaction import Transaction


def _keep_keys(present: Transaction, restored: Transaction) -> None:
    for digest, key in present.keys.by_digest().items():
        restored.keys.delete(key.name)
        restored.keys.add(key, digest)
    restored.state.adopt(present.state, REVOKED)
    for digest, key in restored.keys.by_digest().items():
        if restored.state.get(REVOKED, digest):
            restored.keys.delete(key.name)


def _keep_modes(present: Transaction, restored: Transaction) -> None:
    for folder, mode in present.projects.folder_modes().items():
        restored.projects.set_folder_mode(folder, mode)
    for project in present.projects.all():
        old = restored.projects.get(project.id)
        if project.mode != (old.mode if old else "on"):
            restored.projects.save(
                (old or project)._replace(mode=project.mode, isolated_by=project.isolated_by)
            )


def _keep_entries_forgotten(present: Transaction, restored: Transaction) -> None:
    tombstones = present.erasure.tombstones()
    erase(restored, Erasure([tombstone.entry for tombstone in tombstones]))
    for tombstone in tombstones:
        restored.erasure.add_tombstone(tombstone)
    restored.state.adopt(present.state, OWED)


def _keep_groups_forgotten(present: Transaction, restored: Transaction) -> None:
    """A backup that has the note of one was made later, so what it holds is to stay."""
    present, restored = present.seen_from(EVERYWHERE), restored.seen_from(EVERYWHERE)
    for group in restored.state.adopt(present.state, FORGOTTEN_GROUPS).values():
        erasure = Erasure(**group)
        theirs = restored.for_person(erasure.person).entries
        held = theirs.find(where) if (where := erasure.filter()) else []
        # An entry that was moved out beforehand was not forgotten, and needs its place back.
        if not any(present.entries.get(entry.id) for entry in held):
            erase(restored, erasure._replace(entries=[entry.id for entry in held]))


# Apart, so that each is kept whose records a damaged store can still give.
DECISIONS: tuple[Carry, ...] = (
    _keep_keys,
    _keep_modes,
    keep_memberships,
    repeat_cuts,
    _keep_entries_forgotten,
    _keep_groups_forgotten,
)
