"""The sessions of this machine that may have left something unread.

They are noted in files, since a session must be found again though no store heard of it.
"""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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
    note = [context.conversation, str(transcript), str(context.folder), context.client]
    replace(_file(context), json.dumps(note))


def unwatch(context: Context) -> None:
    _file(context).unlink(missing_ok=True)


def watched(context: Context) -> list[Watched]:
    """The latest first."""
    notes, found = folder_of(context.config.home, "watched"), []
    expire(notes, _KEPT_SECONDS)
    for written, file in newest_first(notes)[:_AT_ONCE]:
        with suppress(OSError, ValueError, TypeError):
            conversation, transcript, folder, client = json.loads(file.read_bytes())
            other = context._replace(conversation=conversation, folder=Path(folder), client=client)
            found.append(Watched(other, Path(transcript), written < time.time() - _LIVE_SECONDS))
    return found


def _file(context: Context) -> Path:
    return folder_of(context.config.home, "watched") / file_name(context.conversation)
