"""The keys of the HTTP server. Only their hashes are kept."""

from collections.abc import Sequence

from carryover.model.records import Key
from carryover.store.engine import Connection
from carryover.store.migrations import Migration, refuse_if_newer
from carryover.store.records.access import Records, insert
from carryover.store.records.columns import dump, load


class Keys(Records):
    """These span workspaces, since a request's key is what tells its workspace."""

    def all(self) -> list[Key]:
        return list(self.by_digest().values())

    def by_digest(self) -> dict[str, Key]:
        rows = self._access.connection.shared_rows("SELECT digest, record FROM keys ORDER BY name")
        return {digest: _key(record) for digest, record in rows}

    def add(self, key: Key, digest: str) -> bool:
        """False if the name is taken."""
        row = {"name": key.name, "digest": digest, "record": dump(key)}
        unless_taken = "ON CONFLICT DO NOTHING RETURNING name"
        return bool(insert(self._access.connection, "keys", row, unless_taken))

    def delete(self, name: str) -> bool:
        return bool(self._rows("DELETE FROM keys WHERE name = ? RETURNING name", (name,)))


def find_key(connection: Connection, digest: str, migrations: Sequence[Migration]) -> Key | None:
    """Every request asks this, so it is one statement, which needs no transaction."""
    [(record, version)] = connection.shared_rows(
        "SELECT (SELECT record FROM keys WHERE digest = ?), MAX(version) FROM migrations", (digest,)
    )
    refuse_if_newer(version, migrations)
    return _key(record) if record else None


def _key(record: str) -> Key:
    key = load(Key, record)
    return key._replace(person=key.person or key.name)
