"""The step of `setup` that connects this machine to a server, or goes back to its own store."""

import os
from contextlib import suppress

import click

from carryover.cli.terminal import can_ask, say
from carryover.clients.files import shown
from carryover.clients.given_settings import save_settings
from carryover.memory import Memory
from carryover.model.errors import InvalidInput
from carryover.remote.address import address_of, key_file, saved_key


def choose_server(memory: Memory, url: str, dry_run: bool) -> Memory:
    """The memory that is used from here on. Nothing is kept unless the server takes the key."""
    config = memory.config
    if url.strip().lower() == "off":
        if config.server_url and not dry_run:
            memory.admin.disconnect()
            save_settings(config, {"server_url": "off"})
            say("This machine uses its own store again. What the server has stays there.")
        return Memory(server_url="off")
    address = address_of(url)
    key = os.environ.get("CARRYOVER_SERVER_KEY", "").strip()
    # The address that was set before may be the very thing that is being corrected.
    with suppress(InvalidInput):
        if not key and address == address_of(config.server_url or ""):
            key = config.text("server_key")
    key = key or _ask_for_key(saved_key(config.home, address))
    remote = Memory(server_url=address.url, server_key=key)
    say(f"The server is {remote.admin.greet_server()}.")
    if not dry_run:
        remote.admin.connect()
        # An earlier one in the file would go to this server.
        save_settings(config, {"server_url": address.url}, without=["server_key"])
        say(f"Its key is in {shown(key_file(config.home))}, which only you can read.")
        if (config.home / "memory.db").exists():
            say("This machine's own memories stay here, unused. None of them is sent.")
    return remote


def _ask_for_key(saved: str) -> str:
    if can_ask():
        question = f"The server's key{' (Enter keeps the saved one)' * bool(saved)}"
        key = click.prompt(question, saved or None, hide_input=True, show_default=False)
        return str(key).strip()
    if not saved:
        raise InvalidInput(
            "There is no terminal to ask for the server's key in. Put it in CARRYOVER_SERVER_KEY."
        )
    return saved
