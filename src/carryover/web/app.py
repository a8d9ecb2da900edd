"""The routes, and the one place where an error becomes a page."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from carryover.memory import Memory
from carryover.model.errors import CarryoverError, InvalidInput, NotFound, StoreError
from carryover.model.limits import REQUEST_BYTES
from carryover.web import actions, pages
from carryover.web.search import search
from carryover.web.turns import Turns
from carryover.web.visit import Visit

Handler = Callable[[Visit], Response]

_PAGES: dict[str, Handler] = {
    "/": pages.overview,
    "/add": pages.add,
    "/search": search,
    "/topics": pages.topics,
    "/topics/{id}": pages.topic,
    "/entries/{id}": pages.entry,
    "/entries/{id}/forget": pages.confirm_forget,
    "/forget": pages.forget_words,
    "/sessions": pages.sessions,
    "/sessions/{id}": pages.session,
    "/review": pages.review,
}
_ACTIONS: dict[str, Handler] = {
    "/learn": actions.learn,
    "/revise": actions.revise,
    "/promote": actions.promote,
    "/decline": actions.decline,
    "/undo": actions.undo,
    "/forget": actions.forget,
}
_STATUSES = ((NotFound, 404), (StoreError, 503))
_MOST_FIELDS = 200


def build_app(memory: Memory) -> Starlette:
    def route(path: str, handler: Handler, method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            return await run_in_threadpool(_answer, memory, handler, request, await _body(request))

        return Route(path, endpoint, methods=[method])

    turns = Turns()
    return Starlette(
        routes=[
            *(route(path, page, "GET") for path, page in _PAGES.items()),
            *(
                route(path, partial(turns.take, action), "POST")
                for path, action in _ACTIONS.items()
            ),
            Mount("/static", StaticFiles(packages=[("carryover.web", "static")])),
            route("/{rest:path}", _missing, "GET"),
        ]
    )


def _answer(memory: Memory, handler: Handler, request: Request, body: bytes) -> Response:
    visit = Visit(memory, request)
    try:
        visit.form = _form(body)
        visit.choose_project()
        return handler(visit)
    except CarryoverError as error:
        status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 400)
        return visit.render("problem", status, problem=str(error))


def _missing(visit: Visit) -> Response:
    raise NotFound("There is no page at this address.")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            break
    return bytes(body)


def _form(body: bytes) -> ImmutableMultiDict[str, str]:
    if len(body) > REQUEST_BYTES:
        raise InvalidInput(f"The form is over the limit of {REQUEST_BYTES // 2**20} MB.")
    try:
        text = body.decode(errors="replace")
        fields = parse_qsl(text, keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise InvalidInput(f"The form has over {_MOST_FIELDS} fields.") from None
    # Browsers send every line break as CRLF.
    return ImmutableMultiDict([(name, value.replace("\r\n", "\n")) for name, value in fields])
