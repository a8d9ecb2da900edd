"""Vectors as rows of pgvector's half-precision type."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from carryover.store.engine import VectorSet
from carryover.store.postgres.schema import INCARNATION
from carryover.store.records.access import Records

if TYPE_CHECKING:
    from carryover.store.loaded.codes import Floats

_PAGE = 1_024
_DESCRIBED = (
    f"key, (SELECT epoch FROM workspaces WHERE key = workspace) || {INCARNATION},"
    " dimensions, filled_through"
)


class PostgresVectors(Records):
    def find(self, model: str) -> VectorSet | None:
        rows = self._rows(
            f"SELECT {_DESCRIBED} FROM vector_sets WHERE workspace = ? AND model = ?",
            (self._workspace, model),
        )
        return VectorSet(*rows[0]) if rows else None

    def create(self, model: str, dimensions: int) -> VectorSet:
        [row] = self._rows(
            "INSERT INTO vector_sets (workspace, model, dimensions, filled_through)"
            f" VALUES (?, ?, ?, 0) RETURNING {_DESCRIBED}",
            (self._workspace, model, dimensions),
        )
        return VectorSet(*row)

    def add(self, target: VectorSet, texts: Sequence[int], vectors: "Floats") -> None:
        self._execute(
            "WITH added AS (INSERT INTO vectors SELECT ?, text,"
            "  row_number() OVER (PARTITION BY text ORDER BY place), ?, embedding::halfvec"
            "  FROM unnest(?::bigint[], ?::text[]) WITH ORDINALITY given (text, embedding, place)"
            "  WHERE text > ? AND EXISTS (SELECT 1 FROM texts WHERE key = given.text OFFSET 0)"
            "  RETURNING text)"
            " UPDATE vector_sets SET filled_through = GREATEST(filled_through,"
            "  (SELECT MAX(text) FROM added)) WHERE key = ?",
            (
                *(target.key, target.dimensions, list(texts), list(map(_literal, vectors))),
                *(target.filled_through, target.key),
            ),
        )

    def after(self, source: VectorSet, text: int) -> Iterator[bytes]:
        import numpy as np

        from carryover.store.loaded.matrix import pack

        while text < source.filled_through and (
            rows := self._rows(
                "SELECT text, halfvec_send(embedding) FROM (SELECT * FROM vectors"
                " WHERE vector_set = ? AND text > ?"
                f" ORDER BY text FETCH FIRST {_PAGE} ROWS WITH TIES) page ORDER BY text, passage",
                (source.key, text),
            )
        ):
            # On the wire a vector is two 16-bit fields of header, and then big-endian halves.
            halves = np.frombuffer(b"".join(row[1] for row in rows), ">f2").reshape(len(rows), -1)
            yield pack([row[0] for row in rows], halves[:, 2:].astype(np.float32))
            text = rows[-1][0]

    def count_after(self, source: VectorSet, text: int) -> int:
        sql = "SELECT COUNT(*) FROM vectors WHERE vector_set = ? AND text > ?"
        return int(self._rows(sql, (source.key, text))[0][0])

    def is_damaged(self, source: VectorSet) -> bool:
        """The engine's checksums guard these rows, and fail the read that meets a bad page."""
        return False

    def remove(self, texts: Sequence[int]) -> None:
        self._execute(
            "DELETE FROM vectors WHERE text = ANY(?::bigint[])"
            " AND vector_set IN (SELECT key FROM vector_sets WHERE workspace = ?)",
            (list(texts), self._workspace),
        )

    def clear(self, keep: str | None) -> None:
        self._execute(
            "WITH gone AS (DELETE FROM vector_sets WHERE workspace = ? AND model <> ?"
            " RETURNING key) DELETE FROM vectors WHERE vector_set IN (SELECT key FROM gone)",
            (self._workspace, keep or ""),
        )


def _literal(vector: "Floats") -> str:
    return f"[{','.join(f'{value:.5f}' for value in vector.tolist())}]"
