"""The pages that only read."""

from starlette.responses import Response

from carryover.model.errors import NotFound
from carryover.web.fields import BLANK
from carryover.web.visit import Visit


def overview(visit: Visit) -> Response:
    browse = visit.memory.browse
    return visit.render("overview", view=browse.overview(), queue=browse.queue(limit=0))


def add(visit: Visit) -> Response:
    return visit.render("add", problem=None, fields=BLANK)


def topics(visit: Visit) -> Response:
    return visit.render("topics", page=visit.memory.browse.topics(visit.offset))


def topic(visit: Visit) -> Response:
    return visit.render("topic", view=visit.memory.browse.topic(visit.subject, visit.offset))


def entry(visit: Visit) -> Response:
    as_of = visit.query.get("as_of") or None
    view = visit.at_home_of(visit.subject).browse.entry(visit.subject, as_of)
    return visit.render("entry", view=view, as_of=as_of)


def confirm_forget(visit: Visit) -> Response:
    return visit.render("forget", loss=visit.at_home_of(visit.subject).browse.loss(visit.subject))


def forget_words(visit: Visit) -> Response:
    return visit.render("forget_words", text="", reply=None)


def sessions(visit: Visit) -> Response:
    return visit.render("sessions", page=visit.memory.browse.sessions(visit.offset))


def session(visit: Visit) -> Response:
    return visit.render("session", view=visit.memory.browse.session(visit.subject, visit.offset))


def review(visit: Visit) -> Response:
    lists = visit.memory.browse.queue()._asdict()
    waiting = (name for name, each in lists.items() if each.total)
    tab = visit.query.get("tab") or next(waiting, "stale")
    if tab not in lists:
        raise NotFound(f"The review has no such list. It has: {', '.join(lists)}.")
    return visit.render("review", lists=lists, tab=tab)
