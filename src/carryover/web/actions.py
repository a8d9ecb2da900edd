"""The forms that change the memory. Each answers by going back to a page, with a way to undo."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from carryover.memory import Memory
from carryover.model.errors import ChangedMeanwhile, InvalidArgument, InvalidInput
from carryover.model.ids import short_id
from carryover.web.fields import BLANK, GUARD, Fields, arguments_of, differing, fields_of
from carryover.web.visit import Visit

_OWN_PAGE = re.compile(r"/(?:[a-z]+(?:/\w+)?)?\?[\w%&=+.~-]*", re.ASCII)
_DECLINED = "declined."


def learn(visit: Visit) -> Response:
    typed = {name: value for name, value in _typed(visit, "").items() if value.strip()}
    scope = visit.form.get("scope") or (None if visit.project else "global")
    arguments: dict[str, Any] = arguments_of(typed) | {"scope": scope}
    try:
        reply, ticket = visit.memory.browse.undoable(lambda: visit.memory.learn(**arguments))
    except InvalidInput as error:
        return visit.render("add", 400, problem=str(error), fields=BLANK | typed)
    done = "learn" if reply["action"] != "duplicate" else "duplicate"
    return _done(visit, done, ticket, reply["entry_id"], reply)


def revise(visit: Visit) -> Response:
    memory, entries = _chosen(visit)
    memory = memory.unless_changed(_shown(visit))
    if "content" in visit.form:
        return _rewrite(visit, memory, entries)
    _require_as_read(visit, memory)
    given = {name: visit.form[name] for name in ("to", "topic") if visit.form.get(name)}
    return _revise(visit, memory, entries, given)


def promote(visit: Visit) -> Response:
    memory, entries = _chosen(visit)
    memory = memory.unless_changed(entries)
    _require_as_read(visit, memory)
    topic = visit.form.get("topic", "")
    _, ticket = visit.memory.browse.undoable(lambda: memory.browse.promote(entries, topic))
    return _back(visit, done="promote", undo=ticket, about=short_id(entries[0]))


def decline(visit: Visit) -> Response:
    memory, entries = _chosen(visit)
    memory.browse.decline(entries)
    ticket = _DECLINED + ".".join(map(short_id, entries))
    return _back(visit, done="decline", undo=ticket, about=short_id(entries[0]))


def undo(visit: Visit) -> Response:
    ticket = visit.form.get("ticket", "")
    if ticket.startswith(_DECLINED):
        visit.memory.browse.decline(ticket.split(".")[1:], is_declined=False)
    else:
        visit.memory.browse.undo(ticket)
    return _back(visit, done="undo", about=visit.form.get("about"))


def forget(visit: Visit) -> Response:
    """Words come in a form, also for the dry run, so that the browser's history never has them."""
    if text := visit.form.get("text"):
        reply = visit.memory.forget(text=text, confirm=visit.form.get("confirm"))
        if reply.get("dry_run"):
            loss, stay = visit.memory.browse.loss(text=text), _staying(visit.memory, reply)
            return visit.render("forget_words", text=text, reply=reply, loss=loss, stay=stay)
        memory = visit.memory
    else:
        memory, entries = _chosen(visit)
        reply = memory.forget(entries)
    return visit.render("forgotten", reply=reply, stay=_staying(memory, reply))


def _staying(memory: Memory, reply: Mapping[str, Any]) -> list[object]:
    return [memory.browse.card(entry) for entry in reply.get("still_in", [])]


def _rewrite(visit: Visit, memory: Memory, entries: list[str]) -> Response:
    """Only the fields that the user changed are sent, and only if nobody else has changed any."""
    card, marks = memory.browse.card(entries[0]), visit.form.get("seen", "")
    now, typed = fields_of(card), _typed(visit, marks)
    again = partial(visit.render, "again", card=card)
    if marks and (differing(now, marks) or card.status != "active"):
        current = card if card.status == "active" else memory.browse.successor(card.entry.id)
        fields = (fields_of(current) if current else now) | typed
        return again(problem=None, current=current, fields=fields)
    if not typed:
        return _back(visit, done="nothing", about=short_id(card.entry.id))
    # A guard is given whole, and a successor has only the one that it is given.
    if typed.keys() & GUARD or visit.form.get("action") == "supersede":
        typed = {name: now[name] for name in GUARD} | typed
    try:
        return _revise(visit, memory, entries, arguments_of({"content": now["content"]} | typed))
    except ChangedMeanwhile:
        # Only just, so the comparison above is made anew.
        return revise(visit)
    except InvalidInput as error:
        return again(400, problem=str(error), current=card, fields=now | typed)


def _typed(visit: Visit, marks: str) -> Fields:
    if not visit.form.get("content", "").strip():
        raise InvalidArgument("The text is empty. To take an entry out, retract or forget it.")
    return differing({name: visit.form[name] for name in BLANK if name in visit.form}, marks)


def _revise(visit: Visit, memory: Memory, entries: list[str], given: dict[str, Any]) -> Response:
    action, note = visit.form.get("action", ""), visit.form.get("note", "").strip()
    arguments: dict[str, Any] = {
        "action": action,
        "entries": entries,
        "note": note or None,
        **given,
    }

    reply, ticket = visit.memory.browse.undoable(lambda: memory.revise(**arguments))
    if not ticket:
        return _back(visit, done="nothing", about=short_id(entries[0]))
    # Superseding makes another entry, and so does rewording on a side branch.
    rows = (row["entry_id"] for row in reply["changed"])
    result = reply.get("entry_id") or next(rows, entries[0])
    done = "both" if action == "verify" and entries[1:] else action
    return _done(visit, done, ticket, result, reply, short_id(entries[0]))


def _done(
    visit: Visit,
    done: str,
    ticket: str | None,
    result: str,
    reply: Mapping[str, Any],
    about: str | None = None,
) -> Response:
    """The page of an entry that has been replaced gives way to that of its `result`."""
    is_own_page = visit.form.get("back", "").startswith("/entries/")
    return _back(
        visit,
        visit.url(f"/entries/{result}") if is_own_page else None,
        done=done,
        undo=ticket,
        about=about or result,
        branch=reply.get("branch"),
        redacted="redacted" in reply,
        paired=visit.at_home_of(result).browse.card(result).is_paired,
    )


def _require_as_read(visit: Visit, memory: Memory) -> None:
    """A ruling is about the texts that were shown: those that go, and the one that stays."""
    for entry, marks in zip(_shown(visit), visit.form.getlist("seen"), strict=False):
        if "content" in differing(fields_of(memory.browse.card(entry)), marks):
            raise InvalidInput(
                "The entry has been reworded since this page was loaded. Read it again first."
            )


def _shown(visit: Visit) -> list[str]:
    """In the order of the form's `seen`."""
    return [*visit.form.getlist("entries"), *filter(None, [visit.form.get("to")])]


def _chosen(visit: Visit) -> tuple[Memory, list[str]]:
    entries = visit.form.getlist("entries")
    return visit.at_home_of(next(iter(entries), "")), entries


def _back(visit: Visit, page: str | None = None, **notice: object) -> Response:
    back = visit.form.get("back", "")
    page = page or (back if _OWN_PAGE.fullmatch(back) else visit.url("/"))
    said = {name: value for name, value in notice.items() if value}
    return RedirectResponse(f"{page}&{urlencode(said)}", 303)
