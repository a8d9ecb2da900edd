"""Refusing JSON by its shape."""

import math
from itertools import accumulate

from carryover.model.limits import NESTING, REQUEST_VALUES

TOO_MANY_VALUES = f"is over the limit of {REQUEST_VALUES:,} values. Send fewer at a time."
TOO_DEEP = f"is nested over the limit of {NESTING} levels deep."

# What is only a little too deep is read, so that the refusal can come from the tool.
_DEEPEST_READ = 3 * NESTING
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
# A value and its key have two quotes each.
_MOST_QUOTES = 4 * REQUEST_VALUES


def excess_in(json_text: str) -> str | None:
    """The end of a sentence that says which limit the text is over, if any.

    It isn't parsed: 8 MB of `[],` would take seconds and 500 MB to read.
    """
    if _openings(json_text) <= _DEEPEST_READ and json_text.count(",") <= REQUEST_VALUES:
        return None
    unescaped = json_text.replace("\\\\", "").replace('\\"', "")
    outside_strings = "".join(unescaped.split('"', _MOST_QUOTES)[::2])
    # The start alone, which bounds the work. Depth further in is left to the parser.
    brackets = filter(None, map(_STEPS.get, outside_strings[: 4 * REQUEST_VALUES]))
    if max(accumulate(brackets), default=0) > _DEEPEST_READ:
        return TOO_DEEP
    values = _openings(outside_strings) + outside_strings.count(",")
    return TOO_MANY_VALUES if values > REQUEST_VALUES else None


def is_storable(value: object, depth: int = NESTING) -> bool:
    """Whether a parsed value is shallow enough, and has only numbers that JSON can hold."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(is_storable(item, depth - 1) for item in items)
    return not isinstance(value, float) or math.isfinite(value)


def _openings(text: str) -> int:
    return text.count("[") + text.count("{")
