"""The last briefing and guards of each checkout, which serve while the server is away."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from carryover.git.sites import LocalSite
from carryover.model.errors import ServerAway
from carryover.model.wire import decode, encode
from carryover.remote.server import Server
from carryover.system.hook_files import expire, file_name, replace

_Value = TypeVar("_Value")

_KEPT_SECONDS = 30 * 86_400


def fresh_or_last(
    server: Server, folder: Path, name: str, kind: type[_Value], fetch: Callable[[], _Value]
) -> tuple[_Value, datetime | None]:
    """With when it was fetched, if that wasn't now."""
    file = server.folder("copies") / file_name(f"{name} {LocalSite(folder).root}")
    try:
        value = fetch()
    except ServerAway:
        with suppress(OSError, ValueError):
            fetched = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
            return decode(kind, json.loads(file.read_bytes())), fetched
        raise
    with suppress(OSError):
        replace(file, json.dumps(encode(value)))
        expire(file.parent, _KEPT_SECONDS)
    return value, None


def drop_copies(home: Path) -> None:
    from carryover.system.whole_files import discard

    for folder in home.glob("remote/copies-*"):
        discard(folder)
