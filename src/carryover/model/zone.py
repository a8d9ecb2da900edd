"""The time zone in which days are counted: this machine's, or on a server its caller's."""

from contextvars import ContextVar
from datetime import UTC, datetime, tzinfo

# None is this machine's.
ZONE: ContextVar[tzinfo | None] = ContextVar("zone", default=None)


def to_local(time: datetime) -> datetime:
    return time.astimezone(ZONE.get())


def from_local(time: datetime) -> datetime:
    """In UTC, the time that the user's clock shows."""
    return time.replace(tzinfo=ZONE.get()).astimezone(UTC)
