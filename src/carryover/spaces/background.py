"""Syncing on the side of something else. With no space, each costs one read and no import."""

from contextlib import suppress

from carryover.entries.context import Context
from carryover.entries.membership import spaces_of
from carryover.model.errors import CarryoverError
from carryover.model.replies import Reply

# It isn't ended with the client: the last turn before a client quits is the one that the user's
# other machine needs. So it is kept short instead.
_BACKGROUND_SECONDS = 20


def sync_briefly(context: Context) -> list[Reply]:
    """For a caller who is waiting, and whose own work is saved whatever happens here."""
    if not _has_spaces(context):
        return []
    from carryover.spaces.sync import sync_spaces

    return sync_spaces(context, seconds=context.config.number("checkpoint_sync_seconds"))


def sync_soon(context: Context) -> None:
    """Start a process that syncs and then ends. The next sync reports whatever went wrong."""
    if not _has_spaces(context):
        return
    from carryover.system.processes import detach

    settings = {"CARRYOVER_WORKSPACE": context.workspace, "CARRYOVER_MODELS": "off"}
    command = ["space", "sync", f"--seconds={_BACKGROUND_SECONDS}"]
    with suppress(OSError):
        detach("carryover", command, context.config.home, settings)


def _has_spaces(context: Context) -> bool:
    # A remote server runs no git for a caller.
    if context.folder is None:
        return False
    with suppress(CarryoverError), context.read_everywhere() as work:
        return bool(spaces_of(work.tx))
    return False
