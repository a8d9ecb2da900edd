"""Carryover, the memory that a person's AI agents share.

The names in `__all__` are the public library. Every submodule is private, and may change.
"""

from carryover.model.errors import (
    CarryoverError,
    InvalidInput,
    NotFound,
    ProjectOff,
    StoreError,
)
from carryover.model.version import __version__ as __version__

# Not from `typing`, which a hook before a tool call has no time to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from carryover.memory import Memory

__all__ = [
    "CarryoverError",
    "InvalidInput",
    "Memory",
    "NotFound",
    "ProjectOff",
    "StoreError",
]


def __getattr__(name: str) -> "Any":
    # Hooks import this package too, and can't afford what `Memory` brings.
    if name == "Memory":
        from carryover.memory import Memory

        return Memory
    raise AttributeError(f"module 'carryover' has no attribute {name!r}")
