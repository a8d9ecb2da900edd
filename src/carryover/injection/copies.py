"""Having a machine's copies of the briefing and the guards ready for when its server is away."""

from carryover.entries.context import Context
from carryover.injection.from_server import ask_the_server
from carryover.injection.guards import latest_rules
from carryover.injection.requests import Request
from carryover.remote.server import Caller, Server


def renew_copies(context: Context, server: Server, *, with_briefing: bool = True) -> None:
    """For the caller's folder, as a new session there would be given them."""
    context = context._replace(project=None, conversation="local:next")
    latest_rules(context, server)
    if with_briefing:
        caller = Caller(context.folder, context.conversation, context.client)
        ask_the_server(server, caller, Request("start"))
