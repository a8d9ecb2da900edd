"""What a long-lived server remembers of a repository from one call to the next."""

from collections.abc import Hashable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Memo(Generic[_Value]):
    """Safe between threads. When it is full it starts afresh."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._values: dict[Hashable, _Value] = {}

    def get(self, key: Hashable) -> _Value | None:
        return self._values.get(key)

    def put(self, key: Hashable, value: _Value) -> _Value:
        if len(self._values) >= self._room:
            self._values.clear()
        self._values[key] = value
        return value
