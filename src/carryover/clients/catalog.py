"""Finding a client's file in `known`, without importing any other.

Every tool call waits for this module, so it imports neither `typing` nor `pathlib`.
"""

import os

from carryover.clients.client import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carryover.clients.client import Payload

# A hook command with no --client is this one's.
DEFAULT = "claude"

_FILES = os.listdir(os.path.join(os.path.dirname(__file__), "known"))
NAMES = sorted(f[:-3].replace("_", "-") for f in _FILES if f.endswith(".py") and f[0].isalpha())


def client_named(name: str) -> Client:
    """One of `NAMES`."""
    module = __import__(f"carryover.clients.known.{name.replace('-', '_')}", fromlist=["CLIENT"])
    client: Client = module.CLIENT
    return client


def find_client(name: str | None) -> Client | None:
    """A caller of the library may give itself any name."""
    return client_named(name) if name in NAMES else None


def all_clients() -> list[Client]:
    return list(map(client_named, NAMES))


def as_sent(name: str, payload: "Payload") -> "tuple[Client, Payload]":
    """Who has run the hook that was set up for this client, and what they said."""
    sender = client_named(client_named(name).sender_of(payload))
    event = payload.get("hook_event_name") or payload.get("hookEventName") or ""
    return sender, sender.read(payload | {"hook_event_name": event})
