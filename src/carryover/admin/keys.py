"""The bearer keys of the HTTP server."""

import re
import secrets
from hashlib import sha256

from carryover.entries.context import Context
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.records import Key

# The digests of revoked keys, by which a restore knows not to bring them back.
REVOKED = "keys revoked"

_PREFIX = "carryover_"
_NAME = re.compile(r"\w[\w.@ -]{0,99}")


class Keys:
    """The keys that the HTTP server accepts."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def create(
        self,
        name: str,
        *,
        workspace: str | None = None,
        read_only: bool = False,
        person: str | None = None,
    ) -> str:
        """Returns the key itself, which is never stored and can't be shown again.

        The keys of one `person`, by default the key's name, see the same.
        """
        person = name if person is None else person
        workspace = self._context.workspace if workspace is None else workspace
        for what, value in (("name", name), ("workspace", workspace), ("person", person)):
            if not _NAME.fullmatch(value):
                raise InvalidArgument(f"A {what} is 1 to 100 letters, digits, spaces and . @ _ -")
        secret = _PREFIX + secrets.token_hex(32)
        with self._context.write_everywhere() as work:
            key = Key(name, workspace, work.now, read_only, person)
            if not work.tx.keys.add(key, _digest(secret)):
                raise InvalidInput(f"A key named {name!r} exists. Revoke it, or choose another.")
        return secret

    def all(self) -> list[Key]:
        """What each key allows, in every workspace."""
        with self._context.read_everywhere() as work:
            return work.tx.keys.all()

    def revoke(self, name: str) -> None:
        """Stop a key from working, on every server."""
        with self._context.write_everywhere() as work:
            for digest, key in work.tx.keys.by_digest().items():
                if key.name == name:
                    work.tx.state.put(REVOKED, digest, True)
            if not work.tx.keys.delete(name):
                raise NotFound(f"There is no key named {name!r}. See `carryover key list`.")

    def authenticate(self, secret: str) -> Key | None:
        """Asks the store every time, so that revoking a key holds on all servers at once."""
        return self._context.store.find_key(_digest(secret))


def _digest(secret: str) -> str:
    """A key is 256 random bits, so it needs neither a salt nor a slow hash."""
    return sha256(secret.encode()).hexdigest()
