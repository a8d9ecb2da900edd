"""The spaces that a workspace has joined. Hooks import this, so it stays light."""

from pathlib import Path
from typing import NamedTuple

from carryover.entries.context import Context
from carryover.model.codec import pack, unpack
from carryover.model.errors import InvalidInput, NotFound
from carryover.store.transaction import Transaction
from carryover.text.quoting import preview

_SECTION = "spaces"
# The devices of the memberships that have ended, which a restore must not revive.
LEFT = "spaces left"


class Space(NamedTuple):
    # What this user calls it. Each member has a name of their own for it.
    name: str
    id: str
    remote: str
    branch: str
    personal: bool
    author: str
    # Names this store's files in the repository. Each joining makes a new one.
    device: str
    # The topics whose entries go to the team, and those that the user has unshared.
    shared: tuple[str, ...] = ()
    unshared: tuple[str, ...] = ()
    # Kept here, so that nothing on the remote can make this store send in the clear.
    encrypted: bool = False

    @property
    def origin(self) -> str:
        return f"team:{self.name}"

    def folder(self, context: Context) -> Path:
        return context.config.home / "spaces" / f"{self.device}.git"


def spaces_of(tx: Transaction) -> list[Space]:
    """Personal ones first, so that the user's own entries never arrive as a teammate's."""
    spaces = (unpack(Space, fields) for fields in tx.state.latest(_SECTION).values())
    return sorted(spaces, key=lambda space: (not space.personal, space.name))


def sharing_spaces(tx: Transaction, topic_id: str | None) -> list[str]:
    """The names of the team spaces to which a topic's entries go."""
    return [space.name for space in spaces_of(tx) if topic_id in space.shared]


def shared_topics(tx: Transaction) -> set[str]:
    return {topic for space in spaces_of(tx) for topic in space.shared}


def author_in(tx: Transaction, origin: str) -> str | None:
    """The user's name in the space that an entry came from, if it came from one."""
    return next((space.author for space in spaces_of(tx) if space.origin == origin), None)


def find_space(tx: Transaction, name: str) -> Space:
    if fields := tx.state.get(_SECTION, name.strip().casefold()):
        return unpack(Space, fields)
    names = ", ".join(space.name for space in spaces_of(tx))
    advice = f"Use one of: {names}." if names else "Create or join one first."
    raise NotFound(f"There is no space {preview(name, 60)!r}. {advice}")


def save_space(tx: Transaction, space: Space) -> None:
    tx.state.put(_SECTION, space.name.casefold(), pack(space))


def delete_space(tx: Transaction, space: Space) -> None:
    tx.state.delete(_SECTION, space.name.casefold())
    tx.state.put(LEFT, space.device, True)


def require_local(context: Context) -> Path:
    """The caller's folder. Spaces use git and its credentials, which are not a remote caller's."""
    if context.folder is None:
        raise InvalidInput(
            "Spaces are not available over HTTP: the server runs no git for a caller. "
            "Use `carryover space` on your own machine."
        )
    return context.folder
