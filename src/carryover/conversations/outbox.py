"""What is on its way to a server from conversations that have no transcript to read again.

Each hook's part is cleaned, written here, and deleted once the server has it.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from carryover.conversations.cursors import Cursor, name_of
from carryover.conversations.events import Said
from carryover.conversations.exchanges import Exchange
from carryover.conversations.keep import Kept, Parcel, keep_parcel
from carryover.entries.context import Context
from carryover.model.errors import CarryoverError, ProjectOff
from carryover.model.ids import new_id, short_id
from carryover.model.wire import decode, encode
from carryover.remote.server import Server
from carryover.system.hook_files import expire, file_name, newest_first, replace

_KEPT_SECONDS = 30 * 86_400


class _Waiting(NamedTuple):
    conversation: str
    client: str | None
    folder: Path | None
    parcel: Parcel


def own_cursor(server: Server, conversation: str) -> Cursor:
    """The machine keeps its own, as cleaning a hook's part depends on what came before."""
    with suppress(OSError, ValueError):
        cursor: Cursor = decode(Cursor, json.loads(_cursor_file(server, conversation).read_bytes()))
        return cursor
    return Cursor()


def post(context: Context, server: Server, cursor: Cursor, exchanges: list[Exchange]) -> None:
    now = context.clock()
    for exchange in exchanges:
        exchange.events[:] = [
            one._replace(at=one.at or now) if isinstance(one, Said) else one
            for one in exchange.events
        ]
    if exchanges:
        parcel = Parcel(short_id(new_id()), now, cursor.thread, exchanges)
        waiting = _Waiting(context.conversation, context.client, context.folder, parcel)
        name = f"{time.time_ns():020}-{os.getpid()}"
        replace(server.folder("outbox") / name, json.dumps(encode(waiting)))
    # Hooks of tool calls run side by side, and change nothing of it.
    if cursor != own_cursor(server, context.conversation):
        replace(_cursor_file(server, context.conversation), json.dumps(encode(cursor)))
        expire(server.folder("cursors"), _KEPT_SECONDS)


def send(context: Context, server: Server, deadline: float) -> Iterator[Kept]:
    """In order, and at least one. A conversation that fails holds up no other."""
    expire(server.folder("outbox"), _KEPT_SECONDS)
    failures: dict[str, CarryoverError] = {}
    for file in sorted(file for _, file in newest_first(server.folder("outbox"))):
        try:
            conversation, client, folder, parcel = decode(_Waiting, json.loads(file.read_bytes()))
        except (OSError, ValueError):
            # Another hook has sent it.
            continue
        if conversation in failures:
            continue
        sender = context._replace(conversation=conversation, client=client, folder=folder)
        try:
            with suppress(ProjectOff):
                yield keep_parcel(sender, name_of(conversation), parcel)
            file.unlink(missing_ok=True)
        except CarryoverError as error:
            failures[conversation] = error
        if time.monotonic() >= deadline:
            break
    for failure in failures.values():
        raise failure


def _cursor_file(server: Server, conversation: str) -> Path:
    return server.folder("cursors") / file_name(conversation)
