"""Syncing: fetch, take in, send. Being offline is an outcome to report, not an error."""

from contextlib import suppress

from carryover.entries.context import Context
from carryover.entries.membership import Space, find_space, require_local, spaces_of
from carryover.entries.purge import purge
from carryover.model.errors import CarryoverError, StoreError
from carryover.model.replies import Reply, compact, instant
from carryover.spaces.clone import File, locked
from carryover.spaces.encryption import open_clone
from carryover.spaces.forget import without
from carryover.spaces.format import FORMAT, Marker, new_files
from carryover.spaces.git import Deadline, GitFailed, Unsynced
from carryover.spaces.inbox import Reader
from carryover.spaces.ledger import Key, Ledger
from carryover.spaces.send import Outgoing, blocked_row, outgoing
from carryover.system.whole_files import discard
from carryover.text.quoting import preview, printable

_RACES = 8
_LISTED = 10


def deadline_of(context: Context, seconds: float = float("inf")) -> Deadline:
    return Deadline(context.config.number("git_timeout_seconds"), seconds)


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


class _Sync:
    def __init__(self, context: Context, space: Space, deadline: Deadline) -> None:
        self._context, self._space, self._deadline = context, space, deadline
        self._folder = space.folder(context)
        self._clone = open_clone(context, space, deadline)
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
            tip, marker = self._fetch()
            while True:
                self._reader.take_in(tip)
                with self._context.read_everywhere() as work:
                    news = outgoing(work.tx, self._space)
                if news.lines and not self._push(news, tip, marker):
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

    def _fetch(self) -> tuple[list[File], Marker]:
        tip = self._clone.fetch(self._space.branch)
        marker = self._clone.marker(tip) if tip else None
        if not tip or not marker or marker.id != self._space.id:
            raise Unsynced(
                "error",
                f"The branch {self._space.branch} of the remote no longer holds this space. "
                "Restore it, or leave the space and create or join it again.",
            )
        return tip, marker

    def _push(self, news: Outgoing, tip: list[File], marker: Marker) -> bool:
        if news.erased:
            self._advance(unpurged=True)
        changes = without(self._clone, tip, news.erased)
        changes |= new_files(self._space.device, news.lines)
        if marker.v < FORMAT:
            # An older Carryover would drop the fields that it doesn't know. This makes it wait.
            changes |= marker.as_file()
        try:
            is_pushed = self._clone.push(self._space.branch, changes, self._space.author)
        except Unsynced:
            # Or it would hold, in a commit that never left, what may be forgotten later.
            discard(self._folder)
            raise
        self._pushed += news.entries if is_pushed else 0
        return is_pushed

    def _note_sent(self, news: Outgoing) -> None:
        self._blocked |= news.blocked
        with self._context.write_everywhere() as work:
            ledger = Ledger(work.tx, self._space)
            ledger.release(news.released)
            ledger.wait(news.blocked)
            ledger.advance(epoch=news.cursor.epoch, number=news.cursor.number)

    def _advance(self, *, unpurged: bool) -> None:
        with self._context.write_everywhere() as work:
            Ledger(work.tx, self._space).advance(unpurged=unpurged)

    def _purge(self, is_complete: bool) -> None:
        """Clear what was forgotten from the clone, and from the store's file and its backups."""
        with self._context.read_everywhere() as work:
            is_due = Ledger(work.tx, self._space).progress().unpurged
        if is_due or self._reader.tally.counts["forgotten"]:
            self._advance(unpurged=not self._purge_clone(is_complete))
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
