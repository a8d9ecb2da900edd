"""Times calls in turns, so that whatever else the machine is doing slows them all alike."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

_TURN = 10
# Some servers' threads spin on after a call, and would be charged to the next in line.
_SETTLE_SECONDS = 0.1


def in_turns(
    calls: Mapping[str, Callable[[str], object]], inputs: Sequence[str]
) -> dict[str, dict[str, float]]:
    """The median and p95 of each call in milliseconds. The first input only warms it up."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for call in calls.values():
        call(inputs[0])
    for start in range(1, len(inputs), _TURN):
        for name, call in calls.items():
            time.sleep(_SETTLE_SECONDS)
            for text in inputs[start : start + _TURN]:
                started = time.perf_counter()
                call(text)
                times[name].append((time.perf_counter() - started) * 1000)
    return {
        name: {"median": statistics.median(taken), "p95": statistics.quantiles(taken, n=20)[-1]}
        for name, taken in times.items()
    }
