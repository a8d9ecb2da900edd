"""Spares a reading transaction the round trips that an earlier one has made.

Every write of a workspace begins by touching its row. So two readers that see the same version of
that row see the same workspace, and a statement gives both the same answer.
"""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

from carryover.store.engine import Row
from carryover.store.postgres.connection import PostgresConnection, Raw

_WORKSPACES, _ANSWERS_EACH = 256, 100
# It is the small questions that every call asks again.
_MOST_ROWS, _MOST_CHARS = 20, 4_000

_Answers = dict[tuple[str, tuple[Any, ...]], list[Row]]


class Answers:
    """Those of each workspace's latest version."""

    def __init__(self) -> None:
        self._kept = lru_cache(_WORKSPACES)(lambda workspace: dict[Hashable, _Answers]())

    def connection(self, raw: Raw, workspace: int, version: Hashable) -> PostgresConnection:
        kept = self._kept(workspace)
        if (answers := kept.get(version)) is None:
            kept.clear()
            answers = kept[version] = {}
        return _Remembering(raw, answers)


class _Remembering(PostgresConnection):
    def __init__(self, raw: Raw, answers: _Answers) -> None:
        super().__init__(raw)
        self._answers = answers

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        if list in map(type, parameters):
            return super().rows(sql, parameters)
        question = (sql, tuple(parameters))
        if (rows := self._answers.get(question)) is None:
            rows = super().rows(sql, parameters)
            if len(rows) <= _MOST_ROWS and len(repr((parameters, rows))) <= _MOST_CHARS:
                if len(self._answers) >= _ANSWERS_EACH:
                    self._answers.clear()
                self._answers[question] = rows
        return list(rows)
