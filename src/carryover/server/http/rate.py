"""How often each key may call one server."""

import time


class RateLimit:
    """A token bucket for each name, which holds a minute's calls. Zero means no limit."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}

    def wait_for(self, name: str) -> float:
        """Takes a call from the bucket and gives 0, or else the seconds until there is one."""
        if not self.per_minute:
            return 0
        now, per_second = time.monotonic(), self.per_minute / 60
        calls, then = self._buckets.get(name, (self.per_minute, now))
        calls = min(self.per_minute, calls + (now - then) * per_second)
        self._buckets[name] = (calls - 1 if calls >= 1 else calls, now)
        return 0 if calls >= 1 else (1 - calls) / per_second
