"""Spares a reading transaction the small questions that an earlier one has asked.

The engine says when two readers see the same data, so that a statement gives both the same answer.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from carryover.store.engine import Row

_MOST_ANSWERS, _MOST_ROWS, _MOST_CHARS = 200, 20, 4_000

Ask = Callable[[str, Sequence[Any]], list[Row]]


class Answers:
    """Those that hold for one version of the data."""

    def __init__(self, version: object) -> None:
        self.version = version
        self._kept: dict[tuple[Any, ...], list[Row]] = {}

    def rows(self, ask: Ask, sql: str, parameters: Sequence[Any]) -> list[Row]:
        question = (sql, *parameters)
        try:
            return list(self._kept[question])
        except TypeError:
            # An array is among the parameters.
            return ask(sql, parameters)
        except KeyError:
            pass
        if _is_small(rows := ask(sql, parameters), parameters):
            if len(self._kept) >= _MOST_ANSWERS:
                self._kept.clear()
            self._kept[question] = list(rows)
        return rows


def _is_small(rows: list[Row], parameters: Sequence[Any]) -> bool:
    values = chain(parameters, *rows[:_MOST_ROWS])
    sizes = (len(value) for value in values if isinstance(value, str | bytes))
    return len(rows) <= _MOST_ROWS and sum(sizes) <= _MOST_CHARS
