"""The one error family. Each message names the cause and says what to try."""


class CarryoverError(Exception):
    """A failure whose message is fit to show to a person or an agent."""


class InvalidInput(CarryoverError, ValueError):
    """An argument, setting or file is wrong. Nothing was written."""


class InvalidArgument(InvalidInput):
    """A call is malformed in itself, whatever the store holds."""


class TooLarge(InvalidInput):
    """More than a server takes in one request."""


class NotFound(InvalidInput):
    """An id or name matches nothing that the caller may see."""


class ChangedMeanwhile(InvalidInput):
    """A write relied on an entry that somebody has changed since."""


class ProjectOff(CarryoverError):
    """The user has turned memory off, for this project or this session. Nothing was written."""

    def __str__(self) -> str:
        return super().__str__() or (
            "Memory is off for this project, so nothing was stored. "
            "The user can turn it on with `carryover project on`."
        )


class StoreError(CarryoverError):
    """The store is locked, damaged, full, or belongs to a newer version."""


class StoreDamaged(StoreError):
    """The store's file can't be read as a database. It is left as it is."""


class ServerAway(StoreError):
    """A remote Carryover is out of reach, too slow or too busy. It is worth trying again."""


class ModelUnavailable(CarryoverError):
    """A model can't be fetched or loaded. Keyword search works without it."""
