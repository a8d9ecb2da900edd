"""Posting to a server. No redirect is followed and no proxy is used, so the key goes only there."""

import _thread
import socket
import time
from typing import TYPE_CHECKING

from carryover.remote.address import Address
from carryover.remote.messages import PATH

if TYPE_CHECKING:
    from http.client import HTTPConnection

# Well within the time that servers and proxies keep an idle connection.
_REUSED_SECONDS = 2


class Line:
    """Safe to share between threads."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: list[tuple[float, HTTPConnection]] = []

    def post(self, key: str, body: bytes, seconds: float) -> tuple[int, bytes]:
        """The status and the body, or an `OSError`.

        It waits for a thread, since no timeout covers looking a name up, or a reply that trickles.
        """
        outcome: list[tuple[int, bytes] | Exception] = []
        working = _thread.allocate_lock()
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

        def work() -> None:
            send = self._over_tls if self._address.is_secure else self._on_loopback
            try:
                outcome.append(send(headers, body, seconds))
            except Exception as error:
                outcome.append(error)
            working.release()

        working.acquire()
        _thread.start_new_thread(work, ())
        if not working.acquire(timeout=seconds):
            raise TimeoutError
        if isinstance(outcome[0], Exception):
            raise (
                outcome[0] if isinstance(outcome[0], OSError) else OSError("it doesn't speak HTTP")
            )
        return outcome[0]

    def _on_loopback(
        self, headers: dict[str, str], body: bytes, seconds: float
    ) -> tuple[int, bytes]:
        """Importing `http.client` would take as long as the call. In 1.0 a reply has no chunks."""
        address = self._address
        headers = {"Host": address.authority, "Content-Length": str(len(body)), **headers}
        lines = [f"POST {address.prefix}{PATH} HTTP/1.0", *map(": ".join, headers.items()), "", ""]
        # As bytes, the name needs no codec to be imported.
        place = (address.host.encode(), address.port)
        with socket.create_connection(place, seconds) as connection:  # type: ignore[arg-type]
            connection.sendall("\r\n".join(lines).encode() + body)
            with connection.makefile("rb") as reply:
                if not (status := reply.readline()):
                    raise ConnectionError("it hung up")
                length = -1
                while header := reply.readline().strip().lower():
                    if header.startswith(b"content-length:"):
                        length = int(header.partition(b":")[2])
                return int(status.split()[1]), reply.read(length)

    def _over_tls(self, headers: dict[str, str], body: bytes, seconds: float) -> tuple[int, bytes]:
        from http.client import HTTPSConnection

        connection = self._reused() or HTTPSConnection(self._address.host, self._address.port)
        connection.timeout = seconds
        if connection.sock:
            connection.sock.settimeout(seconds)
        try:
            connection.request("POST", self._address.prefix + PATH, body, headers)
            response = connection.getresponse()
            reply = response.status, response.read()
        except BaseException:
            connection.close()
            raise
        self._idle.append((time.monotonic(), connection))
        return reply

    def _reused(self) -> "HTTPConnection | None":
        try:
            since, connection = self._idle.pop()
        except IndexError:
            return None
        if time.monotonic() - since > _REUSED_SECONDS:
            # It connects again by itself, with the certificates that it has read already.
            connection.close()
        return connection

    def close(self) -> None:
        while connection := self._reused():
            connection.close()
