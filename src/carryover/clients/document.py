"""A settings file that can be edited without disturbing what else it holds."""

from abc import ABC, abstractmethod
from typing import Any

# The way from the top of a document to a value: names in tables, positions in lists.
Keys = tuple[str | int, ...]


class Document(ABC):
    """Constructors and methods raise ValueError for text or a shape that they can't work with."""

    text: str
    data: dict[str, Any]

    def get(self, keys: Keys) -> Any:
        """The value, or None."""
        value: Any = self.data
        for depth, key in enumerate(keys):
            if value is None:
                return None
            if isinstance(key, int):
                self._expect(keys[:depth], value, list)
                value = value[key] if key < len(value) else None
            else:
                self._expect(keys[:depth], value, dict)
                value = value.get(key)
        return value

    def table(self, keys: Keys) -> dict[str, Any]:
        return dict(self._expect(keys, self.get(keys), dict))

    def items(self, keys: Keys) -> list[Any]:
        return list(self._expect(keys, self.get(keys), list))

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, making the containers on its way. One past a list's end appends."""
        if self.get(keys) == value:
            return
        if self.get(keys[:-1]) is None:
            self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
        else:
            self._put(keys, value)

    @abstractmethod
    def delete(self, keys: Keys) -> None:
        """Remove a value that is there."""

    @abstractmethod
    def _put(self, keys: Keys, value: Any) -> None:
        """Set a value in a container that is there."""

    @staticmethod
    def _expect(keys: Keys, value: Any, kind: type) -> Any:
        if value is None:
            return kind()
        if not isinstance(value, kind):
            name = ".".join(map(str, keys)) or "the whole"
            raise ValueError(f"{name} should be {'a list' if kind is list else 'an object'}")
        return value
