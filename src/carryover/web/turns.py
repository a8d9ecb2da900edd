"""Changes take turns, and a form that is sent twice acts once."""

import threading
from collections.abc import Callable
from hashlib import sha256

from starlette.responses import Response

from carryover.web.visit import Visit


class Turns:
    """Undo knows a change by the span of the log that it took, so no two may overlap."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[bytes, Response] | None = None

    def take(self, action: Callable[[Visit], Response], visit: Visit) -> Response:
        """The second request of a double click gets the answer to the first.

        Each showing of a page gives its forms another `once`, so doing a thing again is no repeat.
        """
        request = sha256(repr((visit.request.url.path, visit.form)).encode()).digest()
        with self._lock:
            if self._last is None or self._last[0] != request or "once" not in visit.form:
                self._last = request, action(visit)
            return self._last[1]
