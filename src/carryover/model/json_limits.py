"""Refusing JSON by its shape."""

import math

from carryover.model.limits import NESTING


def is_storable(value: object, depth: int = NESTING) -> bool:
    """Whether a parsed value is shallow enough, and has only numbers that JSON can hold."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(is_storable(item, depth - 1) for item in items)
    return not isinstance(value, float) or math.isfinite(value)
