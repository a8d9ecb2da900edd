"""A server's side of `sockets`. Only its user can read the secret, and so only they can ask."""

import json
import logging
import os
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any

from carryover.entries.context import Context
from carryover.hooks.sockets import (
    MESSAGE_BYTES,
    address_of,
    agreement,
    exchange,
    new_notice,
    notices,
    withdraw,
)
from carryover.injection.answers import answer_to
from carryover.injection.requests import Answer, Request
from carryover.model.errors import CarryoverError
from carryover.system.hook_files import make_private, replace
from carryover.system.hook_health import hooks_have_run

_REQUEST_SECONDS = 5
_KNOCK_SECONDS = 0.01
# Long enough for the handshake and the tool list to have the processor to themselves.
_WARM_UP_AFTER_SECONDS = 1

_log = logging.getLogger(__name__)


@contextmanager
def answering_hooks(context: Context) -> Iterator[None]:
    """A server that can't listen still serves its client, and hooks search for themselves."""
    notice, secret = new_notice(context.config.home), secrets.token_hex(16)
    try:
        _clear_away_the_dead(context.config.home)
        make_private(notice.parent)
        with address_of(notice) as address:
            listener = Listener(address, backlog=32)
            if sys.platform != "win32":
                os.chmod(address, 0o600)
        replace(notice, secret)
    except OSError as error:
        _log.warning("Hooks can't reach this server, and will search by keyword: %s", error)
        yield
        return
    threading.Thread(target=_accept, args=(listener, context, secret), daemon=True).start()
    warming = threading.Timer(_WARM_UP_AFTER_SECONDS, _warm_up, (context,))
    warming.daemon = True
    warming.start()
    try:
        yield
    finally:
        warming.cancel()
        withdraw(notice)
        # It also removes the socket, and fails at finding it gone.
        with suppress(OSError):
            listener.close()


def _clear_away_the_dead(home: Path) -> None:
    for notice in notices(home):
        try:
            exchange(notice, b"", time.monotonic() + _KNOCK_SECONDS)
        except (FileNotFoundError, ConnectionRefusedError):
            withdraw(notice)
        except (OSError, EOFError):
            continue


def _accept(listener: Listener, context: Context, secret: str) -> None:
    with suppress(OSError):
        while True:
            with suppress(ConnectionError):
                arguments = (listener.accept(), context, secret)
                threading.Thread(target=_converse, args=arguments, daemon=True).start()


def _converse(connection: Any, context: Context, secret: str) -> None:
    # A hook that has given up waiting has hung up.
    with connection, suppress(OSError, EOFError):
        if connection.poll(_REQUEST_SECONDS) and (message := connection.recv_bytes(MESSAGE_BYTES)):
            connection.send_bytes(json.dumps(_answer(message, context, secret)).encode())


def _answer(message: bytes, context: Context, secret: str) -> Answer | None:
    """None leaves it to the hook, which reports any failure that it meets as well."""
    try:
        given, terms, (client, conversation, folder), request = json.loads(message)
        if not secrets.compare_digest(given, secret) or terms != agreement(context.config):
            return None
        caller = context._replace(folder=Path(folder), client=client, conversation=conversation)
        return answer_to(caller, Request(*request))
    except Exception as error:
        _log.warning("A hook's request failed with %s", type(error).__name__)
        return None


def _warm_up(context: Context) -> None:
    """Loads the embedder and the vectors, or the first prompt would be searched by keyword."""
    if hooks_have_run(context.config.home):
        load_models(context)


def load_models(context: Context) -> None:
    with suppress(CarryoverError):
        answer_to(context, Request("prompt", "loading the model", may_remind=True))
