"""The keys of the HTTP server. Only their hashes are kept."""

from typing import Any

from carryover.model.records import Key
from carryover.store.records.access import Records, insert
from carryover.store.records.columns import dump, load


class Keys(Records):
    """These span workspaces, since a request's key is what tells its workspace."""

    def with_digest(self, digest: str) -> Key | None:
        return next(iter(self._select("digest = ?", digest)), None)

    def all(self) -> list[Key]:
        return self._select("TRUE")

    def by_digest(self) -> dict[str, Key]:
        rows = self._rows("SELECT digest, record FROM keys")
        return {digest: _key(record) for digest, record in rows}

    def add(self, key: Key, digest: str) -> bool:
        """False if the name is taken."""
        row = {"name": key.name, "digest": digest, "record": dump(key)}
        unless_taken = "ON CONFLICT DO NOTHING RETURNING name"
        return bool(insert(self._access.connection, "keys", row, unless_taken))

    def delete(self, name: str) -> bool:
        return bool(self._rows("DELETE FROM keys WHERE name = ? RETURNING name", (name,)))

    def _select(self, condition: str, *parameters: Any) -> list[Key]:
        rows = self._rows(f"SELECT record FROM keys WHERE {condition} ORDER BY name", parameters)
        return [_key(record) for (record,) in rows]


def _key(record: str) -> Key:
    key = load(Key, record)
    return key._replace(person=key.person or key.name)
