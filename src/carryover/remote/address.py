"""Which server this machine uses, and the key to it."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from carryover.model.errors import InvalidInput
from carryover.system.config import Config

# Not `urllib.parse`, which a hook has no time to import.
_URL = r"(?i)(https?)://([\w.-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?((?:/[\w.~%-]*)*)"
_LOOPBACK = r"localhost|::1|127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}"


class Address(NamedTuple):
    is_secure: bool
    host: str
    port: int
    # Where a proxy has put the server, if not at the top.
    prefix: str

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == (443 if self.is_secure else 80) else f"{host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{'https' if self.is_secure else 'http'}://{self.authority}{self.prefix}"


def address_of(url: str) -> Address:
    """The address that `serve --http` logs, which ends in /mcp, is as good."""
    found = re.fullmatch(_URL, url.strip(), re.ASCII)
    if not found or int(found[3] or 0) > 65_535:
        # Without the URL, which may have a key in it.
        raise InvalidInput(
            "The server's URL must be like https://memory.example.com, with no name, key or query."
        )
    is_secure, host = found[1].lower() == "https", found[2].strip("[]").lower()
    if not (is_secure or re.fullmatch(_LOOPBACK, host)):
        raise InvalidInput(
            f"Plain HTTP would show your key and your conversations on the way to {host}. "
            "Use https://. Plain HTTP is only for localhost."
        )
    port = int(found[3] or (443 if is_secure else 80))
    return Address(is_secure, host, port, found[4].rstrip("/").removesuffix("/mcp"))


def key_file(home: Path) -> Path:
    return home / "remote" / "key"


def key_for(config: Config, address: Address) -> str:
    """A saved key goes only to the server that it was saved for, whatever the settings now say."""
    key = config.text("server_key") or saved_key(config.home, address)
    if not key:
        raise InvalidInput(
            f"There is no key for {address.url}. Run `carryover setup --server {address.url}`."
        )
    if not re.fullmatch("[!-~]+", key):
        raise InvalidInput("The server's key is one word, as `carryover key create` printed it.")
    return key


def saved_key(home: Path, address: Address) -> str:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, AttributeError):
        return str(json.loads(key_file(home).read_bytes()).get(address.url, ""))
    return ""
