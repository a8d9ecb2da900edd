"""Vector search on pgvector: exact over few rows, and through the HNSW graph over many."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from carryover.model.filters import EntryFilter
from carryover.store.engine import Match
from carryover.store.postgres.filtered import few_texts, passes
from carryover.store.postgres.schema import INDEXED_DIMENSIONS
from carryover.store.records.access import Records

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float32]

# The graph holds every workspace's vectors, so a scan beats it for a set up to this size.
_SCANNED = 20_000
# A filter that passes no more than this is quicker to list than to test row by row.
_NARROW = 1_000
# In a set no larger than this, it isn't worth asking whether the filter is narrow.
_SMALL = 2_000


class _VectorSet(NamedTuple):
    key: int
    dimensions: int
    filled_through: int
    added: int


class PostgresVectors(Records):
    def add(self, model: str, texts: Sequence[int], vectors: Floats) -> None:
        self._execute(
            "INSERT INTO vector_sets (workspace, model, dimensions, filled_through, added)"
            " VALUES (?, ?, ?, 0, 0) ON CONFLICT DO NOTHING",
            (self._workspace, model, vectors.shape[1]),
        )
        # A text may have been forgotten, or filled by another process, while it was embedded.
        self._execute(
            "WITH added AS (INSERT INTO vectors SELECT s.key, given.text,"
            "  row_number() OVER (PARTITION BY given.text ORDER BY place), s.dimensions,"
            "  embedding::halfvec"
            "  FROM vector_sets s, unnest(?::bigint[], ?::text[])"
            "  WITH ORDINALITY given (text, embedding, place)"
            "  WHERE s.workspace = ? AND s.model = ? AND given.text > s.filled_through"
            "  AND EXISTS (SELECT 1 FROM texts WHERE key = given.text) RETURNING vector_set, text)"
            " UPDATE vector_sets s SET filled_through = last, added = s.added + count"
            " FROM (SELECT vector_set, MAX(text) AS last, COUNT(*) FROM added GROUP BY 1) summary"
            " WHERE s.key = summary.vector_set",
            (list(texts), [_literal(vector) for vector in vectors], self._workspace, model),
        )

    def remove(self, texts: Sequence[int]) -> None:
        self._execute(
            "DELETE FROM vectors WHERE text = ANY(?::bigint[])"
            " AND vector_set IN (SELECT key FROM vector_sets WHERE workspace = ?)",
            (list(texts), self._workspace),
        )

    def clear(self, keep: str | None = None) -> None:
        self._execute(
            "WITH gone AS (DELETE FROM vector_sets WHERE workspace = ? AND model <> ?"
            " RETURNING key) DELETE FROM vectors WHERE vector_set IN (SELECT key FROM gone)",
            (self._workspace, keep or ""),
        )

    def filled_through(self, model: str) -> int:
        stored = self._find(model)
        return stored.filled_through if stored else 0

    def is_damaged(self, model: str) -> bool:
        """The engine's checksums guard these rows, and fail the read that meets a bad page."""
        return False

    def nearest(self, model: str, vector: Floats, where: EntryFilter, limit: int) -> list[Match]:
        stored = self._find(model)
        if stored is None:
            return []
        if (few := self._few(stored, where)) is not None:
            return self._scan(stored, vector, where, limit, among=few)
        found = self._walk(stored, vector, where, limit) if stored.added > _SCANNED else []
        # The graph gives up after a while, which a filter that is rare nearby can outlast.
        return found if len(found) >= limit else self._scan(stored, vector, where, limit)

    def passages(self, model: str, texts: Sequence[int]) -> tuple[list[int], Floats]:
        stored = self._find(model)
        return self._fetch(stored, "text = ANY(?::bigint[]) ORDER BY text, passage", [list(texts)])

    def sample(self, model: str, where: EntryFilter, size: int = 512) -> Floats:
        stored = self._find(model)
        condition, parameters = passes(self._access, where, "x.text")
        if stored and (few := self._few(stored, where)) is not None:
            condition, parameters = "text = ANY(?::bigint[])", [few]
        tail = f"{condition} ORDER BY hashint8(text), passage LIMIT ?"
        return self._fetch(stored, tail, [*parameters, size])[1]

    def _few(self, stored: _VectorSet, where: EntryFilter) -> list[int] | None:
        return few_texts(self._access, where, _NARROW) if stored.added > _SMALL else None

    def _scan(
        self,
        stored: _VectorSet,
        vector: Floats,
        where: EntryFilter,
        limit: int,
        among: list[int] | None = None,
    ) -> list[Match]:
        condition, parameters = passes(self._access, where, "x.text")
        only, listed = ("", []) if among is None else ("AND text = ANY(?::bigint[])", [among])
        rows = self._rows(
            "SELECT * FROM (SELECT text, -MIN(embedding <#> (SELECT ?::halfvec)) AS cosine"
            f" FROM vectors WHERE vector_set = ? {only}"
            f" GROUP BY text ORDER BY cosine DESC OFFSET 0) x WHERE {condition} LIMIT ?",
            (_literal(vector), stored.key, *listed, *parameters, limit),
        )
        return [Match(*row) for row in rows]

    def _walk(
        self, stored: _VectorSet, vector: Floats, where: EntryFilter, limit: int
    ) -> list[Match]:
        size = stored.dimensions
        if size not in INDEXED_DIMENSIONS:
            return []
        condition, parameters = passes(self._access, where, "x.text")
        # The `+ 0` leaves the graph as the only index that fits. Passages of one text take room.
        rows = self._rows(
            f"SELECT text, -MIN(distance) AS cosine FROM (SELECT text, embedding::halfvec({size})"
            f" <#> ?::halfvec({size}) AS distance FROM vectors x WHERE dimensions = {size}"
            f" AND vector_set + 0 = ? AND {condition} ORDER BY distance LIMIT ?) near"
            " GROUP BY text ORDER BY cosine DESC LIMIT ?",
            (_literal(vector), stored.key, *parameters, limit + limit // 2, limit),
        )
        return [Match(*row) for row in rows]

    def _fetch(
        self, stored: _VectorSet | None, tail: str, parameters: list[Any]
    ) -> tuple[list[int], Floats]:
        import numpy as np

        if stored is None:
            return [], np.zeros((0, 0), np.float32)
        rows = self._rows(
            f"SELECT text, halfvec_send(embedding) FROM vectors x WHERE vector_set = ? AND {tail}",
            (stored.key, *parameters),
        )
        # On the wire a vector is two 16-bit fields of header, and then big-endian halves.
        halves = np.frombuffer(b"".join(row[1] for row in rows), ">f2")
        vectors = halves.reshape(len(rows), stored.dimensions + 2)[:, 2:].astype(np.float32)
        return [row[0] for row in rows], vectors

    def _find(self, model: str) -> _VectorSet | None:
        rows = self._rows(
            "SELECT key, dimensions, filled_through, added FROM vector_sets"
            " WHERE workspace = ? AND model = ?",
            (self._workspace, model),
        )
        return _VectorSet(*rows[0]) if rows else None


def _literal(vector: Floats) -> str:
    return f"[{','.join(f'{value:.5f}' for value in vector.tolist())}]"
