"""The pages that only read."""

from datetime import time

from starlette.responses import Response

from carryover.arguments.types import moment
from carryover.browse import listing
from carryover.browse.cards import PAGE, cards
from carryover.browse.entries import entry_details
from carryover.browse.overview import overview as project_overview
from carryover.browse.review import promotions, review_queue
from carryover.browse.sessions import session_details, sessions_page
from carryover.browse.topics import (
    TOPICS_A_PAGE,
    topic_details,
    topics_page,
)
from carryover.entries.erase import with_derivatives
from carryover.entries.references import find_entry, find_topic
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.limits import RECALL_RESULTS
from carryover.spaces.forget import spaces_holding
from carryover.web.graph import lay_out
from carryover.web.visit import Visit

_TABS = ("stale", "conflicts", "captures", "promotions")


def overview(visit: Visit) -> Response:
    with visit.context.read() as work:
        return visit.render("overview", view=project_overview(work), queue=review_queue(work))


def search(visit: Visit) -> Response:
    """A mistyped filter is explained in place of the results, so that the form stays."""
    query = visit.query.get("q", "").strip()
    given = {name: visit.query.get(name) or None for name in listing.Filters.model_fields}
    given |= {"since": visit.day("since", time.min), "as_of": visit.day("as_of", time.max)}
    shown: dict[str, object] = {"answer": None, "page": None, "problem": None}
    try:
        filters = listing.Filters.read(given)
        with visit.context.read() as work:
            if query:
                limit = RECALL_RESULTS if visit.query.get("more") else PAGE
                shown["answer"] = listing.search(work, query, filters, limit)
            else:
                shown["page"] = listing.latest(work, filters, visit.offset)
    except InvalidInput as error:
        shown["problem"] = str(error)
    return visit.render(
        "search", 200, **shown, query=query, step=PAGE, filtered=any(given.values())
    )


def topics(visit: Visit) -> Response:
    with visit.context.read() as work:
        page, ties = topics_page(work, visit.offset)
    graph = lay_out(page.items, ties)
    return visit.render("topics", page=page, graph=graph, step=TOPICS_A_PAGE)


def topic(visit: Visit) -> Response:
    with visit.context.read() as work:
        found = find_topic(work, visit.request.path_params["id"], "topic")
        return visit.render("topic", view=topic_details(work, found, visit.offset), step=PAGE)


def entry(visit: Visit) -> Response:
    with visit.context.read() as work:
        found = find_entry(work, visit.request.path_params["id"], "entry")
    # Its sources and its branch can be judged only from its own project.
    with visit.within(found.project).read() as work:
        as_of = moment("as_of", visit.day("as_of", time.max), work.now, end_of_day=True)
        return visit.render("entry", view=entry_details(work, found, as_of), as_of=as_of)


def confirm_forget(visit: Visit) -> Response:
    with visit.context.read() as work:
        found = find_entry(work, visit.request.path_params["id"], "entry")
        erasure = with_derivatives(work.tx, [found])
        spaces = [space.name for space in spaces_holding(work.tx, [entry.id for entry in erasure])]
        return visit.render("forget", erasure=cards(work, erasure), spaces=spaces)


def sessions(visit: Visit) -> Response:
    with visit.context.read() as work:
        return visit.render("sessions", page=sessions_page(work, visit.offset), step=PAGE)


def session(visit: Visit) -> Response:
    with visit.context.read() as work:
        view = session_details(work, visit.request.path_params["id"], visit.offset)
    return visit.render("session", view=view, step=PAGE)


def review(visit: Visit) -> Response:
    with visit.context.read() as work:
        queue = review_queue(work)
        waiting = (tab for tab, page in queue._asdict().items() if page.items)
        tab = visit.query.get("tab") or next(waiting, _TABS[0])
        if tab not in _TABS:
            raise NotFound(f"The review has no such list. It has: {', '.join(_TABS)}.")
        offered = promotions(work) if tab == "promotions" else []
    return visit.render("review", queue=queue, tab=tab, promotions=offered)
