"""Reading the files of a space that are new or changed, and taking in what they say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from carryover.entries.context import Context, Work
from carryover.entries.membership import Space, find_space
from carryover.entries.topic_edits import keep_newest_map
from carryover.model.filters import EntryFilter
from carryover.spaces import merge
from carryover.spaces.clone import Clone, File
from carryover.spaces.details import Details
from carryover.spaces.format import (
    LARGEST_FILE,
    EntryOp,
    ForgetOp,
    LinkOp,
    Operation,
    TopicOp,
    is_operations_file,
    read_operations,
)
from carryover.spaces.git import Deadline, Unsynced
from carryover.spaces.ledger import Ledger, Progress, rank
from carryover.spaces.places import restrictions
from carryover.spaces.receive import Arrival, Receiver, Tally

# Few enough that an agent's own write never waits long for its turn.
_RECORDS_A_TRANSACTION = 200


class Inbox:
    """The operations of some files, by what they are about."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.entries = defaultdict[str, list[Arrival]](list)
        self.forgotten: dict[str, str] = {}
        self.details: list[tuple[TopicOp | LinkOp, str]] = []
        self.versions: set[str] = set()
        self.damaged: dict[str, str] = {}

    def read(self, path: str, data: bytes) -> None:
        operations, problem = read_operations(data)
        unfit = sum(not self._add(operation, path) for operation in operations)
        if problem or unfit:
            self.damaged[path] = problem or f"Skipped {unfit:,} of a kind that has no place here."

    def _add(self, op: Operation, path: str) -> bool:
        if isinstance(op, ForgetOp):
            self.forgotten[op.id] = path
            return True
        if isinstance(op, TopicOp | LinkOp):
            if not self._space.personal:
                return False
            self.details.append((op, path))
        elif isinstance(op, EntryOp) and not self._fits(op):
            return False
        else:
            self.entries[op.id].append(Arrival(op, path))
        self.versions.add(op.version)
        return True

    def _fits(self, op: EntryOp) -> bool:
        return merge.fits(self._space, op.entry.kind) and bool(self._space.personal or op.topic)


class Reader:
    def __init__(self, context: Context, space: Space, clone: Clone, deadline: Deadline) -> None:
        self._context, self._space, self._clone, self._deadline = context, space, clone, deadline
        self.tally = Tally()

    def take_in(self, tip: Sequence[File]) -> None:
        """Files count as read only at the end. If it is cut short, the next sync does it again."""
        with self._context.read_everywhere() as work:
            epoch = work.tx.log.cursor().epoch
            stored = progress = Ledger(work.tx, self._space).progress()
            if progress.restrictions != (now := restrictions(work.tx)):
                progress = progress._replace(number=0, seen={}, restrictions=now)
        files = {file.path: file for file in tip if is_operations_file(file.path)}
        unread = {
            path: file for path, file in files.items() if progress.seen.get(path) != file.blob
        }
        blobs = {path: file.blob for path, file in files.items()}
        altered = {path for path, blob in stored.seen.items() if blobs.get(path) != blob}
        if not (unread or altered or progress != stored):
            return
        inbox = self._read(list(unread.values()))
        self._take_entries(inbox)
        self._take_details(inbox)
        damaged = {p: why for p, why in progress.damaged.items() if p in files and p not in unread}
        progress = progress._replace(seen=blobs, damaged=damaged | inbox.damaged)
        self._finish(inbox, altered, progress, epoch)

    def _read(self, files: list[File]) -> Inbox:
        inbox = Inbox(self._space)
        for file in files:
            if file.size > LARGEST_FILE:
                inbox.damaged[file.path] = f"Skipped: over the limit of {LARGEST_FILE:,} bytes."
        for file, data in self._clone.read([file for file in files if file.size <= LARGEST_FILE]):
            self._deadline.check()
            inbox.read(file.path, data)
        return inbox

    def _take_entries(self, inbox: Inbox) -> None:
        groups = [group for name, group in inbox.entries.items() if name not in inbox.forgotten]
        groups.sort(key=_precedence)
        arriving = {*inbox.entries, *inbox.forgotten}
        for start in range(0, len(groups), _RECORDS_A_TRANSACTION):
            with self._writing() as work:
                receiver = Receiver(work, self._space, self.tally, arriving)
                for group in groups[start : start + _RECORDS_A_TRANSACTION]:
                    receiver.take(group)

    def _take_details(self, inbox: Inbox) -> None:
        ordered = sorted(inbox.details, key=lambda item: (item[0].op == "link", rank(item[0])))
        for start in range(0, len(ordered), _RECORDS_A_TRANSACTION):
            with self._writing() as work:
                details = Details(work.tx, self._space)
                for op, file in ordered[start : start + _RECORDS_A_TRANSACTION]:
                    if isinstance(op, TopicOp):
                        details.take_topic(op, file)
                    else:
                        details.take_link(op, file)

    def _finish(self, inbox: Inbox, altered: set[str], progress: Progress, epoch: str) -> None:
        with self._context.write_everywhere() as work:
            if work.tx.log.cursor().epoch != epoch:
                raise Unsynced("busy", "The store was restored meanwhile. Sync again.")
            receiver = Receiver(work, self._space, self.tally, set())
            for entry_id, file in inbox.forgotten.items():
                receiver.forget(entry_id, file)
            self._settle_maps(work)
            ledger = Ledger(work.tx, self._space)
            if altered:
                _resend_lost(ledger, inbox, altered)
            # Lines that went with a tombstone are still in the clone's older commits.
            ledger.advance(**progress._asdict() | {"unpurged": progress.unpurged or bool(altered)})

    def _settle_maps(self, work: Work) -> None:
        """Two devices may each have given a topic its first map. Two edits of one both stay."""
        shared = find_space(work.tx, self._space.name).shared
        for topic in self.tally.topics:
            maps = work.tx.entries.find(EntryFilter(kinds=["map"], topics=[topic], roles=[None]))
            is_theirs_too = self._space.personal or topic in shared
            if len(maps) > 1 and is_theirs_too and not any(one.conflicts_with for one in maps):
                keep_newest_map(work, topic)

    @contextmanager
    def _writing(self) -> Iterator[Work]:
        self._deadline.check()
        with self._context.write_everywhere() as work:
            yield work
            self.tally.redacted += work.tx.redacted


def _precedence(group: list[Arrival]) -> tuple[int, bool]:
    """A conflict copy comes after its original, and a derivative after its retired source."""
    last = max((arrival.op for arrival in group), key=rank)
    if not isinstance(last, EntryOp):
        return 0, False
    return len(last.split_from), last.entry.status == "active"


def _resend_lost(ledger: Ledger, inbox: Inbox, altered: set[str]) -> None:
    """Whoever still has what a damaged or deleted file held sends it again."""
    for key, standing in ledger.standings():
        is_there = key.id in inbox.forgotten or standing.version in inbox.versions
        if standing.file in altered and not is_there:
            ledger.record(key, standing._replace(file=None))
            ledger.wait([key])
