"""The forms that change the memory. Each answers by going back to a page, with a way to undo."""

import re
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from carryover.browse.review import decline_promotion
from carryover.browse.undo import undo as undo_change
from carryover.browse.undo import undoable
from carryover.entries.context import Context
from carryover.entries.promotion import promote as promote_copies
from carryover.entries.references import find_entry
from carryover.memory import memory_over
from carryover.model.errors import InvalidArgument
from carryover.web.visit import Visit

_REVISED_FIELDS = ("content", "to", "topic", "note")
_OWN_PAGE = re.compile(r"/(?:[a-z]+(?:/\w+)?)?\?[\w%&=+.~-]*", re.ASCII)
# A change is known by the span of the log that it took.
_turn = threading.Lock()


def revise(visit: Visit) -> Response:
    action, entries = visit.form.get("action", ""), visit.form.getlist("entries")
    fields = {name: visit.form[name] for name in _REVISED_FIELDS if name in visit.form}
    if "content" in fields and not fields["content"].strip():
        raise InvalidArgument("The text is empty. To take the entry out, retract or forget it.")
    given: dict[str, Any] = {name: value for name, value in fields.items() if value.strip()}
    context = _of_entries(visit)
    return _undoably(
        visit,
        action,
        lambda: memory_over(context).call(
            "revise", {"action": action, "entries": entries, **given}
        ),
    )


def promote(visit: Visit) -> Response:
    entries, topic = visit.form.getlist("entries"), visit.form.get("topic", "")
    context = _of_entries(visit)
    return _undoably(visit, "promote", lambda: promote_copies(context, entries, topic))


def decline(visit: Visit) -> Response:
    with visit.context.write(even_if_off=True) as work:
        copies = [find_entry(work, entry, "entries") for entry in visit.form.getlist("entries")]
        decline_promotion(work, copies)
    return _back(visit, done="decline")


def undo(visit: Visit) -> Response:
    with _turn:
        undo_change(visit.context, visit.form.get("ticket", ""))
    return _back(visit, done="undo")


def forget(visit: Visit) -> Response:
    reply = memory_over(_of_entries(visit)).forget(visit.form.getlist("entries"))
    return visit.render("forgotten", reply=reply)


def _of_entries(visit: Visit) -> Context:
    """An entry is changed from within its own project, where its sources can be read."""
    with visit.context.read() as work:
        entry = find_entry(work, next(iter(visit.form.getlist("entries")), ""), "entries")
    return visit.within(entry.project)


def _undoably(visit: Visit, done: str, change: Callable[[], object]) -> Response:
    with _turn:
        ticket = undoable(visit.context, change)
    return _back(visit, done=done, undo=ticket)


def _back(visit: Visit, **notice: str) -> Response:
    back = visit.form.get("back", "")
    page = back if _OWN_PAGE.fullmatch(back) else visit.url("/")
    return RedirectResponse(f"{page}&{urlencode(notice)}", 303)
