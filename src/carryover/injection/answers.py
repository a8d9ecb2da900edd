"""The answer to each kind of request, in a hook's own process or in a server."""

from carryover.entries.context import Context
from carryover.injection.requests import Answer, Request
from carryover.remote.served import served


def answer_to(context: Context, request: Request) -> Answer:
    """It changes no memory, so an answer that comes too late to be used costs nothing."""
    # A tool call is judged where its files are, and so is never sent to a remote server.
    if request.kind == "guard":
        from carryover.injection.guards import answer
    elif request.kind == "note":
        from carryover.injection.notes import answer
    else:
        return from_the_store(context, request)
    return answer(context, request)


@served()
def from_the_store(context: Context, request: Request) -> Answer:
    """A machine calls it through `from_server`, which redacts the request."""
    if request.kind == "prompt":
        from carryover.injection.prompts import answer
    elif request.kind == "failure":
        from carryover.injection.fixes import answer
    else:
        from carryover.injection.briefings import answer

    with context.read() as work:
        if work.place.mode == "off":
            return Answer()
        return answer(work, request)._replace(project=work.project_id)
