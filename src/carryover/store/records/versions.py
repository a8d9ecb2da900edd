"""The one write path for entries: every change appends an immutable version.

The `entries` row is only a copy of the latest version's filterable fields.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from carryover.model.errors import InvalidInput, NotFound
from carryover.model.ids import new_id, short_id
from carryover.model.limits import ENTRY_CHARS, REDACTED_GROWTH
from carryover.model.people import seen_by, written_by
from carryover.model.records import Entry, Version
from carryover.store.records.access import Access, Records
from carryover.store.records.columns import checksum, dump, from_micros, load, to_micros
from carryover.store.records.entries import STANDING, name_list
from carryover.store.records.texts import Texts, worded_alike
from carryover.text.freshness import expiry
from carryover.text.sameness import fingerprint

VERSION_COLUMNS = (
    "v.id, v.details, t.content, v.action, v.recorded, v.since, v.parent, v.actor, v.session,"
    " v.note"
)
# The fields of an entry that its row has as they are.
COPIED_FIELDS = (
    "id", "project", "scope", "topic", "kind", "status", "role", "origin", "domain", "channel",
    "session", "branch", "import_run", "external_id", "importance", "author",
)  # fmt: skip
_STORED_CHARS = REDACTED_GROWTH * ENTRY_CHARS


class _Head(NamedTuple):
    entry_key: int
    version_key: int
    text: int
    number: int
    version: Version


class Versions(Records):
    def __init__(self, access: Access, texts: Texts) -> None:
        super().__init__(access)
        self._texts = texts

    def create(self, entry: Entry, note: str | None = None) -> Entry:
        """Store a new entry, and return it as stored."""
        at, actor = self._access.stamp
        first = Version(new_id(), entry, "created", at, entry.at, None, actor)
        return self._write(first._replace(session=self._access.session, note=note), None).entry

    def revise(
        self, entry: Entry, action: str, note: str | None = None, since: datetime | None = None
    ) -> Entry:
        """Store a changed entry as its next version, in force from `since` or from now."""
        head = self._head(entry.id)
        if head is None:
            raise NotFound(f"No entry has the id {short_id(entry.id)}.")
        at, actor = self._access.stamp
        # Neither a backdated change nor a clock that jumped may start before the version it ends.
        since = max(since or at, head.version.since or since or at)
        version = Version(new_id(), entry, action, at, since, head.version.id, actor)
        return self._write(version._replace(session=self._access.session, note=note), head).entry

    def append(self, version: Version) -> Version:
        """Store a version that was made elsewhere, as it is, and make it the entry's latest."""
        head, entry_id = self._head(version.entry.id), version.entry.id
        sql = "SELECT 1 FROM entries WHERE workspace = ? AND id = ?"
        if head is None and self._access.person and self._rows(sql, (self._workspace, entry_id)):
            raise InvalidInput(f"{short_id(entry_id)} is another person's, and stays as it is.")
        return self._write(version, head)

    def put_back(self, key: int | None, history: Sequence[tuple[int, Version]]) -> None:
        """For repair: an entry that the log knows already, with each version's number there."""
        for number, version in history:
            self._write(version, self._head(version.entry.id), number, key)

    def history(self, entry_id: str) -> list[Version]:
        """Every version of a visible entry, the oldest first."""
        return [self._seen(head.version) for head in self._select("v.entry = e.key", entry_id)]

    def reworded(self) -> list[str]:
        """The ids of the entries whose history has other words than they do now, or a note."""
        visible, values = self._access.visible_entry()
        rows = self._rows(
            "SELECT DISTINCT e.id FROM entries e JOIN versions v ON v.entry = e.key"
            f" WHERE e.workspace = ? AND {visible} AND (v.text <> e.text OR v.note IS NOT NULL)",
            (self._workspace, *values),
        )
        return [entry_id for (entry_id,) in rows]

    def at_change(self, entry_id: str, number: int) -> Version | None:
        """The version that an entry had when the log stood at a number."""
        heads = self._select(f"v.entry = e.key AND v.number <= {number:d}", entry_id)
        return self._seen(heads[-1].version) if heads else None

    def exists(self, entry_id: str, action: str, session: str | None) -> bool:
        """Whether a session has made this change to an entry."""
        return bool(
            self._rows(
                "SELECT 1 FROM entries e JOIN versions v ON v.entry = e.key WHERE e.workspace = ?"
                " AND e.id = ? AND v.action = ? AND COALESCE(v.session, '') = ? LIMIT 1",
                (self._workspace, entry_id, action, session or ""),
            )
        )

    def edit_in_place(self, entry_id: str, edit: Callable[[Version], Version]) -> list[int] | None:
        """For erasing and upgrading. Returns the texts now unused, or None if nothing changed."""
        stored = self._select("v.entry = e.key", entry_id)
        edited = [edit(old.version) for old in stored]
        if edited == [old.version for old in stored]:
            return None
        texts: list[int] = []
        for place, (old, new) in enumerate(zip(stored, edited, strict=True)):
            if place and worded_alike(new.entry, edited[place - 1].entry):
                texts.append(texts[-1])
            elif worded_alike(new.entry, old.version.entry):
                texts.append(old.text)
            else:
                # Under a new key, since vectors are made in the order of keys.
                _refuse_bad_length(new.entry)
                texts.append(self._texts.add(new.entry))
            row = version_row(new, old.entry_key, texts[-1], old.number)
            self._update("versions", old.version_key, row)
        latest = entry_row(edited[-1].entry, texts[-1], stored[-1].number)
        self._update("entries", stored[-1].entry_key, latest)
        return sorted({old.text for old in stored}.difference(texts))

    def refresh(self, entry_id: str) -> None:
        """Copy an entry's fields to its row again, for a column that is new or a rule that is."""
        if head := self._head(entry_id):
            row = entry_row(head.version.entry, head.text, head.number)
            self._update("entries", head.entry_key, row)

    def _head(self, entry_id: str) -> _Head | None:
        return next(iter(self._select("v.key = e.version", entry_id)), None)

    def _select(self, which: str, entry_id: str) -> list[_Head]:
        visible, hidden = self._access.visible_entry()
        own, person = self._access.own("v.owner")
        rows = self._rows(
            f"SELECT e.key, v.key, v.text, v.number, {VERSION_COLUMNS} FROM entries e"
            f" JOIN versions v ON {which} JOIN texts t ON t.key = v.text"
            f" WHERE e.workspace = ? AND e.id = ? AND {visible} AND {own} ORDER BY v.key",
            (self._workspace, entry_id, *hidden, *person),
        )
        return [_Head(row[0], row[1], row[2], row[3], version_from(*row[4:])) for row in rows]

    def _seen(self, version: Version) -> Version:
        return version._replace(entry=seen_by(self._access.person, version.entry))

    def _write(
        self,
        version: Version,
        head: _Head | None,
        number: int | None = None,
        key: int | None = None,
    ) -> Version:
        version = self._access.scrubber.record(version)
        before = head.version.entry if head else None
        entry = written_by(self._access.person, version.entry, before)
        version = version._replace(entry=entry)
        if head and before and worded_alike(entry, before):
            text = head.text
        else:
            self._access.refuse_if_off(entry.project)
            _refuse_bad_length(entry)
            text = self._texts.add(entry)
        number = number or self._access.log("entry", entry.id, version.action)
        columns = entry_row(entry, text, number)
        if head:
            key = head.entry_key
            self._update("entries", key, columns)
            until = (to_micros(version.since), head.version_key)
            self._execute("UPDATE versions SET until = ? WHERE key = ?", until)
        else:
            columns |= {"key": key} if key else {}
            key = int(self._insert("entries", "RETURNING key", **columns)[0][0])
        row = version_row(version, key, text, number)
        [(version_key,)] = self._insert("versions", "RETURNING key", **row)
        self._execute("UPDATE entries SET version = ? WHERE key = ?", (version_key, key))
        self._record_derivation(key, entry, before)
        return self._seen(version)

    def _record_derivation(self, key: int, entry: Entry, before: Entry | None) -> None:
        # Ties are only ever added: an older version may still hold a dropped source's words.
        if entry.derived_from or (before and before.derived_from):
            bound = "SELECT source FROM derivations WHERE entry = ? AND binding = 1"
            ties = self._rows(bound, (key,))
            for source in {*entry.derived_from, *(source for (source,) in ties)}:
                # What replaces its own source must not be withheld for doing so.
                binding = source in entry.derived_from and source not in entry.supersedes
                self._put("derivations", source=source, entry=key, binding=int(binding))
            self._withhold([(key, entry.id)])
        if before and before.status != entry.status:
            self._withhold(self._derivatives(entry.id))

    def _withhold(self, pending: list[tuple[int, str]]) -> None:
        """Hold back, or release, entries by whether a source is retired, and so on downwards."""
        while pending:
            key, entry_id = pending.pop()
            retired_source = self._rows(
                "SELECT 1 FROM derivations d"
                " JOIN entries s ON s.workspace = d.workspace AND s.id = d.source"
                " WHERE d.entry = ? AND d.binding = 1"
                " AND (s.status IN ('superseded', 'retracted') OR s.withheld = 1) LIMIT 1",
                (key,),
            )
            withheld = int(bool(retired_source))
            if self._rows("SELECT 1 FROM entries WHERE key = ? AND withheld <> ?", (key, withheld)):
                self._execute("UPDATE entries SET withheld = ? WHERE key = ?", (withheld, key))
                self._access.log("entry", entry_id, "withheld" if withheld else "released")
                pending += self._derivatives(entry_id)

    def _derivatives(self, entry_id: str) -> list[tuple[int, str]]:
        return self._rows(
            "SELECT e.key, e.id FROM derivations d JOIN entries e ON e.key = d.entry"
            " WHERE d.workspace = ? AND d.source = ?",
            (self._workspace, entry_id),
        )

    def _update(self, table: str, key: int, row: dict[str, Any]) -> None:
        columns = row | {"checksum": checksum({"workspace": self._workspace} | row)}
        changes = ", ".join(f"{name} = ?" for name in columns)
        self._execute(f"UPDATE {table} SET {changes} WHERE key = ?", [*columns.values(), key])


