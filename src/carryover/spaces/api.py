"""`Memory.spaces`."""

from carryover.entries.context import Context
from carryover.model.replies import Reply, compact
from carryover.spaces.encryption import new_key
from carryover.spaces.join import Invitation, create_space, join_space, leave_space, list_spaces
from carryover.spaces.share import preview_share, share_topic, unshare_topic
from carryover.spaces.sync import sync_spaces


class Spaces:
    """Sharing memory with a team, or between a user's machines, through a git remote."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def create(
        self,
        name: str,
        remote: str,
        *,
        personal: bool = False,
        author: str | None = None,
        branch: str | None = None,
        encrypt: bool = False,
    ) -> Reply:
        """Start a space in an empty repository. If it is encrypted, this reply alone has `key`."""
        key = new_key() if encrypt else None
        given = Invitation(name, remote, personal, author, branch, key)
        return create_space(self._context, given) | compact(key=key)

    def join(
        self,
        name: str,
        remote: str,
        *,
        personal: bool = False,
        author: str | None = None,
        branch: str | None = None,
        key: str | None = None,
    ) -> Reply:
        """Join a space, and take in what it holds. An encrypted one needs its `key`."""
        return join_space(self._context, Invitation(name, remote, personal, author, branch, key))

    def preview(self, name: str, topic: str) -> Reply:
        """What sharing a topic would send, and the `confirm` that `share` needs."""
        return preview_share(self._context, name, topic)

    def share(self, name: str, topic: str, confirm: str) -> Reply:
        """Send what `preview` showed."""
        return share_topic(self._context, name, topic, confirm)

    def unshare(self, name: str, topic: str) -> Reply:
        """Stop syncing a topic. What was sent stays with the team."""
        return unshare_topic(self._context, name, topic)

    def sync(self, name: str | None = None, seconds: float = float("inf")) -> list[Reply]:
        """Send and receive changes, for one space or all, and say how each went."""
        return sync_spaces(self._context, name, seconds)

    def leave(self, name: str) -> Reply:
        """Stop syncing a space, and delete its local clone. The entries stay."""
        return leave_space(self._context, name)

    def all(self) -> list[Reply]:
        """The spaces, their topics, and how each last synced."""
        return list_spaces(self._context)
