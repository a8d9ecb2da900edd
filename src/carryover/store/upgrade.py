"""What each version of the database does to the rows of the one before, on any engine.

To add to a version, put the statements in `records/schema.py` and the function in `_STEPS`.
Steps run after every statement, so they use today's verbs. Checksums are written after them.
"""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import KNOWLEDGE, Entry, Version
from carryover.store.engine import Connection
from carryover.store.records.access import EVERYWHERE, Stamp
from carryover.store.records.columns import checksum, from_micros, marks
from carryover.store.records.schema import IDENTITIES
from carryover.store.transaction import Transaction
from carryover.text.scrubber import Scrubber

# Gives a transaction on the connection that is being upgraded, from a workspace's key.
Opener = Callable[[int, Stamp], Transaction]

# Where `state` lists the entries from which an upgrade took credentials, for `doctor` to tell of.
REDACTED = ("upgrade", "redacted")
_PAGE = 1000
# A session that was captured as soon as this is dated well enough.
_PROMPTLY = timedelta(minutes=1)


def upgrade_rows(connection: Connection, version: int, open_on: Opener) -> bool:
    """Bring up the rows of an older version. Returns whether a credential was taken out."""
    # At the store's own time, by which an upgraded backup is still told from newer ones.
    stamp, is_redacted = Stamp(last_change(connection), None), False
    steps = [step for to, its_steps in _STEPS.items() if to > version for step in its_steps]
    for (workspace,) in connection.rows("SELECT key FROM workspaces"):
        tx = open_on(workspace, stamp).seen_from(EVERYWHERE)
        for step in steps:
            step(tx)
        is_redacted |= bool(tx.redacted)
    write_checksums(connection)
    return is_redacted


def last_change(connection: Connection) -> datetime:
    """In any workspace."""
    [(at,)] = connection.rows(
        "SELECT COALESCE(MAX(log.at), 0) FROM workspaces w"
        " JOIN log ON log.workspace = w.key AND log.number = w.last_number"
    )
    return from_micros(at)


def write_checksums(connection: Connection) -> None:
    """Vouch for every row as it is now."""
    for table, identity in IDENTITIES.items():
        this_row = " AND ".join(f"{name} = ?" for name in identity)
        for row in _rows_of(connection, table):
            if (correct := checksum(row)) != row["checksum"]:
                values = [correct, *(row[name] for name in identity)]
                connection.execute(f"UPDATE {table} SET checksum = ? WHERE {this_row}", values)


def _rows_of(connection: Connection, table: str) -> Iterator[dict[str, Any]]:
    names, identity = connection.columns(table), IDENTITIES[table]
    order, after, last = ", ".join(identity), "TRUE", list[Any]()
    while page := connection.rows(
        f"SELECT * FROM {table} WHERE {after} ORDER BY {order} LIMIT {_PAGE}", last
    ):
        rows = [dict(zip(names, values, strict=True)) for values in page]
        yield from rows
        after, last = f"({order}) > ({marks(identity)})", [rows[-1][name] for name in identity]


def _redact_other_records(tx: Transaction) -> None:
    """Saving a record redacts it."""
    scrubber = Scrubber()
    for topic in tx.topics.all():
        if scrubber.record(topic) != topic:
            try:
                tx.topics.save(topic)
            except InvalidInput:
                # Two names differed only in their credentials.
                tx.topics.save(topic._replace(name=f"{scrubber.text(topic.name)} {topic.id[:6]}"))
                tx.note_redacted(scrubber.kinds)
    for project in tx.projects.all():
        if scrubber.record(project) != project:
            tx.projects.save(project)
    for session in tx.sessions.latest():
        if scrubber.record(session) != session:
            tx.sessions.save(session)
    for link in tx.links.all():
        if scrubber.record(link) != link:
            tx.links.save(link)


def _bring_up_entries(tx: Transaction) -> None:
    """Takes credentials out of every version, and fills in `repeated` and the new columns."""
    redacted = []
    for entry in tx.entries.stream(EVERY_ENTRY):
        if entry.confirmations:
            tx.versions.edit_in_place(entry.id, _with_repeats())
        scrubber = Scrubber()
        if tx.erasure.rewrite_versions(entry.id, scrubber.record):
            tx.note_redacted(scrubber.kinds)
            redacted.append(entry.id)
        tx.versions.refresh(entry.id)
    if redacted:
        tx.state.put(*REDACTED, redacted)


def _with_repeats() -> Callable[[Version], Version]:
    """An edit for one entry's versions, the oldest first."""
    repeated = None

    def edit(version: Version) -> Version:
        nonlocal repeated
        if version.action == "confirmed":
            repeated = version.since or version.recorded
        return version._replace(
            entry=version.entry._replace(repeated=version.entry.repeated or repeated)
        )

    return edit


def _record_rulings(tx: Transaction) -> None:
    """In version 1, a conflict was over once both of its entries had been verified."""
    for entry in tx.entries.find(EVERY_ENTRY._replace(concern="disputed")):
        others = tx.entries.find(EVERY_ENTRY._replace(ids=entry.conflicts_with))
        if settled := tuple(other.id for other in others if _both_verified(entry, other)):
            tx.versions.edit_in_place(entry.id, partial(_holding_with, settled, entry))


def _both_verified(one: Entry, other: Entry) -> bool:
    if not (one.verified and other.verified):
        return False
    return all(min(one.verified, other.verified) >= at for at in (one.at, other.at) if at)


def _holding_with(others: tuple[str, ...], latest: Entry, version: Version) -> Version:
    ruled = latest._replace(holds_with=others)
    return version._replace(entry=ruled) if version.entry == latest else version


def _mark_sessions(tx: Transaction) -> None:
    """The new column starts out true."""
    for session in tx.sessions.latest():
        if not session.is_clients:
            tx.sessions.save(session)


def _date_sessions(tx: Transaction) -> None:
    """Version 1 dated a session by its first capture, however long before that it began."""
    for session in tx.sessions.latest():
        turns = tx.entries.stream(EVERY_ENTRY._replace(session=session.id, kinds=["turn"]))
        began = min((turn.at for turn in turns if turn.at), default=None)
        if began and session.started and session.started - began > _PROMPTLY:
            tx.sessions.save(session._replace(started=began))


def _clear_keywords(tx: Transaction) -> None:
    """Before anything is removed from an index that may be damaged."""
    tx.keywords.clear()


def _rebuild_keywords(tx: Transaction) -> None:
    tx.texts.reindex_all()


def _embed_tags(tx: Transaction) -> None:
    """Version 1 left them out of the vectors, and those can only be made again from the start."""
    if any(entry.tags for entry in tx.entries.stream(EVERY_ENTRY._replace(kinds=KNOWLEDGE))):
        tx.vectors.clear()


_STEPS: dict[int, tuple[Callable[[Transaction], None], ...]] = {
    2: (
        _clear_keywords,
        _redact_other_records,
        _bring_up_entries,
        _record_rulings,
        _mark_sessions,
        _date_sessions,
        _rebuild_keywords,
        _embed_tags,
    ),
}
