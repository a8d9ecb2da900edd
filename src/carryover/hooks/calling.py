"""Asking a running `carryover serve`, whose models are loaded, what to inject."""

import json
import os
import time

from carryover import __version__
from carryover.hooks.events import Event
from carryover.hooks.sockets import exchange, notices, withdraw
from carryover.injection.occasions import Occasion, Offer
from carryover.system.config import Config

PROTOCOL = 1

_WAIT_MS = 300


def agreement(config: Config) -> list[object]:
    """What a hook and a server must have in common. Servers outlive upgrades and settings."""
    return [PROTOCOL, __version__, config.database_url, config.get("workspace", "default")]


def ask_a_server(config: Config, event: Event, occasion: Occasion) -> Offer | None:
    """None if no server answers in time."""
    deadline = time.monotonic() + config.get("server_wait_ms", _WAIT_MS) / 1000
    question = [agreement(config), [event.client, event.conversation, event.folder], occasion]
    for notice in notices(config.home):
        try:
            request = json.dumps([notice.read_text("ascii"), *question]).encode()
            reply = json.loads(exchange(notice, request, deadline))
            if reply is not None:
                # The next hook asks this one first, so that the others can unload their models.
                os.utime(notice)
                return Offer.of(*reply)
        except (FileNotFoundError, ConnectionRefusedError):
            withdraw(notice)
        except TimeoutError:
            return None
        except (OSError, EOFError, ValueError, TypeError):
            continue
    return None
