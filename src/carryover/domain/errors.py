"""The one error family. Each message names the cause and says what to try."""


class CarryoverError(Exception):
    """A failure whose message is fit to show to a person or an agent."""


class InvalidInput(CarryoverError, ValueError):
    """An argument, setting or file is wrong. Nothing was written."""


class NotFound(InvalidInput):
    """An id or name matches nothing that the caller may see."""


class ProjectOff(CarryoverError):
    """The user has turned memory off for this project. Nothing was written."""


class StoreError(CarryoverError):
    """The store is locked, damaged, full, or belongs to a newer version."""


class ModelUnavailable(CarryoverError):
    """A model can't be fetched or loaded. Keyword search works without it."""
