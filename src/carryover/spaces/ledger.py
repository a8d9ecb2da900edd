"""What a store notes about a space: ids, numbers and hashes, and never any memory text.

It is kept in the store so that it changes in the same transactions as the entries, and a restored
backup simply catches up.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from carryover.entries.membership import Space
from carryover.model.codec import pack, unpack
from carryover.spaces.format import RemoveOp, Step
from carryover.store.transaction import Transaction

_PARTS = ("records", "waiting", "topics", "progress")


class Key(NamedTuple):
    """A record, as the store's log names it."""

    subject: str
    id: str

    def __str__(self) -> str:
        return f"{self.subject} {self.id}"


class Standing(NamedTuple):
    """The latest version of a record that the space is known to hold."""

    version: str = ""
    follows: str | None = None
    depth: int = 0
    # The file that holds it. None if it has to be sent again.
    file: str | None = None
    forgotten: bool = False
    removed: bool = False
    split_from: tuple[str, ...] = ()
    # Of what that version says. An entry needs none: its versions are in its history.
    digest: str | None = None

    def is_before(self, step: Step) -> bool:
        return (self.depth, self.version) < rank(step)

    def at(self, step: Step, file: str) -> "Standing":
        moved = self._replace(version=step.version, follows=step.follows, depth=step.depth)
        return moved._replace(file=file, removed=isinstance(step, RemoveOp))


class Progress(NamedTuple):
    # The changes up to here in the store's log have been sent.
    epoch: str = ""
    number: int = 0
    # The blob of each file that has been read, and what was wrong with some.
    seen: Mapping[str, str] = MappingProxyType({})
    damaged: Mapping[str, str] = MappingProxyType({})
    # Stands for which projects were isolated or off, since what they kept out is due later.
    restrictions: str = ""
    # The clone may hold forgotten text.
    unpurged: bool = False
    # Where a topic goes whose project has no remote to be recognised by.
    home_project: str | None = None


def rank(step: Step) -> tuple[int, str]:
    return step.depth, step.version


class Ledger:
    def __init__(self, tx: Transaction, space: Space) -> None:
        self._state = tx.state
        self._records, self._waiting, self._topics, self._progress = (
            f"space {space.device} {part}" for part in _PARTS
        )

    def standing(self, key: Key) -> Standing | None:
        fields = self._state.get(self._records, str(key))
        return None if fields is None else unpack(Standing, fields)

    def standings(self) -> Iterator[tuple[Key, Standing]]:
        for name, fields in self._state.latest(self._records).items():
            yield Key(*name.split()), unpack(Standing, fields)

    def record(self, key: Key, standing: Standing) -> None:
        self._state.put(self._records, str(key), pack(standing))

    def waiting(self) -> list[Key]:
        """The records to look at when next sending, though the store's log doesn't name them."""
        return [Key(*name.split()) for name in self._state.latest(self._waiting)]

    def wait(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self._state.put(self._waiting, str(key), True)

    def release(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self._state.delete(self._waiting, str(key))

    def local_topic(self, id_in_space: str) -> str | None:
        found: str | None = self._state.get(self._topics, f"in {id_in_space}")
        return found

    def topic_in_space(self, local_id: str) -> str | None:
        found: str | None = self._state.get(self._topics, f"out {local_id}")
        return found

    def topics(self) -> list[str]:
        """The local topics that stand for one of the space's."""
        names = self._state.latest(self._topics)
        return [name.removeprefix("out ") for name in names if name.startswith("out ")]

    def bindings(self) -> dict[str, str]:
        """The local topic for each of the space's."""
        pairs = self._state.latest(self._topics).items()
        return {name.removeprefix("in "): local for name, local in pairs if name.startswith("in ")}

    def bind(self, id_in_space: str, local_id: str) -> None:
        self._state.put(self._topics, f"in {id_in_space}", local_id)
        if not self.topic_in_space(local_id):
            self._state.put(self._topics, f"out {local_id}", id_in_space)

    def progress(self) -> Progress:
        return unpack(Progress, self._state.get(self._progress, "position") or {})

    def advance(self, **changes: Any) -> None:
        before = self.progress()
        if (after := before._replace(**changes)) != before:
            self._state.put(self._progress, "position", pack(after))

    def restored_through(self) -> int | None:
        """If the store was restored, the last change in its log that the backup held."""
        number: int | None = self._state.get(self._progress, "restored")
        return number

    def note_restore(self, number: int) -> None:
        self._state.put(self._progress, "restored", number)

    def outcome(self) -> dict[str, str]:
        """How the last sync went."""
        return dict(self._state.get(self._progress, "outcome") or {})

    def note_outcome(self, outcome: Mapping[str, str]) -> None:
        self._state.put(self._progress, "outcome", outcome)

    def clear(self) -> None:
        for section in (self._records, self._waiting, self._topics, self._progress):
            self._state.expire(section, datetime.max.replace(tzinfo=UTC))
