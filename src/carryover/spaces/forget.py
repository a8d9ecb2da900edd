"""Getting forgotten text out of a space, as far as git allows."""

import re
from collections.abc import Collection, Iterator, Sequence

from carryover.entries.context import Context
from carryover.entries.membership import Space, spaces_of
from carryover.spaces.clone import Clone, File, locked
from carryover.spaces.format import (
    LARGEST_FILE,
    ForgetOp,
    LinkOp,
    Unreadable,
    is_operations_file,
    lines_of,
    read_line,
)
from carryover.spaces.git import Unsynced
from carryover.spaces.ledger import Key, Ledger
from carryover.store.transaction import Transaction
from carryover.system.whole_files import discard

_ID = re.compile(rb'"([0-9a-f]{32})"')
_LOCK_SECONDS = 5


def spaces_holding(tx: Transaction, entry_ids: Sequence[str]) -> list[Space]:
    def holds(ledger: Ledger) -> bool:
        return any(ledger.standing(Key("entry", entry_id)) for entry_id in entry_ids)

    return [space for space in spaces_of(tx) if holds(Ledger(tx, space))]


def conflict_copies(tx: Transaction, entry_ids: Collection[str]) -> list[str]:
    """The other wordings of these entries, which edits made apart have split from them."""
    first = {
        key.id: standing.split_from[0]
        for space in spaces_of(tx)
        for key, standing in Ledger(tx, space).standings()
        if standing.split_from
    }
    originals = {first.get(entry_id, entry_id) for entry_id in entry_ids}
    family = originals | {copy for copy, original in first.items() if original in originals}
    return sorted(one for one in family.difference(entry_ids) if tx.entries.get(one))


def clear_clones(context: Context, spaces: Sequence[Space]) -> Iterator[str]:
    """Delete the local clones, which takes no git and no network. Says which copies remain."""
    for space in spaces:
        folder = space.folder(context)
        try:
            with locked(folder, _LOCK_SECONDS):
                is_cleared = discard(folder)
        except (Unsynced, OSError):
            is_cleared = False
        if not is_cleared:
            yield f"The local clone of the space {space.name}, until the next sync."
        others = "your other devices'" if space.personal else "teammates'"
        yield (
            f"The git history of the space {space.name}, for good, and {others} copies "
            "until you and they have synced."
        )


def without(clone: Clone, tip: Sequence[File], ids: Collection[str]) -> dict[str, bytes]:
    """The files that have lines about these records, each with those lines taken out."""
    wanted = {record_id.encode() for record_id in ids}
    files = [file for file in tip if is_operations_file(file.path) and file.size <= LARGEST_FILE]
    changed = {}
    for file, data in clone.read(files if wanted else []):
        lines = lines_of(data)
        kept = [line for line in lines if not _is_about(line, wanted)]
        if len(kept) < len(lines):
            changed[file.path] = b"".join(line + b"\n" for line in kept)
    return changed


def _is_about(line: bytes, ids: set[bytes]) -> bool:
    mentioned = _ID.findall(line)
    if ids.isdisjoint(mentioned):
        return False
    try:
        op = read_line(line)
    except Unreadable:
        return mentioned[0] in ids
    ends = (op.id, op.target) if isinstance(op, LinkOp) else (op.id,)
    return not isinstance(op, ForgetOp) and any(end.encode() in ids for end in ends)
