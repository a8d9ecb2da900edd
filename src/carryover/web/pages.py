"""The pages that only read."""

from datetime import time

from starlette.responses import Response

from carryover.model.errors import InvalidInput, NotFound
from carryover.model.limits import PAGE_ROWS, RECALL_RESULTS
from carryover.web.visit import Visit

_TABS = ("stale", "conflicts", "captures", "promotions")


def overview(visit: Visit) -> Response:
    browse = visit.memory.browse
    return visit.render("overview", view=browse.overview(), queue=browse.queue())


def search(visit: Visit) -> Response:
    """A mistyped filter is explained in place of the results, so that the form stays."""
    query = visit.query.get("q", "").strip()
    filters = {name: visit.query.get(name) or None for name in ("kind", "status", "topic")}
    filters |= {"since": visit.day("since", time.min), "as_of": visit.day("as_of", time.max)}
    filters["query"] = query or None
    limit = RECALL_RESULTS if visit.query.get("more") else PAGE_ROWS
    try:
        view, problem = visit.memory.browse.entries(filters, limit, visit.offset), None
    except InvalidInput as error:
        view, problem = None, str(error)
    filtered = any(filters.values())
    return visit.render("search", view=view, problem=problem, query=query, filtered=filtered)


def topics(visit: Visit) -> Response:
    return visit.render("topics", page=visit.memory.browse.topics(visit.offset))


def topic(visit: Visit) -> Response:
    return visit.render("topic", view=visit.memory.browse.topic(visit.subject, visit.offset))


def entry(visit: Visit) -> Response:
    as_of = visit.day("as_of", time.max)
    view = visit.at_home_of(visit.subject).browse.entry(visit.subject, as_of)
    return visit.render("entry", view=view, as_of=as_of)


def confirm_forget(visit: Visit) -> Response:
    return visit.render("forget", view=visit.memory.browse.loss(visit.subject))


def forget_words(visit: Visit) -> Response:
    return visit.render("forget_words", text="", reply=None)


def sessions(visit: Visit) -> Response:
    return visit.render("sessions", page=visit.memory.browse.sessions(visit.offset))


def session(visit: Visit) -> Response:
    return visit.render("session", view=visit.memory.browse.session(visit.subject, visit.offset))


def review(visit: Visit) -> Response:
    queue = visit.memory.browse.queue()
    waiting = (tab for tab, page in queue._asdict().items() if page.items)
    tab = visit.query.get("tab") or next(waiting, _TABS[0])
    if tab not in _TABS:
        raise NotFound(f"The review has no such list. It has: {', '.join(_TABS)}.")
    promotions = visit.memory.browse.promotions() if tab == "promotions" else []
    return visit.render("review", queue=queue, tab=tab, promotions=promotions)
