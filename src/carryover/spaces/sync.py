"""Syncing: fetch, take in, send. Being offline is an outcome to report, not an error."""

from collections.abc import Sequence
from contextlib import suppress

from carryover.entries.context import Context
from carryover.entries.membership import Space, find_space, require_local, spaces_of
from carryover.entries.purge import purge
from carryover.model.errors import CarryoverError, StoreError
from carryover.model.replies import Reply, compact, instant
from carryover.spaces.clone import Clone, File, discard, locked
from carryover.spaces.forget import without
from carryover.spaces.format import MARKER, Marker, Unreadable, new_files, read_marker
from carryover.spaces.git import Deadline, GitFailed, Unsynced
from carryover.spaces.inbox import Reader
from carryover.spaces.ledger import Key, Ledger
from carryover.spaces.send import Outgoing, blocked_row, outgoing
from carryover.text.quoting import preview, printable

_RACES = 8
_LISTED = 10
_MARKER_BYTES = 64 * 1024


def deadline_of(context: Context, seconds: float = float("inf")) -> Deadline:
    return Deadline(context.config.get("git_timeout_seconds", 30), seconds)


def sync_spaces(
    context: Context, name: str | None = None, seconds: float = float("inf")
) -> list[Reply]:
    """Sync one space or all of them, within `seconds`, and say how each went."""
    require_local(context)
    with context.read_everywhere() as work:
        spaces = [find_space(work.tx, name)] if name else spaces_of(work.tx)
    deadline = deadline_of(context, seconds)
    return [
        _Sync(context, space, deadline.part(len(spaces) - done)).run()
        for done, space in enumerate(spaces)
    ]


def marker_of(clone: Clone, tip: Sequence[File]) -> Marker | None:
    for _, data in clone.read([f for f in tip if f.path == MARKER and f.size <= _MARKER_BYTES]):
        try:
            return read_marker(data)
        except Unreadable as error:
            raise Unsynced("error", str(error)) from None
    return None


