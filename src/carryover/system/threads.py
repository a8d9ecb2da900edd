"""Lends the other processors to work that lets go of the interpreter: a model, or a long scan."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(min(3, max((os.cpu_count() or 1) - 1, 1)), "carryover-helper")


def begin(job: Callable[[], _Result]) -> Callable[[], _Result]:
    """Returns what waits for the result. That does the job itself if no helper has started it."""
    process = os.getpid()
    try:
        future = _helpers(process).submit(job)
    except RuntimeError:
        # No thread starts once the interpreter is shutting down.
        return job
    return lambda: job() if os.getpid() != process or future.cancel() else future.result()


def shared_out(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """The results in order. The helpers work from one end, and this thread from the other."""
    begun = [begin(partial(work, item)) for item in items[:-1]]
    last = [work(item) for item in items[-1:]]
    return [*last, *(finish() for finish in reversed(begun))][::-1]


def parts_of(size: int, most: int) -> list[slice]:
    return [slice(start, min(start + most, size)) for start in range(0, size, most)]