def _refuse_bad_length(entry: Entry) -> None:
    if not entry.content.strip() or len(entry.content) > _STORED_CHARS:
        raise InvalidInput(f"An entry's text must have 1 to {ENTRY_CHARS:,} characters.")


def entry_row(entry: Entry, text: int, number: int) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in COPIED_FIELDS} | {
        "text": text,
        "number": number,
        "origin_family": entry.origin.partition(":")[0],
        "fingerprint": fingerprint(entry.content),
        "owner": _owner(entry),
        "pinned": int(entry.pinned or bool(entry.pinned_by)),
        "pinned_by": _pinned_by(entry),
        "standing": STANDING.get(entry.kind) if entry.status == "active" else None,
        "due": to_micros(entry.due),
        "at": to_micros(entry.at),
        "expires": to_micros(expiry(entry)),
        "verified": int(entry.verified is not None),
        "citing": int(any(source.fingerprint for source in entry.sources)),
        "about_files": int(bool(entry.paths or entry.sources)),
        "guarding": int(entry.guard is not None),
        "unjudged": int(bool(entry.look_alikes)),
        "disputed": int(bool(entry.conflicts_with)),
    }


def version_row(version: Version, entry_key: int, text: int, number: int) -> dict[str, Any]:
    copied = ("id", "parent", "action", "actor", "session", "note")
    return {name: getattr(version, name) for name in copied} | {
        "entry": entry_key,
        "text": text,
        "number": number,
        "recorded": to_micros(version.recorded),
        "since": to_micros(version.since),
        "status": version.entry.status,
        "topic": version.entry.topic,
        "owner": _owner(version.entry),
        "details": dump(version.entry, without=("content",)),
    }


def _owner(entry: Entry) -> str | None:
    return entry.author if entry.private else None


def _pinned_by(entry: Entry) -> str | None:
    if not entry.pinned:
        return name_list(entry.pinned_by) or None
    return entry.author and name_list([entry.author, *entry.pinned_by])


def version_from(
    version_id: str,
    details: str,
    content: str,
    action: str,
    recorded: int,
    since: int | None,
    *rest: str | None,
) -> Version:
    entry = load(Entry, details, content=content)
    start = None if since is None else from_micros(since)
    return Version(version_id, entry, action, from_micros(recorded), start, *rest)
