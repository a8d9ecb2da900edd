"""Who may see the page: a browser on this machine that has its token, and no other site."""

from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token comes once in the address, and from then on in a cookie.

    `single_use` stands in for it in one request. It is what a browser is started with, as other
    users can read a process's arguments.
    """

    def __init__(self, app: ASGIApp, token: str, single_use: str, port: int) -> None:
        self._app, self._token = app, token
        self._single_use: str | None = single_use
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())
        # Cookies ignore ports, so two pages would otherwise overwrite each other's.
        self._cookie = f"carryover-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        given = request.query_params.get("token")
        in_address = _is(self._token, given) or self._spends_single_use(given)
        refusal = self._refusal(request, in_address)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if in_address and not refusal:
                    cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request, in_address: bool) -> PlainTextResponse | None:
        headers, host = request.headers, request.headers.get("host", "").lower()
        if host not in self._hosts:
            return PlainTextResponse("This page answers only at 127.0.0.1 or localhost.", 403)
        # Another port of this machine counts as the same site, and would get the cookie sent.
        fetched_from = headers.get("sec-fetch-site", "none")
        is_foreign = fetched_from not in ("none", "same-origin") and not in_address
        if is_foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Other sites may not use this page.", 403)
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        cookie = request.cookies.get(self._cookie)
        if in_address or _is(self._token, cookie) or _is(self._token, bearer):
            return None
        return PlainTextResponse(
            "Open the whole address that `carryover ui` printed, with its token.",
            401,
            {"WWW-Authenticate": "Bearer"},
        )

    def _spends_single_use(self, given: str | None) -> bool:
        if self._single_use and _is(self._single_use, given):
            self._single_use = None
            return True
        return False


def _is(token: str, given: str | None) -> bool:
    return compare_digest((given or "").encode(errors="replace"), token.encode())
