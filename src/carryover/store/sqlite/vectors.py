"""Vector search by a plain scan over int8 rows, which needs no SQLite extension."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from carryover.domain.filters import EntryFilter
from carryover.store.indexes import Match
from carryover.store.records.access import Records
from carryover.store.records.columns import batches, marks
from carryover.store.records.selection import select

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class SqliteVectors(Records):
    def add(self, model: str, texts: Sequence[int], vectors: "NDArray[np.float32]") -> None:
        for text, vector in zip(texts, vectors, strict=True):
            packed = (vector * (127 / abs(vector).max())).round().astype("int8").tobytes()
            self._execute(
                "INSERT OR IGNORE INTO vectors (workspace, model, text, vector)"
                " SELECT workspace, ?, key, ? FROM texts WHERE key = ?",
                (model, packed, text),
            )

    def remove(self, texts: Sequence[int]) -> None:
        for batch in batches(texts):
            self._execute(f"DELETE FROM vectors WHERE text IN ({marks(batch)})", batch)

    def filled_through(self, model: str) -> int:
        [(text,)] = self._rows(
            "SELECT MAX(text) FROM vectors WHERE workspace = ? AND model = ?",
            (self._workspace, model),
        )
        return int(text or 0)

    def nearest(
        self, model: str, vector: "NDArray[np.float32]", where: EntryFilter, limit: int
    ) -> list[Match]:
        import numpy as np

        chosen = select(self._access, where)
        rows = self._rows(
            f"SELECT x.text, x.vector FROM {chosen.tables} JOIN vectors x ON x.text = {chosen.text}"
            f" WHERE x.workspace = e.workspace AND x.model = ? AND {chosen.condition}",
            (model, *chosen.parameters),
        )
        if not rows:
            return []
        packed = np.frombuffer(b"".join(row[1] for row in rows), np.int8)
        matrix = packed.reshape(len(rows), -1).astype(np.float32)
        cosines = matrix @ vector / np.linalg.norm(matrix, axis=1)
        return [Match(rows[row][0], float(cosines[row])) for row in np.argsort(-cosines)[:limit]]
