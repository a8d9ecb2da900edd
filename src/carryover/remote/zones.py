"""Telling a server this machine's time zone."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, timezone, tzinfo

from carryover.model.wire import Malformed
from carryover.model.zone import ZONE
from carryover.remote.messages import Zone


def own_zone() -> Zone:
    name = os.environ.get("TZ", "").removeprefix(":")
    with suppress(OSError):
        name = name or os.readlink("/etc/localtime")
    return Zone(name.rpartition("zoneinfo/")[2], time.localtime().tm_gmtoff)


@contextmanager
def days_counted_in(zone: Zone) -> Iterator[None]:
    token = ZONE.set(_rules_of(zone))
    try:
        yield
    finally:
        ZONE.reset(token)


def _rules_of(zone: Zone) -> tzinfo:
    """Only a name tells when the clocks change. Without one that fits, today's offset must do."""
    from zoneinfo import ZoneInfo

    if abs(zone.seconds) >= 86_400:
        raise Malformed
    offset = timedelta(seconds=zone.seconds)
    with suppress(ValueError, LookupError, OSError):
        if datetime.now(named := ZoneInfo(zone.name)).utcoffset() == offset:
            return named
    return timezone(offset)
