"""The sessions of this machine that may have left something unread.

They are noted in files, since a session must be found again though no store heard of it.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from carryover.entries.context import Context
from carryover.system.hook_files import expire, file_name, folder_of, newest_first, replace

# A session may go on with no hook firing. After this, it is watched only until it has been read.
_LIVE_SECONDS = 2 * 86_400
# Clients delete their transcripts after about as long.
_KEPT_SECONDS = 30 * 86_400
_AT_ONCE = 200


class Watched(NamedTuple):
    context: Context
    transcript: Path
    is_old: bool


def watch(context: Context, transcript: Path) -> None:
    # A worktree may be gone by the time that its session can be stored.
    folders = [str(context.folder), context.site.repository if context.site else ""]
    note = [context.conversation, str(transcript), folders, context.client]
    replace(_file(context), json.dumps(note))


def unwatch(context: Context) -> None:
    _file(context).unlink(missing_ok=True)


def watched(context: Context) -> list[Watched]:
    """The latest first."""
    notes, found = _folder(context), []
    expire(notes, _KEPT_SECONDS)
    for written, file in newest_first(notes)[:_AT_ONCE]:
        with suppress(OSError, ValueError, TypeError):
            conversation, transcript, folders, client = json.loads(file.read_bytes())
            folder = next(filter(os.path.isdir, folders), folders[0])
            other = context._replace(conversation=conversation, folder=Path(folder), client=client)
            found.append(Watched(other, Path(transcript), written < time.time() - _LIVE_SECONDS))
    return found


def _file(context: Context) -> Path:
    return _folder(context) / file_name(context.conversation)


def _folder(context: Context) -> Path:
    """One for each store, so that no session is caught up into any but its own."""
    if context.server:
        return context.server.folder("watched")
    store = ascii([context.config.database_url, context.workspace, context.person]).encode()
    return folder_of(context.config.home, f"watched-{crc32(store):08x}")
