"""`Memory.admin`. Each method imports its own work, so that a command pays for no other's."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from carryover.entries.context import Context
from carryover.model.errors import InvalidInput
from carryover.model.findings import Finding
from carryover.model.replies import Reply

if TYPE_CHECKING:
    from carryover.admin.visits import Answered
    from carryover.remote.server import Server


class Admin:
    """Looking after the whole store, isolated projects included."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._whole = context.of_everyone()

    @property
    def location(self) -> str:
        """The store's file, or its server's address without the password."""
        return self._context.store.location

    def backup(
        self, path: Path | None = None, *, overwrite: bool = False, is_folder: bool = False
    ) -> Reply:
        """Copy the store to a file, into a folder, or with no path into the folder of backups."""
        from carryover.admin.backups import backup

        self.require_store()
        return backup(self._whole, path, overwrite=overwrite, is_folder=is_folder)

    def back_up_daily(self, *, wait: bool = True) -> None:
        """Make today's backup if there is none. Without `wait`, a large one is made apart."""
        from carryover.store import daily

        context = self._context
        if context.server and not wait:
            return
        self.require_store()
        back_up = daily.back_up if wait else daily.back_up_in_passing
        back_up(context.store, context.config, context.clock())

    def restore(self, path: Path) -> Reply:
        """Replace the store with a backup. The store as it was is kept."""
        from carryover.admin.backups import restore

        self.require_store()
        return restore(self._whole, path)

    def examine(self) -> list[Finding]:
        """Whether the store and the models are sound."""
        if server := self._context.server:
            from carryover.admin import connection

            return list(connection.examine(self._context, server))
        from carryover.admin.doctor import examine

        return examine(self._whole)

    def repair(self, progress: Callable[[int, int], None] | None = None) -> list[str]:
        """Mend what `examine` finds, and say what was done."""
        from carryover.admin.doctor import repair
        from carryover.consolidation.background import retry_failed

        mended = () if self._context.server else repair(self._whole, progress)
        return [*mended, *retry_failed(self._context)]

    def maintain(self, *, dry_run: bool = False, limit: int = 50) -> Reply:
        """List stale and conflicting entries and stored credentials, and prune dead links."""
        from carryover.admin.maintain import maintain

        return maintain(self._whole, dry_run=dry_run, limit=limit)

    def embed_waiting(self) -> None:
        """Give a vector to every text that can so far be found only by keyword."""
        self._context.catch_up(limit=None)

    def fetch_models(self) -> None:
        """Download the models that the settings name, unless they are here already."""
        self._context.searcher.models.fetch(progress=True)

    def upkeep(self) -> AbstractContextManager[None]:
        """While this is open, vectors are filled in and a backup is made each day."""
        from carryover.admin.upkeep import upkeep

        return nullcontext() if self._context.server else upkeep(self._context)

    def answer_hooks(self) -> AbstractContextManager[None]:
        """While this is open, the hooks of this machine search with this process's models."""
        from carryover.hooks.listener import answering_hooks

        return nullcontext() if self._context.server else answering_hooks(self._context)

    def load_models(self) -> None:
        """Load what a prompt needs, so that the first one doesn't wait for it."""
        from carryover.hooks.listener import load_models

        load_models(self._context)

    def answer_machine(self, body: str, *, read_only: bool) -> "Answered":
        """On a server, answer one request of a connected machine, for this caller."""
        from carryover.admin.visits import answer_visit

        return answer_visit(self._context, body, is_read_only=read_only)

    def require_store(self) -> None:
        """Raise if a server is used in place of a store, and say what to do instead."""
        if server := self._context.server:
            from carryover.remote.stores import needs_the_store

            raise needs_the_store(server)

    def greet_server(self) -> str:
        """Say which server is used and whose the key is, or raise why it can't be used."""
        from carryover.admin.connection import greet

        return greet(self._context, self._server)

    def connect(self) -> None:
        """Keep the server's key, where only this user can read it."""
        from carryover.admin.connection import connect

        connect(self._server)

    def disconnect(self) -> None:
        """Delete the server's key, and what was kept for when the server is away."""
        from carryover.admin.connection import disconnect

        disconnect(self._context, self._server)

    @property
    def _server(self) -> "Server":
        if self._context.server is None:
            raise InvalidInput("No server is used. Run `carryover setup --server URL`.")
        return self._context.server
