"""The line between a hook and a server: a socket in the home folder, or a named pipe on Windows.

Each server has a notice file there, which holds the secret that a request must bring.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from carryover.hooks.events import Event
from carryover.injection.requests import Answer, Reason, Request
from carryover.model.version import __version__
from carryover.system.config import Config
from carryover.system.hook_files import folder_of, newest_first

MESSAGE_BYTES = 1024 * 1024

_PROTOCOL = 2
_SUFFIX = ".secret"
# The shortest limit of any system is that of macOS, 104.
_LONGEST_PATH = 100


def ask_a_server(config: Config, event: Event, request: Request) -> Answer | None:
    """A running `carryover serve` has its models loaded. None if none answers in time."""
    deadline = time.monotonic() + config.number("server_wait_ms") / 1000
    question = [agreement(config), [event.client, event.conversation, event.folder], request]
    for notice in notices(config.home):
        try:
            message = json.dumps([notice.read_text("ascii"), *question]).encode()
            if reply := json.loads(exchange(notice, message, deadline)):
                # The next hook asks this one first, so that the others can unload their models.
                os.utime(notice)
                text, reasons, *rest = reply
                return Answer(text, [Reason(*reason) for reason in reasons], *rest)
        except (FileNotFoundError, ConnectionRefusedError):
            withdraw(notice)
        except TimeoutError:
            return None
        except (OSError, EOFError, ValueError, TypeError):
            continue
    return None


def agreement(config: Config) -> list[object]:
    """What a hook and a server must have in common. Servers outlive upgrades and settings."""
    return [_PROTOCOL, __version__, config.database_url, config.text("workspace")]


def new_notice(home: Path) -> Path:
    return folder_of(home, "servers") / f"{os.urandom(8).hex()}{_SUFFIX}"


def notices(home: Path) -> list[Path]:
    """Of the server that last started or answered first."""
    return [path for _, path in newest_first(folder_of(home, "servers")) if path.suffix == _SUFFIX]


def withdraw(notice: Path) -> None:
    """Removes a server's files, which one that is killed can't do itself."""
    for path in (notice.with_suffix(".sock"), notice):
        with suppress(OSError):
            path.unlink()


@contextmanager
def address_of(notice: Path) -> Iterator[str]:
    """A socket's path must be short, so in a deep home this changes the working folder."""
    socket = notice.with_suffix(".sock")
    if sys.platform == "win32":
        yield rf"\\.\pipe\carryover-{notice.stem}"
    elif len(os.fsencode(socket)) <= _LONGEST_PATH:
        yield str(socket)
    else:
        with chdir(socket.parent):
            yield socket.name


def _left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


if sys.platform == "win32":

    def exchange(notice: Path, message: bytes, deadline: float) -> bytes:
        from multiprocessing.connection import Client

        with address_of(notice) as address, Client(address) as connection:
            connection.send_bytes(message)
            if not connection.poll(_left(deadline)):
                raise TimeoutError
            return connection.recv_bytes(MESSAGE_BYTES)

else:

    def exchange(notice: Path, message: bytes, deadline: float) -> bytes:
        """As `multiprocessing.connection` frames it. Importing that takes longer than the call."""
        import socket

        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_left(deadline))
            with address_of(notice) as address:
                connection.connect(address)
            connection.sendall(len(message).to_bytes(4) + message)
            reply = b""
            while part := connection.recv(MESSAGE_BYTES):
                reply += part
                connection.settimeout(_left(deadline))
            return reply[4:]
