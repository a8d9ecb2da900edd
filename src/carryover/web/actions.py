"""The forms that change the memory. Each answers by going back to a page, with a way to undo."""

import re
import threading
from collections.abc import Callable
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from carryover.memory import Memory
from carryover.model.errors import InvalidArgument
from carryover.web.visit import Visit

_REVISED_FIELDS = ("content", "to", "topic", "note")
_OWN_PAGE = re.compile(r"/(?:[a-z]+(?:/\w+)?)?\?[\w%&=+.~-]*", re.ASCII)
# A change is known by the span of the log that it took.
_turn = threading.Lock()


def revise(visit: Visit) -> Response:
    action = visit.form.get("action", "")
    fields = {name: visit.form[name] for name in _REVISED_FIELDS if name in visit.form}
    if "content" in fields and not fields["content"].strip():
        raise InvalidArgument("The text is empty. To take the entry out, retract or forget it.")
    given = {name: value for name, value in fields.items() if value.strip()}
    memory, entries = _chosen(visit)
    arguments = {"action": action, "entries": entries, **given}
    return _undoably(visit, action, lambda: memory.call("revise", arguments))


def promote(visit: Visit) -> Response:
    memory, entries = _chosen(visit)
    topic = visit.form.get("topic", "")
    return _undoably(visit, "promote", lambda: memory.browse.promote(entries, topic))


def decline(visit: Visit) -> Response:
    visit.memory.browse.decline(visit.form.getlist("entries"))
    return _back(visit, done="decline")


def undo(visit: Visit) -> Response:
    with _turn:
        visit.memory.browse.undo(visit.form.get("ticket", ""))
    return _back(visit, done="undo")


def forget(visit: Visit) -> Response:
    """Words come in a form, also for the dry run, so that the browser's history never has them."""
    if text := visit.form.get("text"):
        reply = visit.memory.forget(text=text, confirm=visit.form.get("confirm"))
        page = "forget_words" if reply.get("dry_run") else "forgotten"
        return visit.render(page, text=text, reply=reply)
    memory, entries = _chosen(visit)
    return visit.render("forgotten", reply=memory.forget(entries))


def _chosen(visit: Visit) -> tuple[Memory, list[str]]:
    entries = visit.form.getlist("entries")
    return visit.at_home_of(next(iter(entries), "")), entries


def _undoably(visit: Visit, done: str, change: Callable[[], object]) -> Response:
    with _turn:
        ticket = visit.memory.browse.undoable(change)
    return _back(visit, done=done, undo=ticket)


def _back(visit: Visit, **notice: str) -> Response:
    back = visit.form.get("back", "")
    page = back if _OWN_PAGE.fullmatch(back) else visit.url("/")
    return RedirectResponse(f"{page}&{urlencode(notice)}", 303)
