"""Connecting and disconnecting a client: first as changes to show, then on disk."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from carryover.clients.client import Client
from carryover.clients.files import TextFile, back_up, is_read_only, last_backup, refusing
from carryover.clients.launcher import Launcher
from carryover.clients.receipts import Receipt, Receipts
from carryover.clients.targets import Target

BACKUPS = "client-backups"


class Change(NamedTuple):
    target: Target
    before: TextFile
    # None deletes the file.
    after: str | None
    removes: bool


class Connector:
    """A client with a file that can't be read or written is refused whole, with InvalidInput."""

    def __init__(self, home: Path, launcher: Launcher, clock: Callable[[], datetime]) -> None:
        self._home, self._launcher, self._clock = home, launcher, clock
        self._receipts = Receipts(home)

    def plan(self, client: Client, remove: bool = False) -> list[Change]:
        # The plugin brings the server and the hooks, which would otherwise all run twice.
        remove = remove or bool(client.plugin_removal())
        changes = [self._change(client, target, remove) for target in client.targets()]
        return [change for change in changes if change.after != change.before.text]

    def apply(self, client: Client, remove: bool = False) -> list[Change]:
        """Plans afresh: a running client may have rewritten its files since they were shown."""
        changes = self.plan(client, remove)
        if changes:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for change in changes:
            with refusing(change.target.path):
                if change.before.text is not None:
                    back_up(change.target.path, self._home / BACKUPS / client.name, self._clock())
                (self._take_out if change.removes else self._put_in)(change)
        return changes

    def _change(self, client: Client, target: Target, remove: bool) -> Change:
        with refusing(target.path):
            before = TextFile.read(target.path)
            if remove:
                receipt = self._receipts.get(target.path)
                theirs = receipt.theirs if receipt else []
                as_found = self._as_found(client, target, before) if () in theirs else before
                after = target.disconnected(as_found.text, theirs)
            else:
                after = target.connected(before.text, self._launcher)
            if after != before.text and is_read_only(target.path):
                raise PermissionError(0, "it is read-only")
        return Change(target, before, after, remove)

    def _as_found(self, client: Client, target: Target, now: TextFile) -> TextFile:
        """The backup, if nobody has edited the file since: it has the owner's very spacing."""
        with suppress(OSError, ValueError):
            backup = last_backup(target.path, self._home / BACKUPS / client.name)
            if backup and target.connected(backup.text, self._launcher) == now.text:
                return backup
        return now

    def _put_in(self, change: Change) -> None:
        target, before, after, _ = change
        earlier = self._receipts.get(target.path)
        without_ours = target.disconnected(before.text, earlier.theirs if earlier else [])
        # A folder that was made for another client's file goes with whichever file is the last.
        made = self._receipts.folders()
        folders = list(takewhile(lambda one: one in made or not one.exists(), target.path.parents))
        self._receipts.put(
            target.path, Receipt(self._clock(), target.places_in(without_ours), folders)
        )
        before.replace_with(after or "", target.new_mode)

    def _take_out(self, change: Change) -> None:
        path = change.target.path
        if change.after is None:
            path.unlink()
        else:
            change.before.replace_with(change.after)
        if receipt := self._receipts.get(path):
            with suppress(OSError):
                for folder in receipt.folders:
                    folder.rmdir()
            self._receipts.put(path, None)
