"""What stands in a `Context` for the store, at either end."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from carryover.model.errors import InvalidInput, ProjectOff
from carryover.remote.server import Server
from carryover.remote.visitor import Asking, Unanswered
from carryover.store.protocol import Store
from carryover.store.transaction import Transaction


class NoStore:
    """On a machine, so that whatever isn't served fails, and opens no local store by mistake."""

    def __init__(self, server: Server) -> None:
        self._server = server

    @property
    def location(self) -> str:
        return self._server.address.url

    def close(self) -> None:
        self._server.close()

    def __getattr__(self, name: str) -> NoReturn:
        raise needs_the_store(self._server)


def needs_the_store(server: Server) -> InvalidInput:
    return InvalidInput(
        f"This needs the store itself, and this machine uses the server at {server.address.url}. "
        "Run it on the server. For this machine's own store, set CARRYOVER_SERVER_URL=off."
    )


class VisitedStore:
    """On a server, for one visit. Every write passes here, whichever function makes it."""

    def __init__(self, store: Store, asking: Asking | None, *, is_read_only: bool) -> None:
        self._store, self._asking, self._is_read_only = store, asking, is_read_only
        self.has_written = False

    @contextmanager
    def write(self, *arguments: Any) -> Iterator[Transaction]:
        if self._is_read_only:
            raise ProjectOff("This key is read-only, so nothing was stored. Ask for another key.")
        with self._store.write(*arguments) as tx:
            yield tx
            if self._asking and self._asking.open:
                raise Unanswered("The project's files kept changing, so nothing was stored.")
        self.has_written = True

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)
