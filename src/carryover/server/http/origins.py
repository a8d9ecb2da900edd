"""Which Host and Origin headers the HTTP server answers to.

A web page can make a browser call a local server, directly or by pointing its own name at this
machine. The first shows in Origin, and the second in Host.
"""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit


def host_allowed(header: str, names: Collection[str] = ()) -> bool:
    """`localhost`, the given names, and any address, which can't be pointed elsewhere."""
    try:
        host = urlsplit(f"//{header}").hostname or ""
        return host == "localhost" or host in names or bool(ip_address(host))
    except ValueError:
        return False


def origin_allowed(header: str | None, host: str, origins: Collection[str] = ()) -> bool:
    """No origin, as from any program but a browser, the server's own, or one of those given."""
    own = (f"http://{host.lower()}", f"https://{host.lower()}")
    return header is None or header.lower() in own or header.lower() in origins
