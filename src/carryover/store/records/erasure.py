"""Deleting entries for good, and the tombstones that keep them from coming back."""

from collections.abc import Callable, Sequence

from carryover.model.digests import sha256_of
from carryover.model.records import Entry, Tombstone, Version
from carryover.store.engine import KeywordIndex, VectorIndex
from carryover.store.records.access import EVERYWHERE, Access, Records
from carryover.store.records.columns import marks
from carryover.store.records.texts import Texts
from carryover.store.records.versions import Versions
from carryover.text.sameness import fingerprint


class Erasure(Records):
    def __init__(
        self, access: Access, texts: Texts, keywords: KeywordIndex, vectors: VectorIndex
    ) -> None:
        super().__init__(access)
        self._versions = Versions(access.seen_from(EVERYWHERE).for_person(None), texts)
        self._keywords, self._vectors = keywords, vectors
        self._salts: list[str] | None = None

    def erase(self, entry_ids: Sequence[str], *, tombstones: bool) -> list[str]:
        """Delete entries with every version, and return the ids of all that went.

        With tombstones this is forgetting, and their derivatives go too. Without, it is tidying.
        """
        erased, texts, pending = [], [], list(entry_ids)
        while pending:
            entry_id = pending.pop()
            here = (self._workspace, entry_id)
            for (key,) in self._rows(
                "SELECT key FROM entries WHERE workspace = ? AND id = ?", here
            ):
                derivatives = self._rows(
                    "SELECT e.id FROM derivations d JOIN entries e ON e.key = d.entry"
                    " WHERE d.workspace = ? AND d.source = ?",
                    here,
                )
                pending += [derivative for (derivative,) in derivatives if tombstones]
                texts += self._erase_one(key, entry_id, tombstones)
                erased.append(entry_id)
        self._keywords.remove(texts)
        self._vectors.remove(texts)
        return erased

    def rewrite(
        self,
        entry_id: str,
        edit: Callable[[Entry], Entry],
        edit_note: Callable[[str], str | None] = str,
    ) -> bool:
        """Take words out of every version of an entry, in place. Returns whether any changed.

        No version is added, and the log says "rewritten". An edit must leave some content, and the
        entry's id, status and sources of derivation as they are. The old words stay in the file's
        free space and in backups until `Store.purge`.
        """
        return self.rewrite_versions(
            entry_id,
            lambda old: old._replace(
                entry=edit(old.entry), note=edit_note(old.note) if old.note else old.note
            ),
        )

    def rewrite_versions(self, entry_id: str, edit: Callable[[Version], Version]) -> bool:
        """`rewrite`, for an edit that needs to see each whole version."""
        unused = self._versions.edit_in_place(entry_id, edit)
        if unused is None:
            return False
        self._execute(f"DELETE FROM texts WHERE key IN ({marks(unused)})", unused)
        self._keywords.remove(unused)
        self._vectors.remove(unused)
        self._access.log("entry", entry_id, "rewritten")
        return True

    def drop_note(self, entry_id: str, version_id: str) -> None:
        self._versions.edit_in_place(
            entry_id, lambda old: old._replace(note=None) if old.id == version_id else old
        )

    def is_forgotten(self, entry_id: str | None = None, content: str | None = None) -> bool:
        """Whether a tombstone stands for this id or for this text."""
        digests = [_digest(salt, content) for salt in self._all_salts()] if content else []
        return bool(
            self._rows(
                "SELECT 1 FROM tombstones WHERE workspace = ? AND entry = ? UNION ALL"
                f" SELECT 1 FROM tombstones WHERE workspace = ? AND digest IN ({marks(digests)})",
                (self._workspace, entry_id, self._workspace, *digests),
            )
        )

    def tombstones(self) -> list[Tombstone]:
        rows = self._rows(
            "SELECT entry, salt, digest FROM tombstones WHERE workspace = ? ORDER BY entry, digest",
            (self._workspace,),
        )
        return [Tombstone(*row) for row in rows]

    def add_tombstone(self, tombstone: Tombstone) -> None:
        self._salts = None
        self._insert("tombstones", "ON CONFLICT DO NOTHING", **tombstone._asdict())

    def add_text_tombstone(self, entry_id: str, text: str) -> None:
        """Keep a text out from now on, in the name of a forgotten entry."""
        salt = self.salt()
        self.add_tombstone(Tombstone(entry_id, salt, _digest(salt, text)))

    def has_tombstone(self, tombstone: Tombstone) -> bool:
        return bool(
            self._rows(
                "SELECT 1 FROM tombstones WHERE workspace = ? AND entry = ? AND digest = ?",
                (self._workspace, tombstone.entry, tombstone.digest),
            )
        )

    def remove_tombstone(self, entry_id: str, digest: str) -> None:
        self._delete("tombstones", entry=entry_id, digest=digest)

    def salt(self) -> str:
        """The workspace's own salt, for any hash that may outlive the text that it was made of."""
        return str(
            self._rows("SELECT salt FROM workspaces WHERE key = ?", (self._workspace,))[0][0]
        )

    def _erase_one(self, key: int, entry_id: str, tombstones: bool) -> list[int]:
        wordings = self._rows(
            "DELETE FROM texts WHERE key IN (SELECT text FROM versions WHERE entry = ?)"
            " RETURNING key, content",
            (key,),
        )
        if tombstones:
            for _, content in wordings:
                self.add_text_tombstone(entry_id, content)
        self._execute("DELETE FROM versions WHERE entry = ?", (key,))
        self._execute("DELETE FROM derivations WHERE entry = ?", (key,))
        self._execute("DELETE FROM entries WHERE key = ?", (key,))
        self._delete("links", source=entry_id)
        self._delete("links", target=entry_id)
        self._access.log("entry", entry_id, "forgotten" if tombstones else "removed")
        return [text for text, _ in wordings]

    def _all_salts(self) -> list[str]:
        """Tombstones from other stores come with the salts of those stores."""
        if self._salts is None:
            rows = self._rows(
                "SELECT DISTINCT salt FROM tombstones WHERE workspace = ?", (self._workspace,)
            )
            self._salts = [salt for (salt,) in rows]
        return self._salts


def _digest(salt: str, content: str) -> str:
    return sha256_of(f"{salt}:{fingerprint(content)}".encode())[:32]
