"""Asking a remote Carryover for a briefing, or for what bears on a prompt or an error.

This is all that the prompt's hook imports for it, so it goes round `Context` and `@served`.
"""

from functools import cache
from typing import TYPE_CHECKING

from carryover.git.sites import LocalSite
from carryover.injection.requests import Answer, Request
from carryover.model.errors import ProjectOff
from carryover.model.wire import decode
from carryover.remote.server import Caller, Server
from carryover.text.private import without_private
from carryover.text.redaction import redact

if TYPE_CHECKING:
    from carryover.injection.instructions import InstructionFiles

_AWAY = (
    "<carryover-notice>Carryover's server can't be reached. This is its last briefing, of "
    "{:%Y-%m-%d %H:%M}, and its tools may fail.</carryover-notice>"
)


def ask_the_server(server: Server, caller: Caller, request: Request) -> Answer:
    try:
        if request.kind not in ("start", "subagent") or not caller.folder:
            return _ask(server, caller, request)
        from carryover.remote.copies import fresh_or_last

        answer, fetched = fresh_or_last(
            server, caller.folder, request.kind, Answer, lambda: _ask(server, caller, request)
        )
    except ProjectOff:
        return Answer()
    if fetched and answer.text:
        return answer._replace(text=f"{answer.text}\n{_AWAY.format(fetched)}")
    return answer


def _ask(server: Server, caller: Caller, request: Request) -> Answer:
    @cache
    def instructions() -> "InstructionFiles":
        from carryover.injection.instructions import InstructionFiles

        site = LocalSite(caller.folder) if caller.folder else None
        return InstructionFiles(caller.client, site, request.client_folder)

    text, command = (redact(without_private(one))[0] for one in (request.text, request.command))
    given = {"request": request._replace(text=text, command=command, client_folder="")}
    reply = server.call(
        caller, "injection.answers.from_the_store", given, says=lambda t: instructions().have(t)
    )
    answer: Answer = decode(Answer, reply)
    return answer
