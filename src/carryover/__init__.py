"""Carryover, the memory that a person's AI agents share.

The names in `__all__` are the public library. Every submodule is private, and may change.
"""

from typing import TYPE_CHECKING, Any

from carryover.model.errors import (
    CarryoverError,
    InvalidInput,
    NotFound,
    ProjectOff,
    StoreError,
)
from carryover.model.version import __version__ as __version__

if TYPE_CHECKING:
    from carryover.memory import Memory

__all__ = [
    "CarryoverError",
    "InvalidInput",
    "Memory",
    "NotFound",
    "ProjectOff",
    "StoreError",
]


def __getattr__(name: str) -> Any:
    # Hooks import this package too, and can't afford what `Memory` brings.
    if name == "Memory":
        from carryover.memory import Memory

        return Memory
    raise AttributeError(f"module 'carryover' has no attribute {name!r}")