class _Sync:
    def __init__(self, context: Context, space: Space, deadline: Deadline) -> None:
        self._context, self._space, self._deadline = context, space, deadline
        self._folder = space.folder(context)
        self._clone = Clone(self._folder, space.remote, deadline)
        self._reader = Reader(context, space, self._clone, deadline)
        self._pushed = 0
        self._blocked: dict[Key, str] = {}

    def run(self) -> Reply:
        outcome = {"state": "ok"}
        try:
            with locked(self._folder, self._deadline.seconds()):
                is_complete = False
                try:
                    self._exchange_or_start_afresh()
                    is_complete = True
                finally:
                    self._purge(is_complete)
        except Unsynced as error:
            outcome = {"state": error.state, "detail": str(error)}
        except (CarryoverError, OSError) as error:
            outcome = {"state": "error", "detail": str(error)}
        damaged: Reply = {}
        with suppress(CarryoverError), self._context.write_everywhere() as work:
            ledger = Ledger(work.tx, find_space(work.tx, self._space.name))
            synced = instant(work.now) if outcome["state"] == "ok" else None
            ledger.note_outcome(outcome | compact(synced=synced or ledger.outcome().get("synced")))
            damaged = dict(ledger.progress().damaged)
        return self._reply(outcome, damaged)

    def _exchange_or_start_afresh(self) -> None:
        with self._context.read_everywhere() as work:
            if find_space(work.tx, self._space.name).device != self._space.device:
                raise Unsynced("busy", "The space was left and joined again meanwhile.")
        try:
            self._exchange()
        except GitFailed:
            # Git failed on the clone itself, which is only a cache.
            discard(self._folder)
            try:
                self._exchange()
            except GitFailed as failure:
                raise failure.unsynced("error") from None

    def _exchange(self) -> None:
        for _ in range(_RACES):
            tip = self._fetch()
            while True:
                self._reader.take_in(tip)
                with self._context.read_everywhere() as work:
                    news = outgoing(work.tx, self._space)
                if news.lines and not self._push(news, tip):
                    break
                self._note_sent(news)
                if news.lines:
                    # What was sent is noted by reading it back, as it would be after a crash.
                    tip = self._clone.files()
                if not news.has_more:
                    self._reader.take_in(tip)
                    return
                self._deadline.check()
        raise Unsynced("busy", "Others kept pushing first. The next sync tries again.")

    def _fetch(self) -> list[File]:
        tip = self._clone.fetch(self._space.branch)
        marker = marker_of(self._clone, tip) if tip else None
        if not tip or not marker or marker.id != self._space.id:
            raise Unsynced(
                "error",
                f"The branch {self._space.branch} of the remote no longer holds this space. "
                "Restore it, or leave the space and create or join it again.",
            )
        return tip

    def _push(self, news: Outgoing, tip: list[File]) -> bool:
        if news.forgotten:
            self._note_unpurged(True)
        changes = without(self._clone, tip, self._doomed(news))
        changes |= new_files(self._space.device, news.lines)
        try:
            is_pushed = self._clone.push(self._space.branch, changes, self._space.author)
        except Unsynced:
            # Or it would hold, in a commit that never left, what may be forgotten later.
            discard(self._folder)
            raise
        self._pushed += news.entries if is_pushed else 0
        return is_pushed

    def _doomed(self, news: Outgoing) -> set[str]:
        """The forgotten entries, and the topics whose name or old summary may give them away."""
        if not news.forgotten:
            return set()
        with self._context.read_everywhere() as work:
            ledger = Ledger(work.tx, self._space)
            topics = ledger.topics()
            gone = set(topics) - set(work.tx.topics.by_id(topics))
            removed = {ledger.topic_in_space(topic) or topic for topic in gone}
        return news.forgotten | news.topics | removed

    def _note_sent(self, news: Outgoing) -> None:
        self._blocked |= news.blocked
        with self._context.write_everywhere() as work:
            ledger = Ledger(work.tx, self._space)
            ledger.release(news.released)
            ledger.wait(news.blocked)
            progress = ledger.progress()
            if (progress.epoch, progress.number) != news.cursor:
                ledger.advance(
                    progress._replace(epoch=news.cursor.epoch, number=news.cursor.number)
                )

    def _note_unpurged(self, unpurged: bool) -> None:
        with self._context.write_everywhere() as work:
            ledger = Ledger(work.tx, self._space)
            ledger.advance(ledger.progress()._replace(unpurged=unpurged))

    def _purge(self, is_complete: bool) -> None:
        """Clear what was forgotten from the clone, and from the store's file and its backups."""
        with self._context.read_everywhere() as work:
            is_due = Ledger(work.tx, self._space).progress().unpurged
        if is_due or self._reader.tally.counts["forgotten"]:
            self._note_unpurged(not self._purge_clone(is_complete))
        with suppress(StoreError):
            purge(self._context)

    def _purge_clone(self, is_complete: bool) -> bool:
        """After a sync that failed, even the latest commit may still have the text."""
        with suppress(Unsynced, GitFailed):
            if is_complete:
                self._clone.drop_history(self._space.branch)
                return True
        return discard(self._folder)

    def _reply(self, outcome: Reply, damaged: Reply) -> Reply:
        tally = self._reader.tally
        counts = {"pushed": self._pushed, "pulled": tally.counts["pulled"]}
        return {"space": self._space.name, **outcome, **counts} | compact(
            new=tally.counts["new"] or None,
            retired=tally.counts["retired"] or None,
            forgotten=tally.counts["forgotten"] or None,
            topics=len(tally.topics) or None,
            authors=[printable(preview(name, 60)) for name in sorted(tally.authors)[:_LISTED]],
            conflicts=tally.conflicts[:_LISTED],
            redacted=list(dict.fromkeys(tally.redacted)),
            blocked=[blocked_row(*item) for item in self._blocked.items()][:_LISTED],
            damaged=damage_rows(damaged),
        )


def damage_rows(damaged: Reply) -> list[Reply]:
    rows = [{"file": path, "problem": problem} for path, problem in sorted(damaged.items())]
    more = len(rows) - _LISTED
    return rows[:_LISTED] + ([{"more_files": more}] if more > 0 else [])
