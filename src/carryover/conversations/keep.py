"""The store's half of capture. It gets exchanges that have been read and cleaned elsewhere."""

from datetime import datetime, timedelta
from typing import NamedTuple

from carryover.conversations.cursors import (
    Cursor,
    Thread,
    count_unreadable,
    read_cursor,
    write_cursor,
)
from carryover.conversations.exchanges import Exchange
from carryover.conversations.off import Span, times_off
from carryover.entries.context import Context, Work
from carryover.model.errors import ProjectOff
from carryover.remote.served import served

# Only a parcel whose reply was lost comes again, and that before any later one.
_PARCELS_KNOWN = 50
_LATE = timedelta(minutes=5)


class Start(NamedTuple):
    """Where the reading of a transcript begins."""

    stored: Cursor | None
    # For a transcript that is new, or has been rewritten.
    first: Cursor
    off: list[Span]


class Kept(NamedTuple):
    cursor: Cursor
    turns: int = 0
    entries: int = 0


class Parcel(NamedTuple):
    """What one hook saw of a conversation that has no transcript."""

    id: str
    at: datetime
    thread: Thread
    exchanges: list[Exchange]


@served()
def start_of(context: Context, name: str) -> Start:
    with context.read() as work:
        if work.place.mode == "off":
            raise ProjectOff
        newest = work.tx.entries.first(work.applying._replace(kinds=["turn"], with_global=False))
        first = Cursor(seen_until=newest.at if newest else None)
        return Start(read_cursor(work.tx, name), first, times_off(work))


@served(repeatable=False)
def keep_batch(
    context: Context,
    name: str,
    before: Cursor | None,
    after: Cursor,
    exchanges: list[Exchange],
    unreadable: int,
    written: datetime | None,
) -> Kept | None:
    """None if the cursor has moved: another process has this batch, or it has come twice."""
    with context.write() as work:
        if read_cursor(work.tx, name) != before:
            return None
        count_unreadable(work.tx, unreadable)
        return keep(work, name, after, exchanges, written)


@served(repeatable=False)
def keep_parcel(context: Context, name: str, parcel: Parcel) -> Kept:
    with context.write() as work:
        cursor = read_cursor(work.tx, name) or Cursor()
        if parcel.id in cursor.parcels:
            return Kept(cursor)
        cursor = cursor._replace(
            number=work.tx.log.cursor().number,
            thread=parcel.thread,
            parcels=(*cursor.parcels, parcel.id)[-_PARCELS_KNOWN:],
        )
        written = parcel.at if work.now - parcel.at > _LATE else None
        return keep(work, name, cursor, parcel.exchanges, written)


def keep(
    work: Work, name: str, cursor: Cursor, exchanges: list[Exchange], written: datetime | None
) -> Kept:
    # These would slow a hook that finds nothing new.
    from carryover.conversations.keeper import Keeper
    from carryover.conversations.retention import expire_turns

    keeper, numbers = Keeper(work, cursor.number, cursor.seen_until, written), list(cursor.numbers)
    for exchange in exchanges:
        if exchange.rewinds and (undone := numbers[-exchange.rewinds :]):
            keeper.rewind(undone[0])
            del numbers[-exchange.rewinds :]
        if exchange.opens:
            numbers.append(work.tx.log.cursor().number)
        if exchange.events:
            keeper.keep(exchange)
    if any(exchange.events for exchange in exchanges):
        expire_turns(work)
        cursor = cursor._replace(number=work.tx.log.cursor().number)
    cursor = cursor._replace(numbers=tuple(numbers[-len(cursor.thread.parents) :]))
    write_cursor(work.tx, name, cursor)
    return Kept(cursor, keeper.turns, keeper.entries)
