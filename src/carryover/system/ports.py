"""Opening a port, for the HTTP server and for the web page."""

import socket

from carryover.model.errors import InvalidInput


def listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        # Not `os.strerror`, which on Windows has no words for a socket's errors.
        reason = (error.strerror or "").partition(" (while attempting")[0].rstrip(".")
        cause = reason if error.errno and error.errno > 0 else "unknown host"
        raise InvalidInput(
            f"Can't listen on {host}, port {port}: {cause}. Try another --port."
        ) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
